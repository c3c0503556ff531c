//! Parses the functions that hold the prefilter's hits, and finds the candidates in them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_syntax::{
    Body, Candidate, FileKind, Found, Hit, Language, LineIndex, Source, Trigger, covers,
    function_around, prefilter, resembles_counting_loop,
};

use super::batch::{Batch, Exit, File, Function, Run};
use crate::config::Config;
use crate::open_file::OpenFile;
use crate::reasons::Cause;

use crate::suppression;

/// A file that the prefilter lets through.
pub struct Flagged {
    pub source: Source,
    pub(super) config: Arc<Config>,
    pub(super) hits: Vec<Hit>,
}

impl Flagged {
    pub fn of(path: &Path, text: &[u8], config: Arc<Config>) -> Option<Self> {
        let needs = |trigger| config.rules.iter().any(|rule| rule.needs(trigger));
        let language =
            if FileKind::of(path)? == FileKind::Rust { Language::Rust } else { Language::C };
        let hits = prefilter::hits(text, language, needs);
        let source = (!hits.is_empty() || suppression::is_mentioned(text))
            .then(|| Source::new(path.to_owned(), text.to_vec()))?;
        Some(Self { source, config, hits })
    }
}

pub fn open<'l>(run: Run<'l>, flagged: Vec<Flagged>) -> (Vec<File<'l>>, Vec<Exit>) {
    let open = |Flagged { source, config, hits }| {
        let lines = LineIndex::new(&source.text);
        let open = OpenFile::open(run.tools, source, config.settings.clone(), hits);
        Ok((open.map_err(Exit::Failed)?, config.rules.clone(), lines))
    };
    let opened: Batch<_> = flagged.into_par_iter().map(open).collect();
    let (opened, exits): (Vec<_>, _) = opened.into_iter().partition_result();
    let file = |(index, (open, rules, lines))| File { index, open, rules, lines };
    (opened.into_iter().enumerate().map(file).collect(), exits)
}

pub fn parse<'a>(file: &'a File<'a>) -> Batch<Function<'a>> {
    let text = file.open.symbols.own.text();
    // Comments and strings are blanks in `code`.
    let is_code = |hit: &&Hit| {
        let (code, start) = match text.directive_at(hit.start()) {
            Some(directive) => (directive.code.as_bytes(), directive.span.start),
            None => (text.code.as_bytes(), 0),
        };
        code.get(hit.start() - start).is_some_and(|byte| *byte != b' ')
    };
    let hits = file.open.hits.iter().filter(is_code);
    let hits = hits.filter_map(|hit| Some((function_around(text, hit.start())?, hit)));
    let functions = hits.into_group_map_by(|(function, _)| function.body.start);
    let parse = |(_, hits): (usize, Vec<(_, &Hit)>)| {
        let function = Clone::clone(&hits[0].0);
        let body = Body::new(text, &file.open.source().text, file.open.language(), function);
        candidates_in(file, body, hits.into_iter().map(|(_, hit)| hit))
    };
    functions.into_par_iter().flat_map_iter(parse).collect()
}

fn candidates_in<'a, 'h>(
    file: &'a File<'a>,
    body: Body<'a>,
    hits: impl Iterator<Item = &'h Hit>,
) -> Batch<Function<'a>> {
    let (mut batch, mut candidates) = (Vec::new(), Vec::<Candidate>::new());
    for hit in hits {
        let last = candidates.last().map(|last| &last.region);
        // The later rungs of a ladder are hits too.
        if matches!(hit, Hit::Ladder(_)) && last.is_some_and(|last| last.contains(&hit.start())) {
            continue;
        }
        match body.candidate_at(hit) {
            Some(Found::Candidate(found))
                if !last.is_some_and(|it| {
                    covers(it, &found.region)
                        && (*it == found.region || !found.form.is_expression())
                }) =>
            {
                candidates.push(found)
            }
            Some(Found::Unreadable(span)) => {
                let is_likely =
                    resembles_counting_loop(body.tokens_in(&span), file.needs(Trigger::OneBitLoop));
                batch.push(Err(file.unchecked(&span, Cause::DoesNotParse, is_likely)))
            }
            _ => {}
        }
    }
    if !candidates.is_empty() {
        batch.push(Ok(Function { file, body, candidates, behind_macros: OnceLock::new() }));
    }
    batch
}

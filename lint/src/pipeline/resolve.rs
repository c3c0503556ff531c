//! Resolves the names in each candidate, and asks compilers for the types that the text leaves open.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_site::{Answers, Site, Unresolved};
use shiftlint_syntax::{Candidate, Form};

use super::batch::{Batch, Exit, Function, Resolved, Run, Then, failures};
use super::languages::family;
use crate::reasons::{Cause, SkipReason};

pub fn resolve<'a>(run: Run, functions: &'a [Function<'a>]) -> Batch<Resolved<'a>> {
    let resolve = |function: &'a Function<'a>| {
        function.candidates.par_iter().map(|candidate| match function.body.twin_reason(candidate) {
            Some(twin) => {
                let reason = SkipReason::OnPurpose(twin);
                Err(function.file.skipped(&candidate.shown, reason, None, None))
            }
            None => site(function, candidate, &Answers::new()),
        })
    };
    functions.par_iter().flat_map(resolve).collect::<Batch<_>>().then(run, |run, sites| {
        let (asking, known) =
            sites.into_iter().partition::<Vec<_>, _>(|Resolved { site, .. }| {
                // Whether a smear is right rests on its width, so no guess will do.
                !site.open.is_empty()
                    && (family(site.body.language).answers_quickly()
                        || site.candidate.form == Form::Smear)
            });
        known.into_iter().map(Ok).chain(with_types(run, asking)).collect()
    })
}

/// Makes the sites again with what the compilers say of their open types.
pub fn with_types<'a>(run: Run, mut sites: Vec<Resolved<'a>>) -> Batch<Resolved<'a>> {
    sites.sort_by_key(|it| (it.function.file.index, it.site.body.function.body.start));
    let ask = |(language, sites): (_, Vec<Resolved<'a>>)| {
        let (answers, errors) = family(language).ask_types(run, &sites);
        let mut batch = failures(errors);
        let again = |(it, own): (&Resolved<'a>, _)| site(it.function, &it.site.candidate, &own);
        batch.par_extend(sites.par_iter().zip(answers).map(again));
        batch
    };
    let by_language = sites.into_iter().into_group_map_by(|it| it.site.body.language);
    by_language.into_par_iter().flat_map_iter(ask).collect()
}

pub fn behind_macros<'a>(function: &'a Function) -> &'a HashSet<String> {
    function.behind_macros.get_or_init(|| family(function.body.language).behind_macros(function))
}

fn site<'a>(
    function: &'a Function<'a>,
    candidate: &Candidate,
    answers: &Answers,
) -> Result<Resolved<'a>, Exit> {
    let (Function { file, body, .. }, shown) = (function, &candidate.shown);
    let hidden = || behind_macros(function);
    match Site::new(body, &file.open.symbols, candidate.clone(), &hidden, answers) {
        Ok(site) => Ok(Resolved { function, site }),
        Err(Unresolved::NotInteger(reason)) => {
            Err(file.skipped(shown, SkipReason::NotInteger(reason), None, None))
        }
        Err(Unresolved::Unknown(name)) => {
            let remedy = family(body.language).name_remedy();
            Err(function.unchecked(candidate, Cause::Undefined { name, remedy }))
        }
    }
}

//! Parses the functions that hold hits, and asks compilers for the types that the text leaves open.

use std::collections::HashSet;
use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::rustc;
use shiftlint_site::{Answers, DEPENDS_ON_CFG, Inferred, Site, TypeAnswer, Unresolved, inference};
use shiftlint_syntax::{
    Body, Candidate, Directive, Found, Hit, Language, MAX_NESTING, covers, function_around,
};

use super::{Judgement, Run};
use crate::cache::Key;
use crate::open_file::{BuildContext, OpenFile};
use crate::type_questions::TypeQuestion;

const FUNCTIONS_PER_RUN: usize = 200;

pub struct ParsedFunction<'a> {
    pub index: usize,
    pub file: &'a OpenFile<'a>,
    pub body: Body<'a>,
    pub candidates: Vec<Candidate>,
    behind_macros: OnceLock<HashSet<String>>,
}

/// A site, with where it is from.
pub struct Located<'a> {
    pub parsed: &'a ParsedFunction<'a>,
    pub site: Site<'a>,
}

pub(super) fn parse<'a>(
    run: &Run,
    index: usize,
    file: &'a OpenFile<'a>,
) -> Vec<ParsedFunction<'a>> {
    let (text, source) = (file.symbols.own.text(), &file.source().text[..]);
    let is_code = |hit: &&Hit| match text.directive_at(hit.start()) {
        Some(directive) => directive
            .code
            .as_bytes()
            .get(hit.start() - directive.span.start)
            .is_some_and(|byte| *byte != b' '),
        None => text.code.as_bytes()[hit.start()] != b' ',
    };
    let hits = file
        .hits
        .iter()
        .filter(is_code)
        .filter_map(|hit| Some((function_around(text, hit.start())?, hit)));
    let functions =
        hits.into_group_map_by(|(function, _)| function.body.start).into_values().collect_vec();
    let parse_function = |hits: Vec<(_, &Hit)>| {
        let body = Body::new(text, source, file.language(), Clone::clone(&hits[0].0));
        let mut candidates: Vec<Candidate> = Vec::new();
        for (_, hit) in hits {
            if candidates.last().is_some_and(|last| {
                last.region.contains(&hit.start()) && matches!(hit, Hit::Ladder(_))
            }) {
                continue;
            }
            match body.candidate_at(hit) {
                Some(Found::Candidate(found))
                    if !candidates
                        .last()
                        .is_some_and(|last| covers(&last.region, &found.region)) =>
                {
                    candidates.push(found)
                }
                Some(Found::Unreadable(span)) => {
                    let remedy = format!(
                        "correct its syntax, or move it out of macros and of nesting deeper than {MAX_NESTING}"
                    );
                    run.judge(
                        index,
                        Judgement::unconfirmed(&span, "the loop does not parse", &remedy),
                    );
                }
                _ => {}
            }
        }
        (!candidates.is_empty()).then(|| ParsedFunction {
            index,
            file,
            body,
            candidates,
            behind_macros: OnceLock::new(),
        })
    };
    functions.into_par_iter().filter_map(parse_function).collect()
}

impl Located<'_> {
    pub(super) fn self_contained(&self) -> Self {
        Self { parsed: self.parsed, site: self.site.self_contained(self.parsed.behind_macros()) }
    }
}

impl<'a> ParsedFunction<'a> {
    fn behind_macros(&self) -> &HashSet<String> {
        self.behind_macros.get_or_init(|| match self.body.is_rust() {
            // Hygiene hides locals from all macros but those that are defined in their scope.
            true => self.body.local_macro_names(),
            false => {
                let names = self
                    .body
                    .tokens
                    .iter()
                    .filter(|token| token.is_name())
                    .map(|token| token.text)
                    .unique();
                let mut hidden = self.file.symbols.names_behind_macros(names.map(String::from));
                // Such as `#pragma omp parallel for reduction(+: n)`.
                let directives = self.body.text.directives_in(&self.body.function.body).iter();
                let words = directives
                    .filter(|directive| directive.name() == "pragma")
                    .flat_map(Directive::tokens);
                hidden.extend(words.map(|token| token.text.to_owned()));
                hidden
            }
        })
    }
}

impl Run<'_> {
    /// The site, or else a judgement of why there is none.
    pub(super) fn site<'a>(
        &self,
        parsed: &'a ParsedFunction<'a>,
        candidate: &Candidate,
        answers: &Answers,
    ) -> Option<Located<'a>> {
        let judgement = match Site::new(
            &parsed.body,
            &parsed.file.symbols,
            candidate.clone(),
            &|| parsed.behind_macros(),
            answers,
        ) {
            Ok(site) => return Some(Located { parsed, site }),
            Err(Unresolved::NotInteger(reason)) => {
                Judgement::skipped(&candidate.shown, reason, None)
            }
            Err(Unresolved::Unknown(name)) => {
                let remedy = "make the header or module that defines it available, or pass its folder with `-- -I`";
                Judgement::unconfirmed(
                    &candidate.shown,
                    format!("no definition of `{name}` is at hand"),
                    remedy,
                )
            }
        };
        self.judge(parsed.index, judgement);
        None
    }

    /// Makes the sites again with what compilers say of their open types.
    pub(super) fn with_answers<'a>(&self, sites: Vec<Located<'a>>) -> Vec<Located<'a>> {
        let (rust, c_family): (Vec<_>, Vec<_>) =
            sites.into_iter().partition(|located| located.site.body.is_rust());
        let by_file = c_family
            .into_iter()
            .into_group_map_by(|located| located.parsed.index)
            .into_values()
            .collect_vec();
        let mut groups: Vec<_> =
            by_file.into_par_iter().map(|sites| (self.ask_clang(&sites), sites)).collect();
        let by_function = rust.into_iter().into_group_map_by(|located| {
            (located.parsed.index, located.site.body.function.body.start)
        });
        let by_function = by_function.into_values().collect_vec();
        groups.extend(self.ask_rustc(&by_function).into_iter().zip(by_function));
        let mut answered = Vec::new();
        for (answers, sites) in groups {
            let mut answers = answers.into_iter();
            for located in sites {
                let own: Answers = located
                    .site
                    .open
                    .iter()
                    .map(|open| open.0.clone())
                    .zip(answers.by_ref())
                    .collect();
                answered.push((located, own));
            }
        }
        answered
            .into_par_iter()
            .filter_map(|(located, own)| self.site(located.parsed, &located.site.candidate, &own))
            .collect()
    }

    fn ask_clang(&self, sites: &[Located]) -> Vec<TypeAnswer> {
        let (file, tools) = (sites[0].parsed.file, self.tools);
        let BuildContext::C(build) = &file.context else { return Vec::new() };
        let questions = sites.iter().flat_map(|Located { site, .. }| {
            let statement = site.body.nodes[site.candidate.first].span.clone();
            site.open
                .iter()
                .map(move |open| TypeQuestion { at: statement.clone(), expression: open.0.clone() })
        });
        let questions = questions.collect_vec();
        let answers = tools.types_in_context(self.depth, file.source(), build, &questions);
        answers.map_err(|error| self.fail(error)).ok().flatten().unwrap_or_default()
    }

    /// `functions` has the sites of each function.
    fn ask_rustc(&self, functions: &[Vec<Located>]) -> Vec<Vec<TypeAnswer>> {
        let tools = self.tools;
        let ask = |sites: &Vec<Located>| {
            let asks = sites.iter().map(|Located { site, .. }| {
                (&site.candidate.region, site.open.iter().map(|open| open.0.as_str()).collect())
            });
            inference::question(sites[0].site.body, sites[0].site.symbols, &asks.collect_vec())
        };
        let questions: Vec<(String, bool)> = functions.par_iter().map(ask).collect();
        let identity = questions.first().and_then(|_| {
            tools.compilers.identity(Language::Rust).map_err(|error| self.fail(error)).ok()
        });
        let key = |question: &str| Key::of(&("inference", &identity, question));
        let mut known: Vec<Option<Inferred>> =
            questions.iter().map(|question| tools.cache.get(key(&question.0))).collect();
        let mut unknown = questions
            .iter()
            .zip(&mut known)
            .filter(|(_, answer)| identity.is_some() && answer.is_none())
            .collect_vec();
        unknown.par_chunks_mut(FUNCTIONS_PER_RUN).for_each(|chunk| {
            let texts = chunk.iter().map(|(question, _)| question.0.as_str()).collect_vec();
            let answers =
                inference::answer(&|text| rustc::type_check(&tools.compilers, text), &texts)
                    .map_err(|error| self.fail(error))
                    .unwrap_or_default();
            for ((question, slot), answer) in chunk.iter_mut().zip(answers) {
                tools.cache.put(key(&question.0), &answer);
                **slot = Some(answer);
            }
        });
        let finish = |(sites, (_, depends_on_cfg), inferred): (
            &Vec<Located>,
            &(String, bool),
            Option<Inferred>,
        )| {
            let answer = |number: usize| {
                let name = inferred.as_ref().ok_or("rustc failed")?.get(&number);
                let name = name
                    .ok_or("it rests on code outside the function and the crate's plain items")?;
                Ok([name.clone()]
                    .into_iter()
                    .chain(depends_on_cfg.then(|| DEPENDS_ON_CFG.to_owned()))
                    .collect())
            };
            (0..sites.iter().map(|located| located.site.open.len()).sum()).map(answer).collect()
        };
        itertools::izip!(functions, &questions, known).map(finish).collect()
    }
}

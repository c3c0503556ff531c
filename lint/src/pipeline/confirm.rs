//! Decides, on IR, which candidates are the idiom.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::probe::ProbeSetup;
use shiftlint_recurrence::{Recurrence, Rejection, match_recurrence};
use shiftlint_site::{Answers, Obstacle, Site};

use super::compile::{Question, models};
use super::sites::{Located, ParsedFunction};
use super::{Judgement, Run};
use crate::finding::Probe;
use crate::rule::Rule;

pub struct Confirmed<'a> {
    pub located: Located<'a>,
    /// For each sampled variant that is the idiom. The first is the one that is shown.
    pub matched: Vec<Recurrence>,
    pub probe: Probe,
}

/// A recurrence, or why there is none; or the compiler's complaint.
type Match = Result<Result<Recurrence, Rejection>, String>;

impl Run<'_> {
    pub(super) fn confirm<'a>(&self, functions: &'a [ParsedFunction<'a>]) -> Vec<Confirmed<'a>> {
        let candidates = functions.par_iter().flat_map(|parsed| {
            parsed.candidates.par_iter().map(move |candidate| (parsed, candidate))
        });
        let site = |(parsed, candidate): (&'a ParsedFunction<'a>, _)| match parsed
            .body
            .twin_reason(candidate)
        {
            Some(reason) => {
                self.judge(
                    parsed.index,
                    Judgement::skipped(&Clone::clone(candidate).shown, reason, None),
                );
                None
            }
            None => self.site(parsed, candidate, &Answers::new()),
        };
        // rustc answers quickly. clang in context does not, so it is asked only about the idiom.
        let needs_rustc =
            |located: &Located| located.site.body.is_rust() && !located.site.open.is_empty();
        let (asking, mut sites): (Vec<_>, Vec<_>) =
            candidates.filter_map(site).partition(needs_rustc);
        sites.extend(self.with_answers(asking));
        let needs_clang = |confirmed: &Confirmed| {
            !confirmed.located.site.body.is_rust() && !confirmed.located.site.open.is_empty()
        };
        let (guessed, mut confirmed): (Vec<_>, Vec<_>) =
            self.matches(sites).into_iter().partition(needs_clang);
        confirmed.extend(self.matches(
            self.with_answers(guessed.into_iter().map(|guessed| guessed.located).collect()),
        ));
        confirmed.retain_mut(|confirmed| self.settle_guesses(confirmed));
        confirmed
    }

    /// A guessed type confirms nothing, unless it is that of a counter that Rust made from a literal.
    fn settle_guesses(&self, confirmed: &mut Confirmed) -> bool {
        let Located { parsed, site } = &mut confirmed.located;
        let value = &site.variables[confirmed.matched[0].input].text;
        let Some(open) =
            site.open.iter().find(|open| open.0 == *value || !site.is_surely_integer(&open.0))
        else {
            let unknown = site
                .open
                .first()
                .cloned()
                .map(|(expression, cause)| Obstacle::UnknownType(expression, cause));
            site.obstacle = site.obstacle.take().or(unknown);
            return true;
        };
        self.judge(parsed.index, unknown_type(site, open));
        false
    }

    pub(super) fn matches<'a>(&self, sites: Vec<Located<'a>>) -> Vec<Confirmed<'a>> {
        let questions_of = |Located { site, .. }: &Located| {
            let unit =
                ProbeSetup { language: site.body.language, model: models(site)[0], header: None };
            let question = |variant| Question {
                unit: unit.clone(),
                probes: vec![site.probe(&variant, &site.subject())],
                detail: (),
            };
            site.sample_variants().into_iter().map(question).collect_vec()
        };
        let questions: Vec<Vec<Question<()>>> = sites.par_iter().map(questions_of).collect();
        let counts = questions.iter().map(Vec::len).collect_vec();
        let questions = questions.into_iter().flatten().collect_vec();
        let answers = self.answer(&questions, |lowered, ()| -> Match {
            lowered[0].as_ref().map(match_recurrence).map_err(Clone::clone)
        });
        let mut answered = questions.into_iter().zip(answers);
        let (mut confirmed, mut again) = (Vec::new(), Vec::new());
        for (mut located, count) in sites.into_iter().zip(counts) {
            let probe = |question: Question<()>| Probe {
                language: question.unit.language,
                text: question.probes.concat(),
            };
            let own = answered
                .by_ref()
                .take(count)
                .map(|(question, answer)| (probe(question), answer))
                .collect_vec();
            // The code before the loop is only a help, and may be what does not compile.
            let fails = matches!(own[0].1, Some(Err(_))) && located.site.open.is_empty();
            if fails && !std::mem::take(&mut located.site.facts).is_empty() {
                again.push(located);
            } else {
                confirmed.extend(self.choose(located, own));
            }
        }
        if !again.is_empty() {
            confirmed.extend(self.matches(again));
        }
        confirmed
    }

    fn choose<'a>(
        &self,
        located: Located<'a>,
        answers: Vec<(Probe, Option<Match>)>,
    ) -> Option<Confirmed<'a>> {
        let (rules, shown) = (&located.parsed.file.settings.rules, &located.site.candidate.shown);
        let matched = answers.iter().filter_map(|(probe, answer)| {
            Some((probe, answer.as_ref()?.as_ref().ok()?.as_ref().ok()?))
        });
        let most_telling = |(_, recurrence): &(_, &Recurrence)| {
            (recurrence.input_type.width > 64, 64 - recurrence.input_type.width.min(64))
        };
        let matched = matched.sorted_by_key(most_telling).collect_vec();
        let is_constexpr = |recurrence: &Recurrence| {
            let binding = located.site.variables[recurrence.input].binding;
            binding.is_some_and(|id| located.site.body.bindings[id].declared.is_constexpr)
        };
        let judgement = match (matched.first(), &answers[0]) {
            (Some((_, recurrence)), _) if is_constexpr(recurrence) => {
                Judgement::skipped(shown, Rejection::ConstantTripCount, None)
            }
            (Some((probe, recurrence)), _) if rules.contains(&Rule::of(recurrence)) => {
                let (probe, matched) =
                    ((*probe).clone(), matched.iter().map(|found| found.1.clone()).collect());
                return Some(Confirmed { located, matched, probe });
            }
            (Some((probe, recurrence)), _) => Judgement::skipped(
                shown,
                format!("`{}` is not selected", Rule::of(recurrence).name()),
                Some((*probe).clone()),
            ),
            (_, (probe, Some(Ok(found)))) => {
                Judgement::skipped(shown, found.as_ref().err()?, Some(probe.clone()))
            }
            (_, (_, Some(Err(_)))) if !located.site.open.is_empty() => {
                unknown_type(&located.site, &located.site.open[0])
            }
            (_, (_, Some(Err(complaint)))) => Judgement::unconfirmed(
                shown,
                format!("the loop does not compile alone: {complaint}"),
                "correct it, or rewrite it by hand",
            ),
            (_, (_, None)) => {
                Judgement::unconfirmed(shown, "the compiler could not be run", "see the error")
            }
        };
        self.judge(located.parsed.index, judgement);
        None
    }
}

fn unknown_type(site: &Site, (expression, cause): &(String, String)) -> Judgement {
    let remedy = match site.body.is_rust() {
        true => "annotate its type",
        false => "pass the project's flags after `--`, or its build folder with `-p`",
    };
    Judgement::unconfirmed(
        &site.candidate.shown,
        format!("the type of `{expression}` is not known: {cause}"),
        remedy,
    )
}

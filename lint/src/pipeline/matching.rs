//! Decides, on IR, which candidates are a staircase, and whose.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::Cost;
use shiftlint_lowering::probe::ProbeSetup;
use shiftlint_recurrence::{Recurrence, Rejection, Shape, Written, match_written};
use shiftlint_site::{Site, Variation};
use shiftlint_syntax::Form;

use super::batch::{Batch, Exit, Resolved, Run, Then, failures};
use super::compile::{Question, answer};
use super::languages::family;
use super::resolve::with_types;
use crate::finding::{Probe, Staircase};
use crate::reasons::{Cause, SkipReason, UnknownType};
use crate::rules::Rule;

#[derive(Clone)]
pub struct Matched<'a> {
    pub resolved: Resolved<'a>,
    pub rule: Rule,
    /// One for each sampled variant that matches. The first is the one that is shown.
    pub recurrences: Vec<Recurrence>,
    pub probe: Probe,
}

impl Matched<'_> {
    /// The input, as the source spells it.
    pub fn value(&self) -> &str {
        &self.resolved.site.variables[self.recurrences[0].input].text
    }

    /// Whether a rewrite saves a library's call or mends a fault, so that it pays on any target.
    pub fn always_pays(&self) -> bool {
        self.recurrences[0].flaw.is_some() || self.recurrences[0].shape == Shape::Formatting
    }

    pub fn staircase(&self, costs: Vec<Cost>) -> Staircase {
        let (recurrence, probe) = (self.recurrences[0].clone(), self.probe.clone());
        Staircase { value: self.value().to_owned(), recurrence, costs, probe }
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
enum Outcome {
    Matches(Box<Recurrence>),
    Rejected(Rejection),
    DoesNotCompile(String),
}

/// A site that matches with guessed types is matched again with the compiler's.
pub fn match_rules<'a>(run: Run, sites: Vec<Resolved<'a>>) -> Batch<Matched<'a>> {
    let typed = match_probes(run, sites).then(run, |run, matched| {
        let (guessed, known): (Vec<_>, Vec<_>) = matched.into_iter().partition(|it| {
            let site = &it.resolved.site;
            !site.open.is_empty() && !family(site.body.language).answers_quickly()
        });
        let answered = with_types(run, guessed.into_iter().map(|it| it.resolved).collect());
        known.into_iter().map(Ok).chain(answered.then(run, match_probes)).collect()
    });
    typed.into_iter().map(|matched| require_known_types(matched?)).collect()
}

/// A guessed type confirms nothing, unless it is that of a counter that is surely an integer.
fn require_known_types(matched: Matched) -> Result<Matched, Exit> {
    let Matched { resolved, .. } = &matched;
    let unknown = resolved.unknown_types().find(|UnknownType { expression, .. }| {
        expression == matched.value() || !resolved.site.is_surely_integer(expression)
    });
    match unknown {
        Some(unknown) => {
            let Resolved { function, site } = resolved;
            let cause = unknown_type(resolved, unknown);
            Err(match site.candidate.form {
                // The guess has shown that it is a count, whatever it looks like.
                Form::Loop
                | Form::Recursion { .. }
                | Form::Successors { .. }
                | Form::Ladder { .. } => function.file.unconfirmed(&site.candidate.shown, cause),
                _ => function.unchecked(&site.candidate, cause),
            })
        }
        None => Ok(matched),
    }
}

pub fn match_probes<'a>(run: Run, sites: Vec<Resolved<'a>>) -> Batch<Matched<'a>> {
    let questions = |Resolved { site, .. }: &Resolved| {
        let question = |variant| Question {
            setup: ProbeSetup::main(site.body.language),
            probes: vec![site.probe_to_match(&variant)],
            detail: written(site),
        };
        site.sample_variants().into_iter().map(question).collect_vec()
    };
    let questions: Vec<_> = sites.par_iter().map(questions).collect();
    let (outcomes, errors) = answer(run.tools, &questions, |lowered, &written| match lowered[0] {
        Ok(function) => match_written(function, written)
            .map_or_else(Outcome::Rejected, |recurrence| Outcome::Matches(recurrence.into())),
        Err(complaint) => Outcome::DoesNotCompile(complaint.clone()),
    });
    let (mut batch, mut without_facts) = (failures(errors), Vec::new());
    for (mut resolved, questions, outcomes) in itertools::izip!(sites, questions, outcomes) {
        // The code before the loop is only a help, and may be what does not compile.
        let fails = matches!(outcomes[0], Some(Outcome::DoesNotCompile(_)));
        if fails && resolved.site.open.is_empty() && !resolved.site.facts.is_empty() {
            resolved.site.facts.clear();
            without_facts.push(Ok(resolved));
        } else {
            batch.push(choose(resolved, &questions, &outcomes));
        }
    }
    batch.extend(without_facts.then(run, match_probes));
    batch
}

fn written(site: &Site) -> Written {
    match site.candidate.form {
        Form::Loop | Form::Recursion { .. } | Form::Successors { .. } => Written::Loop,
        Form::Ladder { .. } => {
            Written::Ladder { tests: site.body.tests_in(&site.candidate.region) }
        }
        Form::Smear => Written::Smear,
        Form::Logarithm { .. } => Written::Logarithm,
        Form::Formatting { format, .. } => {
            Written::Formatting { has_sign: format.is_signed != Some(false) }
        }
    }
}

/// `outcomes` has one for each sampled variant, the main one first.
fn choose<'a>(
    resolved: Resolved<'a>,
    questions: &[Question<Written>],
    outcomes: &[Option<Outcome>],
) -> Result<Matched<'a>, Exit> {
    let (file, site) = (resolved.function.file, &resolved.site);
    let skipped = |reason, probe| file.skipped(&site.candidate.shown, reason, probe, None);

    let mut matches = Vec::new();
    for (question, outcome) in questions.iter().zip(outcomes) {
        match outcome {
            Some(Outcome::Matches(recurrence)) => matches.push((question, &**recurrence)),
            _ if outcomes.iter().any(|it| matches!(it, Some(Outcome::Matches(_)))) => {}
            Some(Outcome::Rejected(why)) => {
                return Err(skipped(SkipReason::Rejected(why.clone()), Some(question.probe(0))));
            }
            Some(Outcome::DoesNotCompile(complaint)) => {
                let cause = match resolved.unknown_types().next() {
                    Some(unknown) => unknown_type(&resolved, unknown),
                    None => Cause::DoesNotCompile(complaint.clone()),
                };
                return Err(resolved.function.unchecked(&site.candidate, cause));
            }
            None => return Err(file.unconfirmed(&site.candidate.shown, Cause::CompilerFailed)),
        }
    }
    let is_generic = site.has(Variation::OpenType) || site.has(Variation::ConfinedType);
    let may_suffice = |it: &Recurrence| {
        it.shape == Shape::Smear
            && it.flaw.is_some()
            && (is_generic || site.has_unread_start(it.input))
    };
    matches.retain(|(_, it)| !may_suffice(it));
    if matches.is_empty() {
        return Err(skipped(SkipReason::MaySuffice, None));
    }
    // The widest of up to 64 bits says most about a template.
    matches.sort_by_key(|(_, it)| (it.input_type.width > 64, 64 - it.input_type.width.min(64)));
    let (probe, recurrence) = (matches[0].0.probe(0), matches[0].1);
    let binding = site.variables[recurrence.input].binding;
    if binding.is_some_and(|id| site.body.bindings[id].declared.is_constexpr) {
        return Err(skipped(SkipReason::Rejected(Rejection::ConstantTripCount), None));
    }
    let rule = Rule::of(recurrence);
    if !file.rules.contains(&rule) {
        return Err(skipped(SkipReason::NotSelected(rule.name), Some(probe)));
    }
    let recurrences = matches.into_iter().map(|(_, recurrence)| recurrence.clone()).collect();
    Ok(Matched { resolved, rule, recurrences, probe })
}

fn unknown_type(resolved: &Resolved, unknown: UnknownType) -> Cause {
    Cause::UnknownType { unknown, remedy: family(resolved.site.body.language).type_remedy() }
}

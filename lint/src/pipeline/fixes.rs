//! Weighs each confirmed loop, and makes it a finding with the first rewrite that is proved.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::CostQuery;
use shiftlint_recurrence::{Count, Excluded, Shape};

use super::confirm::Confirmed;
use super::proof::Proved;
use super::sites::Located;
use super::{Judgement, Run, at};
use crate::cache::Key;
use crate::names::environment::Freedom;
use crate::repair::{self, Attempt};
use crate::{Cost, Error, Finding, Fix, Rule, Skipped, Verdict};

pub struct Pending<'a> {
    pub confirmed: Confirmed<'a>,
    costs: Vec<Cost>,
    /// In order of preference.
    pub attempts: Vec<Attempt>,
    pub proved: Result<Proved, String>,
}

fn worst(costs: &[Cost]) -> Option<&Cost> {
    costs.iter().rev().max_by_key(|cost| cost.verdict)
}

impl Run<'_> {
    pub(super) fn fix(&self, confirmed: Vec<Confirmed>) {
        let mut pending: Vec<Pending> =
            confirmed.into_par_iter().filter_map(|confirmed| self.weigh(confirmed)).collect();
        if self.depth != crate::Depth::Findings {
            // Nearly every first attempt holds, so the others wait for a second round.
            self.prove(&mut pending, 0..1);
            self.prove(&mut pending, 1..8);
        }
        for pending in pending {
            self.judge(
                pending.confirmed.located.parsed.index,
                Judgement::Finding(Box::new(finding(pending))),
            );
        }
    }

    fn costs(&self, confirmed: &Confirmed, count: Count) -> Result<Vec<Cost>, Error> {
        let (linter, Located { parsed, site }) = (self.linter, &confirmed.located);
        let recurrence = &confirmed.matched[0];
        let query = CostQuery {
            is_pointer_sized: site.is_pointer_sized(recurrence.input),
            ..CostQuery::new(recurrence, count)
        };
        let cost = |target| {
            let key = Key::of(&("cost", &target, &query));
            linter.cache.get(key).map_or_else(
                || linter.worker.cost(&target, &query).inspect(|cost| linter.cache.put(key, cost)),
                Ok,
            )
        };
        Ok(parsed.file.targets().into_iter().map(cost).try_collect()?)
    }

    /// `None` if no rewrite would pay.
    fn weigh<'a>(&self, confirmed: Confirmed<'a>) -> Option<Pending<'a>> {
        let Located { parsed, site } = &confirmed.located;
        let weighed = || {
            let version =
                if site.body.is_rust() { self.linter.compilers.rustc_version()? } else { 0 };
            let attempts = repair::attempts(site, parsed.file, &confirmed.matched, version);
            let mut weighed = Vec::new();
            for attempt in attempts.as_deref().unwrap_or_default() {
                weighed.push((self.costs(&confirmed, attempt.count)?, attempt.clone()));
            }
            let weight = |costs: &[Cost]| {
                (
                    worst(costs).map(|cost| cost.verdict),
                    costs.iter().map(|cost| cost.weight).sum::<u32>(),
                )
            };
            weighed.sort_by_key(|(costs, attempt)| (attempt.group, weight(costs)));
            let costs = match weighed.first() {
                Some((costs, _)) => costs.clone(),
                None => self.costs(&confirmed, confirmed.matched[0].count())?,
            };
            weighed.retain(|(own, _)| weight(own).0 <= weight(&costs).0);
            Ok::<_, Error>((
                costs,
                weighed.into_iter().map(|weighed| weighed.1).collect_vec(),
                attempts.err(),
            ))
        };
        let judgement = match weighed() {
            Ok((costs, attempts, reason)) => match worst(&costs)
                .filter(|cost| cost.verdict == Verdict::Unfavourable)
            {
                None => {
                    return Some(Pending {
                        confirmed,
                        costs,
                        attempts,
                        proved: Err(reason.unwrap_or_default()),
                    });
                }
                Some(cost) => Judgement::Skipped(Box::new(Skipped {
                    location: at(&site.candidate.shown),
                    reason: format!("a rewrite would not pay on {}: {}", cost.target, cost.reason),
                    recurrence: Some(confirmed.matched[0].clone()),
                    probe: Some(confirmed.probe.clone()),
                    costs,
                })),
            },
            Err(error) => {
                self.fail(error);
                Judgement::unconfirmed(
                    &site.candidate.shown,
                    "its cost could not be measured",
                    "see the error",
                )
            }
        };
        self.judge(parsed.index, judgement);
        None
    }
}

fn finding(Pending { confirmed, costs, proved, .. }: Pending) -> Finding {
    let Confirmed { located, mut matched, probe } = confirmed;
    let (site, recurrence) = (&located.site, matched.swap_remove(0));
    let value = site.variables[recurrence.input].text.clone();
    let kind = if recurrence.shape == Shape::Loop {
        format!("{} loop", recurrence.convention)
    } else {
        "ladder".to_owned()
    };
    let steps = site.environment.names.iter().filter(|name| name.freedom == Freedom::Step);
    let instance =
        steps.map(|name| format!(", where `{}` is {}", name.name, recurrence.levels.step)).join("");
    Finding {
        rule: Rule::of(&recurrence),
        location: at(&site.candidate.shown),
        message: format!("this {kind} computes `{}` of `{value}`{instance}", recurrence.count()),
        function: site.body.name().to_owned(),
        fix: proved.map(|proved| fix(&located, proved, &value, &costs)),
        value,
        recurrence,
        costs,
        probe,
    }
}

fn fix(Located { parsed, site }: &Located, proved: Proved, value: &str, costs: &[Cost]) -> Fix {
    let names_with = |freedom| {
        site.environment
            .names
            .iter()
            .filter(move |name| name.freedom == freedom)
            .map(|name| &name.name)
    };
    let mut assumptions = site.environment.assumptions.clone();
    assumptions.extend(
        names_with(Freedom::OpenType).map(|name| format!("`{name}` is a built-in integer type")),
    );
    assumptions.extend(exclusion(value, &proved.excluded));
    assumptions.extend(site.body.oracle_assumption(parsed.file.is_test()));
    let mixed = worst(costs).filter(|cost| cost.verdict == Verdict::Mixed);
    assumptions
        .extend(mixed.map(|cost| format!("it pays on {}, where {}", cost.target, cost.reason)));
    assumptions.extend(proved.attempt.assumptions);
    let generics = names_with(Freedom::OpenType).chain(names_with(Freedom::ConfinedType));
    let over =
        generics.map(|name| format!(", over the built-in integer types for `{name}`")).join("");
    let inputs = if proved.excluded.is_empty() {
        "every input"
    } else {
        "every input on which the loop has a result"
    };
    let builds =
        if proved.builds == 1 { "1 build".to_owned() } else { format!("{} builds", proved.builds) };
    let proof = format!("Proved equal for {inputs}{over}: {} ranges in {builds}.", proved.pieces);
    Fix {
        assumptions,
        edits: proved.attempt.edits,
        joint_edits: proved.attempt.joint_edits,
        proof,
        probe: proved.probe,
        original: proved.original,
    }
}

fn exclusion(value: &str, excluded: &[Excluded]) -> Option<String> {
    let fault = excluded.first()?.fault;
    let is_negative = |excluded: &&Excluded| excluded.inputs.max < 0;
    let negative = excluded
        .iter()
        .filter(is_negative)
        .map(|excluded| excluded.inputs)
        .reduce(|all, more| all.hull(more));
    let negative =
        negative.map(|all| if all.max == -1 { "negative".to_owned() } else { all.to_string() });
    let others = excluded
        .iter()
        .filter(|excluded| !is_negative(excluded))
        .map(|excluded| excluded.inputs.to_string())
        .unique();
    let mut inputs = negative.into_iter().chain(others).collect_vec();
    if inputs.len() > 3 {
        inputs.splice(3.., ["the like".to_owned()]);
    }
    Some(format!("`{value}` is never {}, for which the loop {fault}", inputs.join(" or ")))
}

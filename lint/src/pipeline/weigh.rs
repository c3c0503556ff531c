//! Proposes rewrites for each confirmed loop, and orders them by what they cost on the targets.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::{Cost, CostQuery, Verdict};
use shiftlint_recurrence::Count;

use super::confirm::Confirmed;
use super::proof::Proved;
use super::sites::Located;
use super::{Judgement, Run, at};
use crate::cache::Key;
use crate::error::Error;
use crate::finding::Skipped;
use crate::repair;
use crate::repair::Attempt;

pub struct Pending<'a> {
    pub confirmed: Confirmed<'a>,
    pub costs: Vec<Cost>,
    /// In order of preference.
    pub attempts: Vec<Attempt>,
    pub proved: Result<Proved, String>,
}

pub fn worst(costs: &[Cost]) -> Option<&Cost> {
    costs.iter().rev().max_by_key(|cost| cost.verdict)
}

impl Run<'_> {
    /// Leaves out the loops for which no rewrite would pay.
    pub(super) fn weigh_all<'a>(&self, confirmed: Vec<Confirmed<'a>>) -> Vec<Pending<'a>> {
        confirmed.into_par_iter().filter_map(|confirmed| self.weigh(confirmed)).collect()
    }

    fn costs(&self, confirmed: &Confirmed, count: Count) -> Result<Vec<Cost>, Error> {
        let (tools, Located { parsed, site }) = (self.tools, &confirmed.located);
        let recurrence = &confirmed.matched[0];
        let query = CostQuery {
            is_pointer_sized: site.is_pointer_sized(recurrence.input),
            ..CostQuery::new(recurrence, count)
        };
        let cost = |target| {
            let key = Key::of(&("cost", &target, &query));
            tools.cache.get(key).map_or_else(
                || tools.worker.cost(&target, &query).inspect(|cost| tools.cache.put(key, cost)),
                Ok,
            )
        };
        Ok(parsed.file.targets().into_iter().map(cost).try_collect()?)
    }

    fn weigh<'a>(&self, confirmed: Confirmed<'a>) -> Option<Pending<'a>> {
        let Located { parsed, site } = &confirmed.located;
        let weighed = || {
            let version =
                if site.body.is_rust() { self.tools.compilers.rustc_version()?.minor } else { 0 };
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
                attempts.err().map(|reason| reason.to_string()),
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

//! Has each rule propose rewrites, and orders them by what they cost on the targets.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::{Cost, CostQuery, Verdict};
use shiftlint_recurrence::Count;

use super::batch::{Batch, Exit, Resolved, Run};
use super::matching::Matched;
use crate::cache::Key;
use crate::error::Error;
use crate::reasons::{Cause, NoFix, SkipReason};
use crate::repair::Attempt;
use crate::targets::FileTarget;
use crate::tools::Tools;

pub struct Weighed<'a> {
    pub matched: Matched<'a>,
    pub costs: Vec<Cost>,
    /// In order of preference.
    pub attempts: Result<Vec<Attempt>, NoFix>,
}

pub fn worst(costs: &[Cost]) -> Option<&Cost> {
    costs.iter().rev().max_by_key(|cost| cost.verdict)
}

/// Skips the candidates for which no rewrite would pay.
pub fn weigh<'a>(run: Run, matched: Vec<Matched<'a>>) -> Batch<Weighed<'a>> {
    let weigh = |matched: Matched<'a>| {
        let Resolved { function, site } = &matched.resolved;
        let (file, shown) = (function.file, site.candidate.shown.clone());
        let weighed = match rank(run.tools, matched) {
            Ok(weighed) => weighed,
            Err(error) => {
                return vec![
                    Err(Exit::Failed(error)),
                    Err(file.unconfirmed(&shown, Cause::CostFailed)),
                ];
            }
        };
        match worst(&weighed.costs).filter(|_| !weighed.matched.always_pays()).cloned() {
            Some(Cost { verdict: Verdict::Unfavourable, target, reason, .. }) => {
                let reason = SkipReason::WouldNotPay { target, reason };
                let staircase = weighed.matched.staircase(weighed.costs);
                vec![Err(file.skipped(&shown, reason, None, Some(staircase)))]
            }
            _ => vec![Ok(weighed)],
        }
    };
    matched.into_par_iter().flat_map_iter(weigh).collect()
}

fn rank<'a>(tools: &Tools, matched: Matched<'a>) -> Result<Weighed<'a>, Error> {
    let Matched { resolved, rule, recurrences, .. } = &matched;
    let (file, site) = (&resolved.function.file.open, &resolved.site);
    let planned = match (&site.obstacle, resolved.unknown_types().next()) {
        (Some(obstacle), _) => Err(NoFix::Obstacle(obstacle.clone())),
        (None, Some(unknown)) => Err(NoFix::UnknownType(unknown)),
        (None, None) => (rule.plan)(site, file, recurrences, file.rustc_version()?),
    };
    let attempts = match planned {
        Ok(attempts) => attempts,
        Err(reason) => {
            let costs = costs(tools, &matched, recurrences[0].count())?;
            return Ok(Weighed { matched, costs, attempts: Err(reason) });
        }
    };
    let priced = attempts.into_iter().map(|it| Ok((costs(tools, &matched, it.count)?, it)));
    let mut priced: Vec<_> = priced.collect::<Result<_, Error>>()?;
    let verdict = |costs: &[Cost]| worst(costs).map(|cost| cost.verdict);
    priced.sort_by_key(|(costs, attempt)| {
        (attempt.group, verdict(costs), costs.iter().map(|cost| cost.weight).sum::<u32>())
    });
    let costs = priced[0].0.clone();
    let as_good = priced.into_iter().filter(|(own, _)| verdict(own) <= verdict(&costs));
    let attempts = Ok(as_good.map(|(_, attempt)| attempt).collect());
    Ok(Weighed { matched, costs, attempts })
}

fn costs(tools: &Tools, matched: &Matched, count: Count) -> Result<Vec<Cost>, Error> {
    let (Resolved { function, site }, recurrence) = (&matched.resolved, &matched.recurrences[0]);
    let query = CostQuery {
        is_pointer_sized: site.is_pointer_sized(recurrence.input),
        ..CostQuery::new(recurrence, count)
    };
    let cost = |own: &FileTarget| {
        let target = own.measured();

        let key = Key::of(&("cost", &target, &query));
        let ask = || tools.worker.cost(&target, &query).inspect(|cost| tools.cache.put(key, cost));
        tools.cache.get(key).map_or_else(ask, Ok).map(|cost| own.judge(cost))
    };
    let costs = function.file.open.targets().iter().map(cost).flatten_ok();
    // No verdict would change such a finding, so it needs none.
    Ok(costs.filter(|it| it.is_ok() || !matched.always_pays()).try_collect()?)
}

//! Finds what the fixes of each C or C++ file can share or call, before any of them is planned.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_recurrence::{Outcome, Radix};

use super::batch::{Batch, Run, failures};
use super::matching::Matched;
use crate::helpers;
use crate::open_file::BuildContext;
use crate::options::Depth;
use crate::reach::{DecimalLoop, Reach};

pub fn survey<'a>(run: Run, matched: Vec<Matched<'a>>) -> Batch<Matched<'a>> {
    let fixable = matched
        .iter()
        .filter(|it| run.depth == Depth::Fixes && it.resolved.site.obstacle.is_none());
    let files = fixable.into_group_map_by(|it| it.resolved.function.file.index);
    let survey = |(_, own): (usize, Vec<&Matched>)| {
        let file = &own[0].resolved.function.file.open;
        let BuildContext::C(build) = &file.context else { return None };
        let loops =
            own.into_iter().filter_map(decimal_loop).sorted_by_key(|it| it.start).collect_vec();
        let found = helpers::find(run.tools, file, build, !loops.is_empty());
        found.map(|it| _ = file.reach.set(Reach { decimal_loops: loops, ..it })).err()
    };
    let errors: Vec<_> = files.into_par_iter().filter_map(survey).collect();
    failures(errors).into_iter().chain(matched.into_iter().map(Ok)).collect()
}

fn decimal_loop(Matched { resolved, recurrences, .. }: &Matched) -> Option<DecimalLoop> {
    let (site, main) = (&resolved.site, &recurrences[0]);
    let is_power = |outcome| matches!(outcome, Outcome::Divided(_) | Outcome::Multiplied(_));

    (main.levels.radix == Radix::Ten).then(|| DecimalLoop {
        start: site.candidate.region.start,
        needs_power: main.results.iter().any(|it| is_power(it.outcome)),
        most_bits: recurrences.iter().map(|it| it.input_type.width).max().unwrap_or(64),
        type_name: site.variables[main.input].ty.in_source.clone(),
    })
}

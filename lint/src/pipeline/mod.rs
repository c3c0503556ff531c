//! From flagged files to reports. Each step takes a whole batch, so that a compiler starts once
//! for all of it.

mod assumptions;
mod batch;
mod certify;
mod compile;
mod headline;
mod languages;
mod matching;
mod parse;

mod prove;
mod report;
mod resolve;
mod retry;
mod survey;
#[cfg(test)]
mod tests;
mod weigh;

use itertools::Itertools;
use rayon::prelude::*;

use crate::finding::Report;
use batch::Then;

pub use batch::Run;
pub use parse::Flagged;

pub fn check(run: Run, flagged: Vec<Flagged>) -> Report {
    let (files, unopened) = parse::open(run, flagged);
    let parsed: Vec<_> = files.par_iter().flat_map(parse::parse).collect();
    let (functions, unparsed): (Vec<_>, Vec<_>) = parsed.into_iter().partition_result();
    let mut offers = resolve::resolve(run, &functions)
        .then(run, matching::match_rules)
        .then(run, survey::survey)
        .then(run, weigh::weigh)
        .then(run, prove::prove)
        .then(run, certify::certify)
        .then(run, retry::in_other_styles)
        .then(run, retry::for_any_start)
        .then(run, retry::self_contained)
        .then(run, retry::behind_type_test);
    offers.extend(unopened.into_iter().chain(unparsed).map(Err));
    report::report(&files, offers)
}

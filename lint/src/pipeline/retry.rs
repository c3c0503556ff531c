//! Sends the candidates whose fix could be better through the steps again, with other rewrites.

use std::collections::HashMap;

use itertools::Itertools;
use shiftlint_syntax::Form;

use super::batch::{Batch, Exit, Resolved, Run, Then};
use super::certify::{Offer, certify};
use super::matching::match_probes;
use super::prove::prove;
use super::resolve::behind_macros;
use super::weigh::{Weighed, weigh};
use crate::reasons::NoFix;

/// The standard library, the project's helper and the builtin.
const MAX_STYLES: usize = 3;

/// The compiler may complain of one style of rewrite and take the next.
pub fn in_other_styles<'a>(run: Run, offers: Vec<Offer<'a>>) -> Batch<Offer<'a>> {
    in_styles(run, offers, MAX_STYLES - 1)
}

fn in_styles<'a>(run: Run, offers: Vec<Offer<'a>>, styles_left: usize) -> Batch<Offer<'a>> {
    let rest = |Offer { weighed, refused_style, .. }: &Offer<'a>| {
        let refused = refused_style.filter(|_| styles_left > 0)?;
        let others = weighed.attempts.iter().flatten().filter(|it| it.group != refused);
        let attempts = Ok(Some(others.cloned().collect_vec()).filter(|it| !it.is_empty())?);
        Some(Ok(Weighed {
            matched: weighed.matched.clone(),
            costs: weighed.costs.clone(),
            attempts,
        }))
    };
    let again = offers.iter().filter_map(rest).collect_vec().then(run, prove).then(run, certify);
    better(offers, again.then(run, |run, offers| in_styles(run, offers, styles_left - 1)))
}

/// The code before the loop may let more through in another build, as `x.abs()` does where Rust wraps.
pub fn for_any_start<'a>(run: Run, offers: Vec<Offer<'a>>) -> Batch<Offer<'a>> {
    let failed = offers.iter().filter(|it| matches!(it.fix, Err(NoFix::NotProvedInOtherBuild(_))));
    let mut sites = failed.map(|offer| offer.weighed.matched.resolved.clone()).collect_vec();
    sites.retain_mut(|it| !std::mem::take(&mut it.site.facts).is_empty());
    from_matching(run, offers, sites)
}

/// A rewrite that relies on its surroundings reads better, so a self-contained one comes second.
pub fn self_contained<'a>(run: Run, offers: Vec<Offer<'a>>) -> Batch<Offer<'a>> {
    // Any other form gains nothing by it, or is no fix without the certificate.
    let is_plain = |Offer { weighed: Weighed { matched, .. }, .. }: &&Offer| {
        matches!(
            matched.resolved.site.candidate.form,
            Form::Loop | Form::Smear | Form::Ladder { last_rung: None }
        ) && matched.recurrences[0].flaw.is_none()
    };
    let sites = offers.iter().filter(|offer| offer.blames_context).filter(is_plain).map(|offer| {
        let Resolved { function, site } = &offer.weighed.matched.resolved;
        Resolved { function, site: site.self_contained(behind_macros(function)) }
    });
    let sites = sites.collect();
    from_matching(run, offers, sites)
}

fn from_matching<'a>(
    run: Run,
    offers: Vec<Offer<'a>>,
    sites: Vec<Resolved<'a>>,
) -> Batch<Offer<'a>> {
    let weighed = match_probes(run, sites).then(run, weigh);
    better(offers, weighed.then(run, prove).then(run, certify).then(run, in_other_styles))
}

/// Takes a fix from `again` where there was none, or one with more assumptions.
fn better<'a>(offers: Vec<Offer<'a>>, again: Batch<Offer<'a>>) -> Batch<Offer<'a>> {
    let key = |offer: &Offer| offer.weighed.matched.resolved.key();
    let faults = |offer: &Offer| offer.fix.as_ref().map_or(usize::MAX, |it| it.assumptions.len());
    let (mut others, exits): (HashMap<_, _>, Vec<_>) =
        again.into_iter().map_ok(|offer| (key(&offer), offer)).partition_result();
    let best = |offer: Offer<'a>| match others.remove(&key(&offer)) {
        Some(other) if faults(&other) < faults(&offer) => Offer { weighed: offer.weighed, ..other },
        _ => offer,
    };
    // A candidate stays a finding even if it no longer matches without its surroundings.
    let errors = exits.into_iter().filter(|exit| matches!(exit, Exit::Failed(_)));
    offers.into_iter().map(best).map(Ok).chain(errors.map(Err)).collect()
}

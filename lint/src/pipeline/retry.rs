//! Sends the candidates whose fix could be better through the steps again, with other rewrites.

use std::collections::HashMap;

use itertools::Itertools;
use shiftlint_site::Variation;
use shiftlint_syntax::Form;

use super::batch::{Batch, Exit, Resolved, Run, Then};
use super::certify::{Offer, certify};
use super::matching::match_probes;
use super::prove::prove;
use super::resolve::behind_macros;
use super::weigh::{Weighed, weigh};
use crate::options::Depth;
use crate::reasons::{Advice, NoFix};

/// The standard library, two of the project's helpers, and the builtin in two dialects.
const MAX_STYLES: usize = 5;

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
    better(
        offers,
        again.then(run, |run, offers| in_styles(run, offers, styles_left - 1)),
        usize::lt,
    )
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
    better(
        offers,
        weighed.then(run, prove).then(run, certify).then(run, in_other_styles),
        usize::lt,
    )
}

/// In a template, the built-in types may take a plain closed form while the others keep the loop.
pub fn behind_type_test<'a>(run: Run, offers: Vec<Offer<'a>>) -> Batch<Offer<'a>> {
    let confined = |Offer { weighed: Weighed { matched, .. }, .. }: &Offer<'a>| {
        let Resolved { function, site } = &matched.resolved;
        let allows_signed = function.file.open.portability().standard >= 2017
            && matched.recurrences.iter().all(|it| it.excluded.is_empty());
        let site = site.behind_type_test(matched.recurrences[0].input, allows_signed)?;
        Some(Resolved { function, site })
    };
    let templates = offers.iter().filter(|it| {
        let site = &it.weighed.matched.resolved.site;
        run.depth == Depth::Fixes
            && (site.has(Variation::OpenType) || site.has(Variation::ConfinedType))
    });

    let is_plain =
        |it: &Offer| it.fix.as_ref().is_ok_and(|fix| fix.assumptions.is_empty() && !fix.is_clumsy);
    let sites = templates.filter(|it| !is_plain(it)).filter_map(confined).collect();
    let proved = match_probes(run, sites).then(run, weigh).then(run, prove);
    let mut again = proved.then(run, certify).then(run, in_other_styles).then(run, self_contained);
    for offer in again.iter_mut().flatten() {
        let key = offer.weighed.matched.resolved.key();
        let first = offers.iter().find(|it| it.weighed.matched.resolved.key() == key);
        let first = first
            .and_then(|it| it.fix.as_ref().ok())
            .filter(|it| !it.assumptions.is_empty() && !it.is_clumsy);
        match (&mut offer.fix, first) {
            (Ok(fix), Some(first)) if fix.assumptions.is_empty() => {
                fix.advice.push(Advice::WithoutLoop(first.assumed()));
                fix.without_loop = Some(Box::new(first.clone()));
            }
            (Ok(fix), Some(first)) => *fix = first.clone(),
            _ => {}
        }
    }
    better(offers, again, usize::le)
}

/// Takes a fix from `again` where there was none, or where its number of assumptions `wins`.
fn better<'a>(
    offers: Vec<Offer<'a>>,
    again: Batch<Offer<'a>>,
    wins: fn(&usize, &usize) -> bool,
) -> Batch<Offer<'a>> {
    let key = |offer: &Offer| offer.weighed.matched.resolved.key();
    let faults = |offer: &Offer| offer.fix.as_ref().map_or(usize::MAX, |it| it.assumptions.len());
    let (mut others, exits): (HashMap<_, _>, Vec<_>) =
        again.into_iter().map_ok(|offer| (key(&offer), offer)).partition_result();
    let best = |offer: Offer<'a>| match others.remove(&key(&offer)) {
        Some(other) if other.fix.is_ok() && wins(&faults(&other), &faults(&offer)) => {
            Offer { weighed: offer.weighed, ..other }
        }
        _ => offer,
    };
    // A candidate stays a finding even if it no longer matches without its surroundings.
    let errors = exits.into_iter().filter(|exit| matches!(exit, Exit::Failed(_)));
    offers.into_iter().map(best).map(Ok).chain(errors.map(Err)).collect()
}

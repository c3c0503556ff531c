//! Gives each confirmed loop the best rewrite that is proved and certified, and makes it a finding.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_recurrence::Shape;
use shiftlint_site::Variation;

use super::confirm::Confirmed;
use super::sites::Located;
use super::weigh::Pending;
use super::{Judgement, Run, assumptions, at};
use crate::certify::{Certification, Refusal};
use crate::finding::{Finding, Fix};
use crate::options::{Depth, Progress};
use crate::other_builds::{Doubts, Reading};
use crate::rule::Rule;

/// The standard library, the project's helper and the builtin.
const MAX_STYLES_TRIED: usize = 3;

/// What a loop's rewrites came to.
struct Offer {
    fix: Result<Fix, String>,
    /// It failed, or is in doubt, for relying on the code around the loop.
    blames_context: bool,
}

impl Offer {
    fn none(reason: &str) -> Self {
        Self { fix: Err(reason.to_owned()), blames_context: false }
    }

    /// The lower, the better.
    fn rank(&self) -> (bool, usize) {
        (self.fix.is_err(), self.fix.as_ref().map_or(0, |fix| fix.assumptions.len()))
    }
}

fn key(Located { parsed, site }: &Located) -> (usize, usize) {
    (parsed.index, site.candidate.shown.start)
}

impl Run<'_> {
    pub(super) fn fix(&self, confirmed: Vec<Confirmed>) {
        let mut pending = self.weigh_all(confirmed);
        let offers = match self.depth {
            Depth::Findings => {
                pending.iter().map(|_| Offer::none("it is not proved yet")).collect()
            }
            Depth::Fixes => self.best_offers(&mut pending),
        };
        for (pending, offer) in pending.into_iter().zip(offers) {
            let file = pending.confirmed.located.parsed.index;
            self.judge(file, Judgement::Finding(Box::new(finding(pending, offer.fix))));
        }
    }

    /// A rewrite that relies on its surroundings reads better, so a self-contained one comes second.
    fn best_offers(&self, pending: &mut [Pending]) -> Vec<Offer> {
        let mut offers = self.offers(pending);
        let blamed = pending.iter().zip(&offers).filter(|(_, offer)| offer.blames_context);
        let sites = blamed.map(|(pending, _)| pending.confirmed.located.self_contained()).collect();
        // That a loop is no idiom without its surroundings is no judgement on it.
        let aside = self.aside();
        let mut second = aside.weigh_all(aside.matches(sites));
        let second_offers = aside.offers(&mut second);
        let keys = second.iter().map(|pending| key(&pending.confirmed.located));
        let mut others: HashMap<_, _> = keys.zip(second_offers).collect();
        for (pending, offer) in pending.iter().zip(&mut offers) {
            let other = others.remove(&key(&pending.confirmed.located));
            if let Some(other) = other.filter(|other| other.rank() < offer.rank()) {
                *offer = other;
            }
        }
        self.errors.lock().unwrap().extend(aside.errors.into_inner().unwrap());
        offers
    }

    fn offers(&self, pending: &mut [Pending]) -> Vec<Offer> {
        let mut offers: Vec<Option<Offer>> = pending.iter().map(|_| None).collect();
        let mut open: Vec<(&mut Pending, &mut Option<Offer>)> =
            pending.iter_mut().zip(&mut offers).collect();
        for _ in 0..MAX_STYLES_TRIED {
            let mut unproved = open.iter_mut().map(|it| &mut *it.0).collect_vec();
            // Nearly every first attempt holds, so the others wait for a second round.
            self.prove(&mut unproved, 0..1);
            self.prove(&mut unproved, 1..8);
            open.retain_mut(|(pending, offer)| {
                let Err(reason) = &pending.proved else { return true };
                // Another build may lack a guard that the first has.
                let blames_context = !pending.attempts.is_empty();
                offer.get_or_insert_with(|| Offer { blames_context, ..Offer::none(reason) });
                false
            });
            let by_file = open.into_iter().into_group_map_by(|it| key(&it.0.confirmed.located).0);
            (self.progress)(Progress::ToCertify(by_file.len()));
            open = by_file
                .into_par_iter()
                .flat_map_iter(|(_, file)| self.certify_file(file))
                .collect();
        }
        offers.into_iter().map(|offer| offer.expect("each has been tried")).collect()
    }

    /// Gives back those that are worth trying in another style.
    fn certify_file<'p, 'a>(
        &self,
        mut sites: Vec<(&'p mut Pending<'a>, &'p mut Option<Offer>)>,
    ) -> Vec<(&'p mut Pending<'a>, &'p mut Option<Offer>)> {
        sites.sort_by_key(|it| key(&it.0.confirmed.located));
        let file = sites[0].0.confirmed.located.parsed.file;
        let proved = sites.iter().filter_map(|it| it.0.proved.as_ref().ok());
        let changes = proved.map(|proved| &proved.attempt.change).collect_vec();
        let results = self.tools.try_each(file.source(), &file.context, &changes);
        (self.progress)(Progress::Certified);
        let Ok(results) = results.map_err(|error| self.fail(error)) else {
            sites
                .into_iter()
                .for_each(|it| *it.1 = Some(Offer::none("the compiler could not be run")));
            return Vec::new();
        };
        let mut readings = HashMap::new();
        let mut results = results.iter();
        sites.retain_mut(|(pending, offer)| {
            let (verdict, trial) = results.next().expect("one verdict a change");
            let site = &pending.confirmed.located.site;
            let proved = pending.proved.as_ref().expect("it is proved");
            let mut doubts = Doubts::default();
            match verdict {
                Certification::Refused { refusal, .. } => {
                    let blames_context = !matches!(refusal, Refusal::ToolFailed(_));
                    offer.get_or_insert(Offer { fix: Err(refusal.to_string()), blames_context });
                    let group = proved.attempt.group;
                    pending.attempts.retain(|attempt| attempt.group != group);
                    pending.proved = Err(String::new());
                    return matches!(refusal, Refusal::Diagnostic(_))
                        && !pending.attempts.is_empty();
                }
                Certification::Certified(certificate) => {
                    for report in certificate.readings.iter().map(|&index| &trial.readings[index]) {
                        let reading = readings.entry(std::ptr::from_ref(report));
                        let reading =
                            reading.or_insert_with(|| Reading::new(self.tools, file, report));
                        reading.add_doubts(site, &proved.attempt, &mut doubts);
                    }
                }
                Certification::NotCompiled(_) => {}
            }
            let fix = assumptions::fix(pending, proved, verdict, &doubts);
            // Only where the context is all that keeps it from being safe.
            let from_context =
                if fix.is_certified { doubts.context.iter().unique().count() } else { 1 };
            let blames_context = from_context > 0 && fix.assumptions.len() == from_context;
            **offer = Some(Offer { fix: Ok(fix), blames_context });
            false
        });
        sites
    }
}

fn finding(Pending { confirmed, costs, .. }: Pending, fix: Result<Fix, String>) -> Finding {
    let Confirmed { located, mut matched, probe } = confirmed;
    let (site, recurrence) = (&located.site, matched.swap_remove(0));
    let value = site.variables[recurrence.input].text.clone();
    let kind = if recurrence.shape == Shape::Loop {
        format!("{} loop", recurrence.convention)
    } else {
        "ladder".to_owned()
    };
    let steps = site.environment.names.iter().filter(|name| name.variation == Variation::Step);
    let instance =
        steps.map(|name| format!(", where `{}` is {}", name.name, recurrence.levels.step)).join("");
    Finding {
        rule: Rule::of(&recurrence),
        location: at(&site.candidate.shown),
        message: format!("this {kind} computes `{}` of `{value}`{instance}", recurrence.count()),
        function: site.body.name().to_owned(),
        fix,
        value,
        recurrence,
        costs,
        probe,
    }
}

//! Has each proved rewrite certified in its real function, and makes a fix of it.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use shiftlint_project::format_settings;

use super::assumptions;
use super::batch::{Batch, Run, failures};
use super::prove::{Proof, Proved};
use super::weigh::Weighed;
use crate::certify::{Certification, Refusal};
use crate::finding::Fix;
use crate::open_file::BuildContext;
use crate::options::{Depth, Progress};
use crate::other_builds::{Doubt, Doubts, Reading};
use crate::reasons::NoFix;

/// What a candidate's rewrites came to.
pub struct Offer<'a> {
    pub weighed: Weighed<'a>,
    pub fix: Result<Fix, NoFix>,
    /// It failed, or is unsafe, perhaps only for relying on the code around the loop.
    pub blames_context: bool,
    /// The group of the attempt, if the compiler may take another style better.
    pub refused_style: Option<usize>,
}

impl<'a> Offer<'a> {
    fn new(weighed: Weighed<'a>, fix: Result<Fix, NoFix>, blames_context: bool) -> Self {
        Self { weighed, fix, blames_context, refused_style: None }
    }
}

pub fn certify<'a>(run: Run, proved: Vec<Proved<'a>>) -> Batch<Offer<'a>> {
    let (mut batch, mut sites) = (Vec::new(), Vec::new());
    for Proved { weighed, proof } in proved {
        match proof {
            Ok(proof) => sites.push((weighed, proof)),
            Err(reason) => {
                // Another build may lack a guard that the main one has.
                let was_tried = run.depth == Depth::Fixes && weighed.attempts.is_ok();
                batch.push(Ok(Offer::new(weighed, Err(reason), was_tried)));
            }
        }
    }
    sites.sort_by_key(|(weighed, _)| weighed.matched.resolved.key());
    let files = sites.into_iter().into_group_map_by(|it| it.0.matched.resolved.function.file.index);
    (run.progress)(Progress::ToCertify(files.len()));
    batch.par_extend(files.into_par_iter().flat_map_iter(|(_, sites)| certify_file(run, sites)));
    batch
}

fn certify_file<'a>(run: Run, mut sites: Vec<(Weighed<'a>, Proof)>) -> Batch<Offer<'a>> {
    let file = &sites[0].0.matched.resolved.function.file.open;
    let settings = format_settings(&file.source().path);
    if matches!(file.context, BuildContext::C(_)) && !settings.is_empty() {
        sites
            .par_iter_mut()
            .for_each(|it| run.tools.format(file.source(), &settings, &mut it.1.attempt.change));
    }
    let changes = sites.iter().map(|(_, proof)| &proof.attempt.change).collect_vec();
    let results = run.tools.try_each(file.source(), &file.context, &changes);
    (run.progress)(Progress::Certified);
    let results = match results {
        Ok(results) => results,
        Err(error) => {
            let failed = |(weighed, _)| Ok(Offer::new(weighed, Err(NoFix::CompilerFailed), false));
            return sites.into_iter().map(failed).chain(failures([error])).collect();
        }
    };
    let mut readings = HashMap::new();
    let offers = sites.into_iter().zip(&results).map(|((weighed, proof), (verdict, trial))| {
        let mut doubts = Doubts::default();
        match verdict {
            Certification::Refused { refusal, .. } => {
                return Offer {
                    weighed,
                    fix: Err(NoFix::Refused(refusal.clone())),
                    blames_context: !matches!(refusal, Refusal::ToolFailed(_)),
                    refused_style: (matches!(refusal, Refusal::Diagnostic(_))
                        || proof.attempt.needs_certificate)
                        .then_some(proof.attempt.group),
                };
            }
            Certification::Certified(certificate) => {
                doubts.context.extend(certificate.complaint.clone().map(Doubt::Clippy));
                for report in certificate.readings.iter().map(|&index| &trial.readings[index]) {
                    let reading = readings.entry(std::ptr::from_ref(report));
                    let reading = reading.or_insert_with(|| Reading::new(run.tools, file, report));
                    reading.add_doubts(&weighed.matched.resolved.site, &proof.attempt, &mut doubts);
                }
            }
            Certification::NotCompiled(_) => {}
        }
        let is_in_vain = matches!(verdict, Certification::NotCompiled(_))
            && proof.attempt.needs_certificate
            && weighed.matched.resolved.site.is_self_contained;
        let refused_style = is_in_vain.then_some(proof.attempt.group);
        let fix = assumptions::fix(&weighed, proof, verdict, &doubts);
        // That the function does not compile is itself one assumption about the context.
        let about_context = doubts.context.iter().unique().count();
        let about_context = if fix.is_certified { about_context } else { 1 };
        let blames_context = about_context > 0 && fix.assumptions.len() == about_context;
        Offer { weighed, fix: Ok(fix), blames_context, refused_style }
    });
    offers.map(Ok).collect()
}

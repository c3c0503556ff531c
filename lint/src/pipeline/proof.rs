//! Compiles a rewrite's own text beside the loop's, in every build, and has the two proved equal.

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::probe::{Model, ProbeSetup};
use shiftlint_recurrence::{Excluded, Interval, Proof, prove};
use shiftlint_syntax::find_word;

use super::Run;
use super::compile::{Lowered, Question, models};
use super::weigh::Pending;
use crate::finding::Probe;
use crate::repair::Attempt;

const WIDE_TYPES: [&str; 3] = ["__int128", "__int128_t", "__uint128_t"];

pub struct Proved {
    pub attempt: Attempt,
    pub probe: Probe,
    pub original: Probe,
    pub builds: usize,
    pub pieces: usize,
    /// In some build the loop itself does not compile, so nothing was proved there.
    pub has_broken_build: bool,
    /// Inputs on which the loop has no result in some ordinary build.
    pub excluded: Vec<Excluded>,
}

/// The slot that is split, and the inputs that are left out.
type Detail = (usize, Vec<Interval>);
/// `Ok(None)` for a build in which the loop itself does not compile.
type BuildProof = Result<Option<Proof>, String>;

fn compare(lowered: &[&Lowered], (slot, ignored): &Detail) -> BuildProof {
    let Ok(original) = lowered[0] else { return Ok(None) };
    let fix =
        lowered[1].as_ref().map_err(|complaint| format!("it does not compile: {complaint}"))?;
    prove(original, fix, *slot, ignored).map(Some).map_err(|refutation| refutation.to_string())
}

/// One question for each build, with whether its exclusions count.
fn questions(pending: &Pending, attempt: &Attempt) -> Option<Vec<(Question<Detail>, bool)>> {
    let (site, recurrence) = (&pending.confirmed.located.site, &pending.confirmed.matched[0]);
    // A project's header needs the host's system headers.
    let models = if attempt.header.is_some() { &models(site)[..1] } else { models(site) };
    let mut questions = Vec::new();
    for variant in site.all_variants(recurrence.input_type.width)? {
        let probes = vec![
            site.probe(&variant, &attempt.original),
            site.probe(&variant, &attempt.replacement),
        ];
        // A target without 128-bit integers cannot build such a loop at all.
        let is_wide = !site.body.is_rust()
            && WIDE_TYPES.iter().any(|name| find_word(probes[0].as_bytes(), name).next().is_some());
        for &model in
            models.iter().filter(|it| !is_wide || matches!(it, Model::Lp64 | Model::Llp64))
        {
            // Where Rust would panic, it wraps without checks. The fix excludes those inputs for both.
            let is_unchecked =
                model == Model::NoOverflowChecks && pending.confirmed.matched.len() == 1;
            let ignored = recurrence
                .excluded
                .iter()
                .map(|excluded| excluded.inputs)
                .filter(|_| is_unchecked)
                .collect();
            let unit =
                ProbeSetup { language: site.body.language, model, header: attempt.header.clone() };
            let counts = site.is_ordinary(&variant)
                && !matches!(model, Model::Llp64 | Model::Ilp32 | Model::Int16);
            questions.push((
                Question { unit, probes: probes.clone(), detail: (recurrence.input, ignored) },
                counts,
            ));
        }
    }
    Some(questions)
}

impl Run<'_> {
    /// Tries these attempts of every site that has no proved one yet.
    pub(super) fn prove(&self, pending: &mut [&mut Pending], attempts: Range<usize>) {
        let open = pending.iter().enumerate().filter(|(_, pending)| pending.proved.is_err());
        let tried = open.flat_map(|(index, pending)| {
            (attempts.start..attempts.end.min(pending.attempts.len()))
                .map(move |attempt| (index, attempt))
        });
        let tried = tried.collect_vec();
        let asked: Vec<_> = tried
            .par_iter()
            .map(|&(index, attempt)| questions(pending[index], &pending[index].attempts[attempt]))
            .collect();
        let sizes = asked.iter().map(|own| own.as_ref().map(Vec::len)).collect_vec();
        let (questions, counts): (Vec<_>, Vec<_>) = asked.into_iter().flatten().flatten().unzip();
        let verdicts = self.answer(&questions, compare);
        let mut next = 0;
        for ((index, attempt), size) in tried.into_iter().zip(sizes) {
            let own = next..next + size.unwrap_or(0);
            next = own.end;
            let pending = &mut pending[index];
            let outcome = match size {
                Some(_) => conclude(
                    &pending.attempts[attempt],
                    &questions[own.start],
                    &verdicts[own.clone()],
                    &counts[own],
                ),
                None => {
                    Err("it has too many combinations of definitions to prove a rewrite for each"
                        .to_owned())
                }
            };
            if pending.proved.as_ref().is_err_and(|reason| outcome.is_ok() || reason.is_empty()) {
                pending.proved = outcome;
            }
        }
    }
}

fn conclude(
    attempt: &Attempt,
    first: &Question<Detail>,
    verdicts: &[Option<BuildProof>],
    counts: &[bool],
) -> Result<Proved, String> {
    let [original, probe] = [0, 1]
        .map(|side| Probe { language: first.unit.language, text: first.probes[side].clone() });
    let mut proved = Proved {
        attempt: attempt.clone(),
        probe,
        original,
        builds: 0,
        pieces: 0,
        has_broken_build: false,
        excluded: Vec::new(),
    };
    for (index, (verdict, &counts)) in verdicts.iter().zip(counts).enumerate() {
        let build = if index == 0 { "" } else { " in another build" };
        match verdict {
            Some(Ok(Some(proof))) if index == 0 && proof.pieces == 0 => {
                return Err("no input is known on which the loop has a result".to_owned());
            }
            Some(Ok(Some(proof))) => {
                proved.builds += 1;
                proved.pieces += proof.pieces;
                proved.excluded.extend(proof.excluded.iter().filter(|_| counts));
            }
            Some(Ok(None)) if index > 0 => proved.has_broken_build = true,
            Some(Ok(None)) => return Err("the loop does not compile beside its rewrite".to_owned()),
            Some(Err(cause)) => return Err(format!("the rewrite is not proved{build}: {cause}")),
            None => return Err("the compiler could not be run".to_owned()),
        }
    }
    Ok(proved)
}

//! Compiles a rewrite's own text beside the loop's, in every build, and has the two proved equal.

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::probe::{Model, ProbeSetup};
use shiftlint_recurrence::{Excluded, Interval, Mend};

use super::batch::{Batch, Run, failures};
use super::compile::{Lowered, Question, answer};
use super::languages::family;
use super::matching::Matched;
use super::weigh::Weighed;
use crate::finding::Probe;
use crate::options::Depth;
use crate::reasons::{NoFix, ProofFailure};
use crate::repair::Attempt;

/// Nearly every first attempt holds, so the others wait for a second round.
const ROUNDS: [std::ops::Range<usize>; 2] = [0..1, 1..8];

pub struct Proved<'a> {
    pub weighed: Weighed<'a>,
    /// Of the first attempt that holds, or else why the very first does not.
    pub proof: Result<Proof, NoFix>,
}

pub struct Proof {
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

#[derive(serde::Serialize)]
struct Detail {
    /// The slot whose range is split.
    input: usize,
    ignored: Vec<Interval>,
    /// What makes of the original the count that it was meant to be.
    mend: Option<Mend>,
    /// The inputs that this build excludes are worth telling the user.
    #[serde(skip)]
    is_ordinary: bool,
}

/// `Ok(None)` for a build in which the loop itself does not compile.
type BuildProof = Result<Option<shiftlint_recurrence::Proof>, ProofFailure>;

pub fn prove<'a>(run: Run, weighed: Vec<Weighed<'a>>) -> Batch<Proved<'a>> {
    let mut batch = Vec::new();
    let mut proved = weighed.into_iter().map(|it| unproved(run, it)).collect_vec();
    for round in ROUNDS.iter().filter(|_| run.depth == Depth::Fixes) {
        let open = proved.iter().enumerate().filter(|(_, it)| it.proof.is_err());
        let tried = open.flat_map(|(index, Proved { weighed, .. })| {
            let attempts = weighed.attempts.iter().flatten().take(round.end).skip(round.start);
            attempts.map(move |attempt| (index, &weighed.matched, attempt))
        });
        let tried = tried.collect_vec();
        let asked: Vec<_> = tried.par_iter().map(|it| questions(it.1, it.2)).collect();
        let (answers, errors) = answer(run.tools, &asked, compare);
        batch.extend(failures(errors));
        let proofs = itertools::izip!(tried, asked, answers)
            .map(|((index, _, attempt), asked, own)| (index, conclude(attempt, &asked, own)));
        for (index, proof) in proofs.collect_vec() {
            let best = &mut proved[index].proof;
            if round.start == 0 || (best.is_err() && proof.is_ok()) {
                *best = proof;
            }
        }
    }
    batch.extend(proved.into_iter().map(Ok));
    batch
}

fn unproved<'a>(run: Run, weighed: Weighed<'a>) -> Proved<'a> {
    let reason = weighed.attempts.as_ref().err().filter(|_| run.depth == Depth::Fixes);
    Proved { proof: Err(reason.cloned().unwrap_or(NoFix::NotProvedYet)), weighed }
}

/// One for each build, the main one first. None at all if there are too many.
fn questions(matched: &Matched, attempt: &Attempt) -> Vec<Question<Detail>> {
    let (site, recurrence) = (&matched.resolved.site, &matched.recurrences[0]);
    let language = site.body.language;
    let mut questions = Vec::new();
    for variant in site.all_variants(recurrence.input_type.width).into_iter().flatten() {
        let probes = [&attempt.original, &attempt.replacement].map(|it| site.probe(&variant, it));
        let models = family(language).models(site, &probes[0]);
        for &model in models {
            // Where Rust would panic, it wraps without checks. The fix excludes those inputs for both.
            let wraps = model == Model::NoOverflowChecks && matched.recurrences.len() == 1;
            let ignored =
                recurrence.excluded.iter().filter(|_| wraps).map(|it| it.inputs).collect();
            let is_ordinary = site.is_ordinary(&variant)
                && !matches!(model, Model::Llp64 | Model::Ilp32 | Model::Int16);
            questions.push(Question {
                setup: ProbeSetup { language, model },
                probes: probes.to_vec(),
                detail: Detail {
                    input: recurrence.input,
                    ignored,
                    mend: recurrence.flaw.as_ref().map(|it| it.mend.clone()),
                    is_ordinary,
                },
            });
        }
    }
    questions
}

fn compare(lowered: &[&Lowered], detail: &Detail) -> BuildProof {
    let Ok(original) = lowered[0] else { return Ok(None) };
    let rewrite = lowered[1].as_ref().map_err(|it| ProofFailure::DoesNotCompile(it.clone()))?;
    let mended = detail.mend.as_ref().map(|mend| mend.apply(original, detail.input));
    let proof = shiftlint_recurrence::prove(
        mended.as_ref().unwrap_or(original),
        rewrite,
        detail.input,
        &detail.ignored,
    );
    proof.map(Some).map_err(ProofFailure::Refuted)
}

fn conclude(
    attempt: &Attempt,
    questions: &[Question<Detail>],
    answers: Vec<Option<BuildProof>>,
) -> Result<Proof, NoFix> {
    let main = questions.first().ok_or(NoFix::TooManyVariants)?;
    let mut builds = Vec::new();
    for (index, (question, answer)) in questions.iter().zip(answers).enumerate() {
        match (index, answer.ok_or(NoFix::CompilerFailed)?) {
            (0, Ok(Some(proof))) if proof.pieces == 0 => return Err(NoFix::NoInput),
            (0, Ok(None)) => return Err(NoFix::LoopDoesNotCompile),
            (0, Err(failure)) => return Err(NoFix::NotProved(failure)),
            (_, Err(failure)) => return Err(NoFix::NotProvedInOtherBuild(failure)),
            (_, Ok(proof)) => builds.extend(proof.map(|proof| (proof, &question.detail))),
        }
    }
    let ordinary = builds.iter().filter(|(_, detail)| detail.is_ordinary);
    Ok(Proof {
        attempt: attempt.clone(),
        probe: main.probe(1),
        original: main.probe(0),
        builds: builds.len(),
        pieces: builds.iter().map(|(proof, _)| proof.pieces).sum(),
        has_broken_build: builds.len() < questions.len(),
        excluded: ordinary.flat_map(|(proof, _)| &proof.excluded).copied().collect(),
    })
}

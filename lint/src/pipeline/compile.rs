//! Answers questions for a compiler: from the cache, or else with as few compiler runs as can be.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use rayon::iter::Either;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shiftlint_lowering::probe::ProbeSetup;
use shiftlint_recurrence::ir::Function;
use shiftlint_syntax::Language;

use crate::cache::Key;
use crate::error::Error;
use crate::finding::Probe;
use crate::tools::Tools;

/// Enough that starting the compiler is a small part, and few enough to use all cores.
const PROBES_PER_RUN: usize = 300;
/// More than two, since each round of splitting may wait for a time-out.
const PARTS: usize = 8;

#[derive(Serialize)]
pub struct Question<D> {
    pub setup: ProbeSetup,
    pub probes: Vec<String>,
    /// All that the answer depends on besides the probes.
    pub detail: D,
}

impl<D> Question<D> {
    pub fn probe(&self, index: usize) -> Probe {
        Probe { language: self.setup.language, text: self.probes[index].clone() }
    }
}

/// A probe's IR, or the compiler's complaint.
pub type Lowered = Result<Function, String>;

pub trait Answer: Serialize + DeserializeOwned + Clone + Send + Sync {}
impl<A: Serialize + DeserializeOwned + Clone + Send + Sync> Answer for A {}

/// What `analyse` makes of each question's IR, in the same groups. `None` where a tool failed.
pub fn answer<D: Serialize + Sync, A: Answer>(
    tools: &Tools,
    groups: &[Vec<Question<D>>],
    analyse: impl Fn(&[&Lowered], &D) -> A + Sync,
) -> (Vec<Vec<Option<A>>>, Vec<Error>) {
    let (answers, errors) = remembered(
        tools,
        &groups.iter().flatten().collect_vec(),
        |it| (it.setup.language, &it.setup, PROBES_PER_RUN / it.probes.len()),
        |run| {
            tools.worker.warm_up();
            let probes = run.iter().flat_map(|it| &it.probes).map(String::as_str);
            let probes = probes.unique().collect_vec();
            let lowered = run[0].setup.lower(&tools.compilers, &tools.worker, &probes)?;
            let lowered: HashMap<&str, Lowered> = probes.into_iter().zip(lowered).collect();
            let answer = |it: &&Question<D>| {
                analyse(&it.probes.iter().map(|probe| &lowered[&**probe]).collect_vec(), &it.detail)
            };
            Ok(run.par_iter().map(answer).collect())
        },
    );
    let mut answers = answers.into_iter();
    (groups.iter().map(|group| answers.by_ref().take(group.len()).collect()).collect(), errors)
}

/// Calls `run` on the questions that the cache cannot answer. `kind` gives a question's language,
/// what it must have in common with the others of its run, and how many fit in a run.
pub fn remembered<Q: Serialize + Copy + Send + Sync, G: Hash + Eq, A: Answer>(
    tools: &Tools,
    questions: &[Q],
    kind: impl Fn(Q) -> (Language, G, usize) + Sync,
    run: impl Fn(&[Q]) -> Result<Vec<A>, Error> + Sync,
) -> (Vec<Option<A>>, Vec<Error>) {
    let languages = questions.iter().map(|&question| kind(question).0).unique();
    let (identities, mut errors): (HashMap<_, _>, Vec<Error>) =
        languages.map(|it| Ok((it, tools.compilers.identity(it)?))).partition_result();
    let key = |&question: &Q| {
        let identity = identities.get(&kind(question).0)?;
        Some(Key::of(&(std::any::type_name::<A>(), identity, question)))
    };
    let keys: Vec<Option<Key>> = questions.par_iter().map(key).collect();
    let keyed = keys.iter().zip(questions).filter_map(|(&key, &question)| Some((key?, question)));
    let distinct = keyed.unique_by(|keyed| keyed.0).collect_vec();
    let (mut answers, unknown): (HashMap<Key, A>, Vec<_>) =
        distinct.into_par_iter().partition_map(|(key, question)| match tools.cache.get(key) {
            Some(answer) => Either::Left((key, answer)),
            None => Either::Right((key, question)),
        });
    let groups = unknown.into_iter().into_group_map_by(|&(_, question)| kind(question));
    let runs = groups.iter().flat_map(|((.., size), group)| group.chunks(*size)).collect_vec();
    let ask = |keyed: &[(Key, Q)]| {
        let (keys, questions): (Vec<_>, Vec<_>) = keyed.iter().copied().unzip();
        let answers = keys.into_iter().zip(run(&questions)?);
        Ok(answers.inspect(|(key, answer)| tools.cache.put(*key, answer)).collect_vec())
    };
    let results =
        runs.into_par_iter().with_max_len(1).flat_map_iter(|run| narrowed(run, ask(run), &ask));
    for result in results.collect::<Vec<_>>() {
        answers.extend(result.map_err(|error| errors.push(error)).unwrap_or_default());
    }
    (keys.into_iter().map(|key| answers.get(&key?).cloned()).collect(), errors)
}

/// Asks again in parts if the `result` for all is a failure, so that one question that crashes a tool
/// costs only itself. If every part fails too, the tool is at fault.
fn narrowed<Q: Sync, A: Send>(
    questions: &[Q],
    result: Result<A, Error>,
    ask: &(impl Fn(&[Q]) -> Result<A, Error> + Sync),
) -> Vec<Result<A, Error>> {
    if result.is_ok() || questions.len() == 1 {
        return vec![result];
    }
    let parts = questions.par_chunks(questions.len().div_ceil(PARTS));
    let results: Vec<_> = parts.map(|part| (part, ask(part))).collect();
    if results.iter().all(|it| it.1.is_err()) {
        return vec![result];
    }
    results.into_iter().flat_map(|(part, result)| narrowed(part, result, ask)).collect()
}

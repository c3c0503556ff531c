//! Answers questions about probes: from the cache, or else with as few compiler runs as can be.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use shiftlint_lowering::probe::{Model, ProbeSetup};
use shiftlint_recurrence::ir::Function;
use shiftlint_site::{Site, Variation};
use shiftlint_syntax::Language;

use super::Run;
use crate::cache::Key;

/// Enough that starting the compiler is a small part, and few enough to use all cores.
const PROBES_PER_RUN: usize = 300;

/// `detail` is all that the answer depends on besides the probes.
#[derive(Serialize)]
pub struct Question<D> {
    pub unit: ProbeSetup,
    pub probes: Vec<String>,
    pub detail: D,
}

/// A probe's IR, or the compiler's complaint.
pub type Lowered = Result<Function, String>;

impl Run<'_> {
    /// `None` where a tool failed; that failure is on record.
    pub(super) fn answer<
        D: Serialize + Sync,
        A: Serialize + DeserializeOwned + Send + Sync + Clone,
    >(
        &self,
        questions: &[Question<D>],
        analyse: impl Fn(&[&Lowered], &D) -> A + Sync,
    ) -> Vec<Option<A>> {
        let tools = self.tools;
        let languages = questions.iter().map(|question| question.unit.language).unique();
        let identities: HashMap<_, _> = languages
            .filter_map(|language| {
                Some((
                    language,
                    tools.compilers.identity(language).map_err(|error| self.fail(error)).ok()?,
                ))
            })
            .collect();
        let key_of = |question: &Question<D>| {
            Some(Key::of(&(
                std::any::type_name::<A>(),
                identities.get(&question.unit.language)?,
                question,
            )))
        };
        let keys: Vec<Option<Key>> = questions.par_iter().map(key_of).collect();
        let distinct = keys
            .iter()
            .zip(questions)
            .filter_map(|(key, question)| Some(((*key)?, question)))
            .unique_by(|keyed| keyed.0)
            .collect_vec();
        let (mut answers, unknown): (HashMap<Key, A>, Vec<_>) =
            distinct.into_par_iter().partition_map(|(key, question)| match tools.cache.get(key) {
                Some(answer) => rayon::iter::Either::Left((key, answer)),
                None => rayon::iter::Either::Right((key, question)),
            });
        if !unknown.is_empty() {
            tools.worker.warm_up();
        }
        let by_unit = unknown.into_iter().into_group_map_by(|(_, question)| &question.unit);
        let runs = by_unit
            .values()
            .flat_map(|group| group.chunks(PROBES_PER_RUN / group[0].1.probes.len()))
            .collect_vec();
        let answer_run = |run: &[(Key, &Question<D>)]| {
            let probes = run
                .iter()
                .flat_map(|(_, question)| &question.probes)
                .map(String::as_str)
                .unique()
                .collect_vec();
            let lowered = run[0]
                .1
                .unit
                .lower(&tools.compilers, &tools.worker, &probes)
                .map_err(|error| self.fail(error))
                .ok()?;
            let lowered: HashMap<&str, Lowered> = probes.into_iter().zip(lowered).collect();
            let answer = |(key, question): &(Key, &Question<D>)| {
                let answer = analyse(
                    &question.probes.iter().map(|probe| &lowered[probe.as_str()]).collect_vec(),
                    &question.detail,
                );
                tools.cache.put(*key, &answer);
                (*key, answer)
            };
            Some(run.par_iter().map(answer).collect::<Vec<_>>())
        };
        answers.par_extend(runs.into_par_iter().with_max_len(1).filter_map(answer_run).flatten());
        keys.into_iter().map(|key| answers.get(&key?).cloned()).collect()
    }
}

/// The first is the one that findings are made in.
pub fn models(site: &Site) -> &'static [Model] {
    match site.body.language {
        Language::Rust => &[Model::OverflowChecks, Model::NoOverflowChecks],
        _ if site.has(Variation::OpenType) => &[Model::Lp64],
        _ => &[Model::Lp64, Model::Llp64, Model::Ilp32, Model::Int16],
    }
}

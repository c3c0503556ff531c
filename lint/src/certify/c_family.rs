//! Tries changes to a C or C++ file in the translation units that hold it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use shiftlint_lowering::clang::Job;
use shiftlint_project::{Build, TranslationUnit};
use shiftlint_syntax::{Language, Source, Text, find_word};

use super::certification::{Certification, Refusal, Trial, Uncompiled};
use super::diagnostics::STRICT;
use super::versions::MarkedText;
use super::{verdicts, versions};
use crate::change::{Change, edits_of};
use crate::clang_job::job_for;
use crate::error::Error;
use crate::tools::Tools;

/// How many of the files that include a header are looked at.
const MAX_INCLUDERS: usize = 16;
/// How many of those are compiled for the instances of a template. It gets each built-in type anyway.
const MAX_INSTANTIATORS: usize = 2;

struct ClangTrial<'a> {
    tools: &'a Tools,
    driver: &'a Path,
    source: &'a Source,
    changes: &'a [&'a Change],
    trial: Trial,
    read: BTreeSet<PathBuf>,
    /// A crash or a time-out may not come again, so it is not remembered.
    has_failed: bool,
}

fn is_compiled(verdict: &Certification) -> bool {
    !matches!(verdict, Certification::NotCompiled(_))
}

impl Tools {
    pub(super) fn try_with_clang(
        &self,
        source: &Source,
        build: &Build,
        changes: &[&Change],
    ) -> Result<Trial, Error> {
        let driver = self.compilers.clang_driver()?;
        let question = ("certificate", driver.as_os_str(), changes);
        let slot = self.slot(source, build, &question);
        if let Some(trial) = slot.get() {
            return Ok(trial);
        }
        let (trial, read, has_failed) = Default::default();
        let mut session =
            ClangTrial { tools: self, driver: &driver, source, changes, trial, read, has_failed };
        let fixed = Source::new(
            source.path.clone(),
            shiftlint_syntax::apply(&source.text, edits_of(changes)),
        );
        self.projects.for_each_language(source, &fixed, build, |units| session.try_language(units));
        if !session.has_failed {
            slot.put(&session.trial, session.read);
        }
        Ok(session.trial)
    }
}

impl ClangTrial<'_> {
    fn try_language(&mut self, units: &mut dyn Iterator<Item = TranslationUnit>) {
        let alone = self.try_unit(&units.next().expect("a source can be read alone"));
        let adds_include = self.changes.iter().any(|change| change.adds_include);
        let stands_alone = alone.iter().all(is_compiled);
        let is_needed = !stands_alone || adds_include || self.templates().next().is_some();
        let mut verdicts = alone.clone();
        // Where a fragment has no IR in one of its includers, the others cannot speak for that one.
        let mut gaps = vec![None; alone.len()];
        let mut instantiators = 0;
        for (index, unit) in units.take(if is_needed { MAX_INCLUDERS } else { 0 }).enumerate() {
            let is_open = |site: usize| !is_compiled(&alone[site]) && gaps[site].is_none();
            let instantiates = instantiators < MAX_INSTANTIATORS && self.may_instantiate(&unit);
            instantiators += usize::from(instantiates);
            if !(instantiates || (adds_include && index == 0) || (0..alone.len()).any(is_open)) {
                continue;
            }
            for (site, verdict) in self.try_unit(&unit).into_iter().enumerate() {
                if !is_compiled(&verdict) && !is_compiled(&alone[site]) {
                    gaps[site] = Some(verdict.clone());
                }
                verdicts[site].merge(verdict);
            }
        }
        if !stands_alone && units.next().is_some() {
            let unseen = Certification::from(Uncompiled::TooManyIncluders);
            let open = gaps.iter_mut().zip(&alone).filter(|(_, alone)| !is_compiled(alone));
            open.for_each(|(gap, _)| _ = gap.get_or_insert(unseen.clone()));
        }
        for (verdict, gap) in verdicts.iter_mut().zip(gaps) {
            if let (Certification::Certified(_), Some(gap)) = (&verdict, gap) {
                *verdict = gap;
            }
        }
        if self.trial.verdicts.is_empty() {
            self.trial.verdicts = verdicts;
        } else {
            self.trial.verdicts.iter_mut().zip(verdicts).for_each(|(all, own)| all.merge(own));
        }
    }

    fn templates(&self) -> impl Iterator<Item = &String> {
        self.changes.iter().filter_map(|change| change.template.as_ref())
    }

    fn may_instantiate(&self, unit: &TranslationUnit) -> bool {
        let main = unit.includer.as_ref().and_then(|path| self.tools.projects.read(path));
        main.is_some_and(|main| {
            self.templates().any(|it| find_word(&main.text, it).next().is_some())
        })
    }

    /// A loop that this build leaves out is compiled with the `#if`s around it decided for it.
    fn try_unit(&mut self, unit: &TranslationUnit) -> Vec<Certification> {
        let mut verdicts = self.try_standards(unit, &self.source.text);
        if verdicts.iter().all(is_compiled) {
            return verdicts;
        }
        let (text, mut tried) = (Text::new(&self.source.text, Language::C), Vec::new());
        for (site, change) in self.changes.iter().enumerate() {
            let innermost = text.branches_around(change.region.start).next().map(|it| it.directive);
            if is_compiled(&verdicts[site]) || innermost.is_none() || tried.contains(&innermost) {
                continue;
            }
            tried.push(innermost);
            let forced =
                versions::with_branches_taken(&self.source.text, &text, change.region.start);
            let found = self.try_standards(unit, &forced);
            let open = verdicts.iter_mut().zip(found).filter(|(known, _)| !is_compiled(known));
            open.for_each(|(known, verdict)| known.merge(verdict));
        }
        verdicts
    }

    /// Each loop is judged at the lowest standard at which its function compiles.
    fn try_standards(&mut self, unit: &TranslationUnit, text: &[u8]) -> Vec<Certification> {
        let versions = versions::both(text, self.changes);
        let mut best: Vec<(Certification, bool)> = Vec::new();
        for standard in &unit.standards {
            // With assertions on, what only they read is seen to be read.
            let flags = STRICT.split(' ').chain(["-UNDEBUG"]).map(str::to_owned);
            let flags = flags.chain(standard.clone()).collect_vec();
            let [before, after] = versions.each_ref().map(|it| self.job(unit, it, &flags));
            let mut comparison = match self.tools.worker.compare(before, after) {
                Ok(comparison) => comparison,
                Err(error) => return self.fail(&error.to_string()),
            };
            self.read.extend(
                comparison.before.headers().chain(comparison.after.headers()).map(Path::to_owned),
            );
            let sites = versions.each_ref().map(|version| &version.sites[..]);
            let mut found = verdicts::of_comparison(&comparison, sites);
            for verdict in &mut found {
                if let Certification::Certified(certificate) = verdict {
                    certificate.readings.push(self.trial.readings.len());
                }
            }
            let is_sound = sites[0].iter().map(|site| {
                comparison.before.function_at(site.start).is_some_and(|it| it.fault.is_none())
            });
            for (site, judged) in found.into_iter().zip(is_sound).enumerate() {
                match best.get_mut(site) {
                    None => best.push(judged),
                    Some(known) if !known.1 && judged.1 => *known = judged,
                    Some(_) => {}
                }
            }
            let is_done =
                best.iter().all(|it| it.1) || !comparison.before.may_need_newer_standard();
            comparison.before.diagnostics.clear();
            self.trial.readings.push(comparison.before);
            if is_done {
                break;
            }
        }
        best.into_iter().map(|judged| judged.0).collect()
    }

    fn job(&self, unit: &TranslationUnit, version: &MarkedText, flags: &[String]) -> Job {
        let (sites, line_marks) = (version.sites.clone(), version.line_marks.clone());
        let helpers = self.changes.iter().flat_map(|it| it.body_words.clone());
        let body_words = self.templates().cloned().chain(helpers).unique().collect();
        Job {
            sites,
            line_marks,
            body_words,
            ..job_for(unit, self.driver, version.text.clone(), flags)
        }
    }

    /// One function may crash the compiler, but fewer changes would be no quicker.
    fn fail(&mut self, cause: &str) -> Vec<Certification> {
        self.has_failed = true;
        let (refusal, all) = (Refusal::ToolFailed(cause.to_owned()), 0..self.changes.len());
        let refused = |site| {
            let suspects =
                if cause.contains("timed out") { vec![site] } else { all.clone().collect() };
            Certification::Refused { refusal: refusal.clone(), suspects }
        };
        all.clone().map(refused).collect()
    }
}

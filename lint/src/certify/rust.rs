//! Tries changes to a Rust file in copies of its crate: one for each build that its `cfg`s allow.

mod clippy;
mod twins;

use std::ops::Range;

use itertools::Itertools;
use rayon::prelude::*;
use shiftlint_lowering::comparison::{Comparison, IrComparison};
use shiftlint_lowering::report::{Diagnostic, ReadFile, Report, SourceFunction};
use shiftlint_lowering::rustc::{self, Input};
use shiftlint_project::{
    Breadth, BuildSettings, CopyOptions, Crate, CrateTree, ItemId, PrintedCopy, Selection,
};
use shiftlint_syntax::{Edit, Language, Source, find_word};

use super::certification::{Certification, Refusal, Trial, Uncompiled};
use super::verdicts;
use crate::cache::Key;
use crate::change::{Change, edits_of};
use crate::error::Error;
use crate::tools::Tools;

/// Each option doubles the builds.
const MAX_OPTIONS: usize = 3;
/// Unused functions are compiled too, and debug information has their lines and types.
const ALWAYS: &str = "--cap-lints=warn -Clink-dead-code -Cdebuginfo=2";
/// A debug build and a release build. The standard library's own checks stay out of the first.
const PROFILES: [&str; 2] =
    ["-Coverflow-checks=on --cfg=debug_assertions", "-Coverflow-checks=off"];
/// A name is defined twice, so no real build sets these options together.
const DUPLICATE_ERRORS: [&str; 6] = ["E0428", "E0252", "E0255", "E0201", "E0592", "E0119"];
/// A copy cannot choose what these mean, as it does for a `cfg`.
const VARYING_WORDS: [&str; 7] =
    ["c_char", "c_int", "c_uint", "c_long", "c_ulong", "cfg_select", "cfg_attr"];

/// What another crate that shares the file asks of it, and the rewrite was not written for.
#[derive(Debug, thiserror::Error)]
enum Clash {
    #[error("a crate for an older Rust shares its file")]
    OlderRust,
    #[error("another crate has its file under an `#[expect]`")]
    Expectation,
}

struct RustcTrial<'a> {
    tools: &'a Tools,
    source: &'a Source,
    tree: CrateTree,
    edition: u16,
    /// Those that the crate raises.
    lints: &'a [String],
    clippy: rustc::clippy::Setup,
    changes: &'a [&'a Change],
}

/// The changes of one function, by their indices.
type Group = (ItemId, Vec<usize>);

/// What came of one copy in all its builds.
enum CopyResult {
    /// One verdict for each change of the groups.
    Judged(Vec<Certification>),
    /// With a verdict for each group that an error lies in, by the group's position.
    Failed { culprits: Vec<(usize, Certification)>, otherwise: Certification },
}

impl Tools {
    pub(super) fn try_with_rustc(
        &self,
        source: &Source,
        package: &Crate,
        changes: &[&Change],
    ) -> Result<Trial, Error> {
        // An older rustc still reads most code of a newer edition.
        let newest = if self.compilers.rustc_version()?.minor < 85 { 2021 } else { u16::MAX };
        let lints = &self.projects.raised_lints(source).into_iter().collect_vec();
        let for_all =
            |verdict| Trial { verdicts: vec![verdict; changes.len()], readings: Vec::new() };
        let Some(trees) = CrateTree::all_of(&self.projects, source) else {
            return Ok(for_all(Uncompiled::Included.into()));
        };
        if let Some(clash) = trees.iter().find_map(|it| self.clash_with(it, source, package)) {
            let refusal = Refusal::ToolFailed(clash.to_string());
            return Ok(for_all(Certification::Refused { refusal, suspects: Vec::new() }));
        }
        let mut verdicts: Vec<Certification> = Vec::new();
        for tree in trees {
            let edition = tree.edition.min(newest);
            let owner = self.projects.rust_crate(&tree.root, &BuildSettings::default()).ok();
            let clippy = rustc::clippy::Setup {
                settings: self.projects.clippy_settings(&tree.root.path).unwrap_or_default(),
                rust_version: owner.and_then(|it| it.clippy_version),
            };
            let trial = RustcTrial { tools: self, source, tree, edition, lints, clippy, changes };
            let found = trial.try_all()?;
            if verdicts.is_empty() {
                verdicts = found;
                continue;
            }
            // One crate cannot speak for another in which the function does not compile.
            for (all, own) in verdicts.iter_mut().zip(found) {
                match (&*all, &own) {
                    (Certification::Certified(_), Certification::NotCompiled(_)) => *all = own,
                    (Certification::NotCompiled(_), Certification::Certified(_)) => {}
                    _ => all.merge(own),
                }
            }
        }
        Ok(Trial { verdicts, readings: Vec::new() })
    }

    fn clash_with(&self, owner: &CrateTree, source: &Source, package: &Crate) -> Option<Clash> {
        let (projects, root) = (&self.projects, &owner.root);
        let own_files = projects.crate_sources(source);
        if own_files.iter().chain([source]).any(|it| it.path == root.path) {
            return None;
        }
        let other = projects.rust_crate(root, &BuildSettings::default()).ok();
        let version = other.and_then(|it| it.rust_version);
        let is_older = version.is_some_and(|it| package.rust_version.is_none_or(|own| it < own));
        (is_older.then_some(Clash::OlderRust))
            .or(owner.expects_lints().then_some(Clash::Expectation))
    }
}

impl RustcTrial<'_> {
    fn try_all(&self) -> Result<Vec<Certification>, Error> {
        let functions = self.changes.iter().map(|it| self.tree.function_at(it.region.start));
        let by_function =
            functions.enumerate().filter_map(|(index, it)| Some((it?, index))).into_group_map();
        let groups = by_function.into_iter().sorted_by_key(|group| group.1[0]).collect_vec();
        let mut verdicts = vec![Uncompiled::NoFunction.into(); self.changes.len()];
        self.try_groups(&groups, &mut verdicts)?;
        for (function, own) in groups {
            let edits = edits_of(&own.iter().map(|&index| self.changes[index]).collect_vec());
            if twins::makes_equal_branches(&self.source.text, self.tree.span_of(function), &edits) {
                verdicts::refuse(&mut verdicts, own, Refusal::Diagnostic(twins::WARNING.into()));
            }
        }
        Ok(verdicts)
    }

    /// One function that does not compile must not keep the others from it.
    fn try_groups(&self, groups: &[Group], verdicts: &mut [Certification]) -> Result<(), Error> {
        if groups.is_empty() {
            return Ok(());
        }
        let mut outcome = self.try_copy(groups, Breadth::Narrow)?;
        if matches!(outcome, CopyResult::Failed { otherwise: Certification::NotCompiled(_), .. })
            && let judged @ CopyResult::Judged(_) = self.try_copy(groups, Breadth::Wide)?
        {
            outcome = judged;
        }
        if let CopyResult::Judged(found) = &mut outcome
            && found.iter().any(|verdict| matches!(verdict, Certification::NotCompiled(_)))
            && let CopyResult::Judged(instantiated) = self.try_copy(groups, Breadth::WithCallers)?
        {
            *found = instantiated;
        }
        let indices = groups.iter().flat_map(|group| &group.1).copied().collect_vec();
        let (mut culprits, otherwise) = match outcome {
            CopyResult::Failed { culprits, otherwise } => (culprits, otherwise),
            CopyResult::Judged(found) => {
                for (&index, mut verdict) in indices.iter().zip(found) {
                    if let Certification::Refused { suspects, .. } = &mut verdict {
                        suspects.iter_mut().for_each(|suspect| *suspect = indices[*suspect]);
                    }
                    verdicts[index] = verdict;
                }
                return Ok(());
            }
        };
        if groups.len() == 1 && culprits.is_empty() {
            culprits.push((0, otherwise));
        }
        if culprits.is_empty() {
            let (first, second) = groups.split_at(groups.len() / 2);
            return [first, second].iter().try_for_each(|half| self.try_groups(half, verdicts));
        }
        let is_culprit = |position: usize| culprits.iter().any(|culprit| culprit.0 == position);
        let rest = groups.iter().enumerate().filter(|it| !is_culprit(it.0)).map(|it| it.1.clone());
        self.try_groups(&rest.collect_vec(), verdicts)?;
        for (position, mut verdict) in culprits {
            let (group, own) = (&groups[position..=position], &groups[position].1);
            // With fewer neighbours, the wider copy may compile.
            if groups.len() > 1 && matches!(verdict, Certification::NotCompiled(_)) {
                self.try_groups(group, verdicts)?;
                continue;
            }
            if let Certification::Refused { suspects, .. } = &mut verdict {
                suspects.clone_from(own);
            }
            own.iter().for_each(|&index| verdicts[index] = verdict.clone());
        }
        Ok(())
    }

    fn try_copy(&self, groups: &[Group], breadth: Breadth) -> Result<CopyResult, Error> {
        let targets = groups.iter().map(|group| group.0).collect_vec();
        let changes = groups.iter().flat_map(|it| &it.1).map(|&it| self.changes[it]).collect_vec();
        let edits = edits_of(&changes);
        let selection = Selection::new(&self.tree, &targets, &edits, breadth);
        let version = CopyOptions {
            edits: &edits,
            applies_edits: false,
            keeps_layout: false,
            options: &[],
            lints: self.lints,
        };
        let plain = selection.print(&version);
        let not_compiled = |reason: Uncompiled| {
            Ok(CopyResult::Failed { culprits: Vec::new(), otherwise: reason.into() })
        };
        if plain.options.len() > MAX_OPTIONS {
            return not_compiled(Uncompiled::TooManyOptions);
        }
        if let Some(name) =
            VARYING_WORDS.iter().find(|it| find_word(&plain.text, it).next().is_some())
        {
            return not_compiled(Uncompiled::VaryingWord(name.to_string()));
        }
        let lines_of = |edit: &Edit| {
            plain.edit_lines.iter().find(|it| it.0 == edit.span).map(|it| it.1.clone())
        };
        let sites: Option<Vec<_>> =
            changes.iter().map(|it| lines_of(&it.edits[it.rewrite])).collect();
        let Some(sites) = sites.filter(|_| plain.edit_lines.len() == edits.len()) else {
            return not_compiled(Uncompiled::EditOutside);
        };
        let builds = plain.options.iter().powerset().cartesian_product(PROFILES).collect_vec();
        let compare = |(options, profile): &(Vec<&String>, &str)| {
            let print =
                |applies_edits| selection.print(&CopyOptions { applies_edits, options, ..version });
            self.compare([false, true].map(print), profile, &sites)
        };
        let comparisons: Vec<Comparison> =
            builds.par_iter().map(compare).collect::<Result<_, _>>()?;
        let mut outcome = judge(&comparisons, &sites);
        if let CopyResult::Judged(verdicts) = &mut outcome {
            let differs = groups
                .iter()
                .flat_map(|it| it.1.iter().map(|_| self.tree.differs_by_instance(it.0)));
            for (verdict, _) in verdicts.iter_mut().zip(differs).filter(|it| it.1) {
                if matches!(verdict, Certification::Certified(_)) {
                    *verdict = Uncompiled::OtherInstances.into();
                }
            }
            let lint = |options: Vec<&String>| {
                let version = CopyOptions { keeps_layout: true, options: &options, ..version };
                let print =
                    |applies_edits| selection.print(&CopyOptions { applies_edits, ..version });
                let flags = self.flags(PROFILES[0]);
                clippy::complaints(self.tools, &self.clippy, &flags, &[false, true].map(print))
            };
            let settings = plain.options.iter().powerset().collect_vec();
            let complaints: Vec<_> =
                settings.into_par_iter().map(lint).collect::<Result<_, _>>()?;
            let positions =
                groups.iter().enumerate().flat_map(|(at, it)| it.1.iter().map(move |_| at));
            for (verdict, position) in verdicts.iter_mut().zip(positions) {
                if let Certification::Certified(certificate) = verdict {
                    certificate.complaint = complaints.iter().find_map(|it| it[position].clone());
                }
            }
        }
        Ok(outcome)
    }

    fn flags(&self, profile: &str) -> Vec<String> {
        let kind = if self.tree.is_binary { "bin" } else { "lib" };
        let flags = format!("{ALWAYS} {profile} --edition={} --crate-type={kind}", self.edition);
        flags.split(' ').map(String::from).collect()
    }

    fn compare(
        &self,
        versions: [PrintedCopy; 2],
        profile: &str,
        sites: &[Range<usize>],
    ) -> Result<Comparison, Error> {
        let Tools { compilers, worker, cache, .. } = self.tools;
        let flags = self.flags(profile);
        let texts = versions.each_ref().map(|version| String::from_utf8_lossy(&version.text));
        let key = Key::of(&("crate", compilers.identity(Language::Rust)?, &flags, &texts, sites));
        if let Some(known) = cache.get(key) {
            return Ok(known);
        }
        let before = rustc::lower(compilers, &flags, &texts[0], Input::Crate)?;
        let after = match before.ir {
            Some(_) => rustc::lower(compilers, &flags, &texts[1], Input::Crate)?,
            None => before.clone(),
        };
        let IrComparison { variables: [old, new], verdicts } = match (&before.ir, &after.ir) {
            (Some(before), Some(after)) => worker.compare_ir([before, after], sites)?,
            _ => IrComparison::default(),
        };
        let report = |diagnostics: Vec<Diagnostic>, variables: Vec<(usize, String, String)>| {
            let function = |lines: &Range<usize>| {
                // A variable in a site has no like in the other version.
                let is_own = |line: usize| {
                    lines.contains(&line) && !sites.iter().any(|it| it.contains(&line))
                };
                let own = variables.iter().filter(|variable| is_own(variable.0));
                let types =
                    own.map(|(line, name, ty)| (line.to_string(), name.clone(), ty.clone()));
                SourceFunction {
                    span: lines.clone(),
                    types: types.collect(),
                    ..SourceFunction::default()
                }
            };
            let functions = versions[0].function_lines.iter().map(function).collect();
            Report { diagnostics, functions, files: vec![ReadFile::default()], ..Report::default() }
        };
        let (before, after) = (report(before.diagnostics, old), report(after.diagnostics, new));
        let comparison = Comparison { before, after, verdicts };
        cache.put(key, &comparison);
        Ok(comparison)
    }
}

/// `sites` are lines, and the same in both versions.
fn judge(comparisons: &[Comparison], sites: &[Range<usize>]) -> CopyResult {
    let is_real = |it: &&Comparison| {
        !it.before.errors().any(|error| DUPLICATE_ERRORS.contains(&&*error.option))
    };
    let mut real = comparisons.iter().filter(is_real).collect_vec();
    if real.is_empty() {
        real = comparisons.iter().collect();
    }
    let failure = |report: &Report, verdict: &dyn Fn(&str) -> Certification| {
        let located = report.errors().filter_map(|error| {
            let position = report.functions.iter().position(|it| it.span.contains(&error.line))?;
            Some((position, verdict(&error.message)))
        });
        let otherwise = verdict(&report.errors().next()?.message);
        Some(CopyResult::Failed { culprits: located.unique_by(|it| it.0).collect(), otherwise })
    };
    let refused = |message: &str| Certification::Refused {
        refusal: Refusal::Diagnostic(format!("error: {message}")),
        suspects: Vec::new(),
    };
    let not_compiled = |message: &str| Uncompiled::CompilerError(message.to_owned()).into();
    let broken = real.iter().find_map(|it| failure(&it.before, &not_compiled));
    if let Some(outcome) =
        broken.or_else(|| real.iter().find_map(|it| failure(&it.after, &refused)))
    {
        return outcome;
    }
    let mut all = real.iter().map(|it| verdicts::of_comparison(it, [sites, sites]));
    let mut verdicts = all.next().expect("there is a build");
    for others in all {
        verdicts.iter_mut().zip(others).for_each(|(all, own)| all.merge(own));
    }
    CopyResult::Judged(verdicts)
}

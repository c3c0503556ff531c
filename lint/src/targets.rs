//! The targets of a file, as far as LLVM knows what the project names.

use itertools::Itertools;
use shiftlint_lowering::{Cost, Error, Target, Verdict};
use shiftlint_project::{Build, Machine, Origin, flags};

use crate::cache::Key;
use crate::tools::Tools;

#[derive(Clone, Debug)]
pub struct FileTarget {
    /// What the project or the user names.
    pub named: Target,
    /// As much of that as LLVM knows. `None` if it has no back end for it.
    pub known: Option<Target>,
    pub origin: Origin,
    /// Only a build that somebody must ask for has it.
    pub is_optional: bool,
}

impl FileTarget {
    /// What the user has typed is taken whole, so a slip in it is an error.
    pub(crate) fn typed(target: &Target) -> Self {
        Self {
            named: target.clone(),
            known: Some(target.clone()),
            origin: Origin::User,
            is_optional: false,
        }
    }

    /// What costs are measured on.
    pub(crate) fn measured(&self) -> Target {
        self.known.clone().unwrap_or_else(Target::host)
    }

    /// What stands in for the named target, if anything must.
    pub fn shortfall(&self) -> Option<String> {
        match &self.known {
            None => Some("LLVM has no back end to tell what a count costs".to_owned()),
            Some(known) if *known != self.named => {
                Some(format!("LLVM does not know all of `{}`, so `{known}` stands in", self.named))
            }
            Some(_) => None,
        }
    }

    /// What a cost on [`Self::measured`] says of this target. `None` if it decides nothing.
    pub(crate) fn judge(&self, cost: Cost) -> Option<Cost> {
        match (self.shortfall(), &self.known) {
            (Some(reason), None) => {
                Some(Cost { target: self.named.clone(), verdict: Verdict::Mixed, reason, ..cost })
            }
            // An optional build hides no finding, and holds a fix back only where it may not link.
            _ if self.is_optional => (cost.verdict == Verdict::Unfavourable)
                .then_some(Cost { verdict: Verdict::Mixed, ..cost }),
            (Some(shortfall), _) => {
                Some(Cost { reason: format!("{} ({shortfall})", cost.reason), ..cost })
            }
            (None, _) => Some(cost),
        }
    }
}

impl Tools {
    pub(crate) fn targets_of(&self, machines: Vec<Machine>) -> Vec<FileTarget> {
        let target = |Machine { flags, origin, is_optional }| {
            let named = Target::from_flags(&flags);
            let known =
                if origin == Origin::User { Some(named.clone()) } else { self.known_part(&named) };
            FileTarget { named, known, origin, is_optional }
        };
        machines.into_iter().map(target).unique_by(|it| it.named.clone()).collect()
    }

    /// Makes the machine flags of a database such that clang can read the file.
    pub(crate) fn adapt_machine(&self, build: &mut Build, user_flags: &[String]) {
        let named = Target::from_flags(&build.flags);
        let known = self.known_part(&named);
        if known.as_ref() != Some(&named) {
            build.flags.retain(|flag| {
                let is_known_triple = known.is_some() && flag.starts_with("--target=");
                is_known_triple || !flags::selects_machine(flag) || user_flags.contains(flag)
            });
        } else if named.triple != Target::host().triple
            && !build.flags.iter().any(|it| it.starts_with("--target="))
        {
            // A cross gcc implies the triple that goes with its `-mcpu`.
            build.flags.insert(0, format!("--target={}", named.triple));
        }
    }

    fn known_part(&self, named: &Target) -> Option<Target> {
        if self.is_known(named) {
            return Some(named.clone());
        }
        let mut known = Target { triple: named.triple.clone(), cpu: None, features: Vec::new() };
        if !self.is_known(&known) {
            return None;
        }
        let with_cpu = Target { cpu: named.cpu.clone(), ..known.clone() };
        if self.is_known(&with_cpu) {
            known = with_cpu;
        }
        for feature in &named.features {
            known.features.push(feature.clone());
            if !self.is_known(&known) {
                known.features.pop();
            }
        }
        Some(known)
    }

    /// Any other failure of the worker is reported where a cost is asked for.
    fn is_known(&self, target: &Target) -> bool {
        let key = Key::of(&("known", target));
        let ask = || match self.worker.validate(target) {
            Err(error) if !matches!(error, Error::UnknownTarget(_)) => true,
            answer => {
                self.cache.put(key, &answer.is_ok());
                answer.is_ok()
            }
        };
        *target == Target::host() || self.cache.get(key).unwrap_or_else(ask)
    }
}

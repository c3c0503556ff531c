//! Reads the comparison of one translation unit as a verdict on each change.

use std::collections::HashMap;

use itertools::Itertools;
use shiftlint_lowering::comparison::{Comparison, FunctionVerdict};
use shiftlint_lowering::report::SourceFunction;
use shiftlint_syntax::Span;

use super::certification::{Certificate, Certification, Refusal, Uncompiled};
use super::diagnostics;
use super::diagnostics::{Owner, sites_around};

/// Those of the functions' own proofs. A site that has none is not compiled.
pub(super) fn of_proofs(functions: &[FunctionVerdict], sites: usize) -> Vec<Certification> {
    let mut verdicts = vec![Certification::from(Uncompiled::Unreached); sites];
    for site in functions.iter().filter_map(|it| it.proofs.as_ref().ok()).flatten() {
        // An empty domain proves nothing.
        if site.proof.pieces > 0 || !site.proof.excluded.is_empty() {
            let certificate = Certificate {
                functions: usize::from(site.proof.pieces > 0),
                excluded: site.proof.excluded.clone(),
                adds_access: site.adds_access,
                ..Certificate::default()
            };
            verdicts[site.site].merge(Certification::Certified(certificate));
        }
    }
    for FunctionVerdict { sites: own, proofs } in functions {
        if let Err(mismatch) = proofs {
            let suspects = if own.is_empty() { (0..sites).collect() } else { own.clone() };
            refuse(&mut verdicts, suspects, Refusal::Mismatch(mismatch.clone()));
        }
    }
    verdicts
}

/// A later refusal replaces an earlier one.
pub(super) fn refuse(verdicts: &mut [Certification], suspects: Vec<usize>, refusal: Refusal) {
    for &site in &suspects {
        verdicts[site] =
            Certification::Refused { refusal: refusal.clone(), suspects: suspects.clone() };
    }
}

/// `sites` are those of the two versions.
pub(super) fn of_comparison(comparison: &Comparison, sites: [&[Span]; 2]) -> Vec<Certification> {
    let Comparison { before, after, .. } = comparison;
    let count = sites[0].len();
    let mut verdicts = of_proofs(&comparison.verdicts, count);
    for (index, verdict) in verdicts.iter_mut().enumerate() {
        let Certification::NotCompiled(reason) = verdict else { continue };
        let fault = match before.function_at(sites[0][index].start) {
            Some(function) if function.fault.is_none() && function.types.is_empty() => {
                Some(Uncompiled::Uninstantiated)
            }
            Some(function) => function.fault.clone().map(Uncompiled::CompilerError),
            None => Some(before.errors().next().map_or(Uncompiled::LeftOut, |error| {
                Uncompiled::CompilerError(error.message.clone())
            })),
        };
        match (fault, before.missing_headers.first()) {
            (Some(_), Some(header)) => *reason = Uncompiled::MissingHeader(header.clone()),
            (Some(fault), None) => *reason = fault,
            (None, _) => {}
        }
    }
    let neighbours = |site: usize| sites_around(before, sites[0], sites[0][site].start);
    for site in (0..count).filter(|&site| neighbours(site).start == site) {
        let functions =
            before.function_at(sites[0][site].start).zip(after.function_at(sites[1][site].start));
        if let Some(refusal) = functions.and_then(|(before, after)| changed_type(before, after)) {
            refuse(&mut verdicts, neighbours(site).collect(), refusal);
        }
    }
    let added = diagnostics::added([before, after], sites).into_iter().unique_by(|it| it.0);
    let missing = after.missing_headers.iter().filter(|it| !before.missing_headers.contains(it));
    let missing =
        missing.map(|name| (Owner::File(None), format!("error: '{name}' file not found")));
    // What a function's own sites are blamed for says more than what all are blamed for.
    let blamed = added.chain(missing).collect_vec().into_iter().rev();
    for (owner, message) in blamed.sorted_by_key(|it| matches!(it.0, Owner::Function(_))) {
        let suspects = match owner {
            Owner::Function(site) => sites_around(after, sites[1], sites[1][site].start),
            Owner::File(_) => 0..count,
        };
        refuse(&mut verdicts, suspects.collect(), Refusal::Diagnostic(message));
    }
    verdicts
}

/// A function's type, or that of a variable that both versions have.
fn changed_type(before: &SourceFunction, after: &SourceFunction) -> Option<Refusal> {
    let old: HashMap<_, Vec<&String>> =
        before.types.iter().map(|(owner, name, ty)| ((owner, name), ty)).into_group_map();
    after.types.iter().find_map(|(owner, name, ty)| {
        let known = old.get(&(owner, name)).filter(|known| !known.contains(&ty))?;
        let name = format!("`{}`", if name.is_empty() { owner } else { name });
        Some(Refusal::Type { name, before: known[0].clone(), after: ty.clone() })
    })
}

impl Certification {
    /// Takes in the verdict of another function or translation unit.
    pub(super) fn merge(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Refused { .. }, _) | (_, Self::NotCompiled(_)) => {}
            (Self::Certified(own), Self::Certified(other)) => {
                own.functions += other.functions;
                own.excluded.extend(other.excluded);
                own.adds_access |= other.adds_access;
                own.complaint = own.complaint.take().or(other.complaint);
                own.readings.extend(other.readings);
            }
            (_, other) => *self = other,
        }
    }
}

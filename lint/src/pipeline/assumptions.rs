//! Makes a fix of a proved rewrite: what is known of it, and all that it still assumes.

use itertools::Itertools;
use shiftlint_lowering::{Cost, Verdict};
use shiftlint_recurrence::{Excluded, Recurrence, Shape};
use shiftlint_site::{Site, Variation};

use super::batch::Resolved;
use super::languages::family;
use super::prove::Proof;
use super::weigh::{Weighed, worst};
use crate::certify::{Certification, Uncompiled};
use crate::finding::Fix;
use crate::other_builds::Doubts;
use crate::reasons::{Advice, Assumption};

fn names_with<'a>(site: &'a Site, variation: Variation) -> impl Iterator<Item = &'a String> {
    site.environment.names.iter().filter(move |it| it.variation == variation).map(|it| &it.name)
}

/// `verdict` is no refusal.
pub fn fix(weighed: &Weighed, proof: Proof, verdict: &Certification, doubts: &Doubts) -> Fix {
    let Resolved { function, site } = &weighed.matched.resolved;
    let (file, family) = (&function.file.open, family(site.body.language));
    let recurrence = &weighed.matched.recurrences[0];
    let mut all = Vec::from_iter(recurrence.flaw.as_ref().map(|_| Assumption::ExactCount));
    all.extend((recurrence.shape == Shape::Formatting).then_some(Assumption::PlainFormatting));
    all.extend(site.environment.assumptions.iter().cloned().map(Assumption::Probe));
    all.extend(names_with(site, Variation::OpenType).cloned().map(Assumption::BuiltInInteger));
    let mut excluded = &proof.excluded;
    match verdict {
        Certification::Certified(certificate) => {
            excluded = if excluded.is_empty() { &certificate.excluded } else { excluded };
            if certificate.adds_access && family.may_store_fault(site) {
                let memory = site.variables.iter().filter(|it| it.escapes || it.binding.is_none());
                all.push(Assumption::Writable(
                    memory.map(|it| format!("`{}`", it.text)).join(" and "),
                ));
            }
        }
        Certification::NotCompiled(Uncompiled::Differs) => {}
        Certification::NotCompiled(reason)
            if proof.attempt.needs_certificate || !family.is_closed(site) =>
        {
            all.push(Assumption::NotCompiled(reason.clone()))
        }
        _ => {}
    }

    let is_certified = matches!(verdict, Certification::Certified(_));
    let own = family.doubts(
        &weighed.matched.resolved,
        &proof.attempt,
        is_certified || matches!(verdict, Certification::NotCompiled(Uncompiled::Differs)),
    );
    all.extend(own.into_iter().map(Assumption::OtherBuilds));
    all.extend(proof.has_broken_build.then_some(Assumption::NoBrokenBuild));
    // The exact count has a result where the logarithm has none.
    all.extend(
        exclusion(weighed.matched.value(), excluded)
            .filter(|_| recurrence.shape != Shape::Logarithm),
    );
    let oracle = site.body.oracle_assumption(file.is_test());
    all.extend(oracle.map(Assumption::NoOracle));
    let mixed = worst(&weighed.costs)
        .filter(|cost| cost.verdict == Verdict::Mixed && !weighed.matched.always_pays())
        .cloned();
    all.extend(mixed.map(|Cost { target, reason, .. }| Assumption::Pays { target, reason }));
    all.extend(proof.attempt.assumptions.iter().cloned().map(Assumption::Rewrite));
    let doubts = doubts.names.iter().chain(&doubts.context);
    all.extend(doubts.cloned().map(Assumption::OtherBuilds));
    Fix {
        assumptions: all.into_iter().unique_by(ToString::to_string).collect(),
        proof: in_words(site, recurrence, &proof, excluded.is_empty(), is_certified),
        advice: advice(weighed, &proof),
        is_clumsy: proof.attempt.is_clumsy,
        without_loop: None,
        change: proof.attempt.change,
        is_certified,
        probe: proof.probe,
        original: proof.original,
    }
}

fn advice(weighed: &Weighed, proof: &Proof) -> Vec<Advice> {
    let file = &weighed.matched.resolved.function.file.open;
    let dropped =
        file.reach.get().into_iter().flat_map(|it| it.dropped.clone()).map(Advice::Helper);
    let fewest = weighed.matched.recurrences[0].fewest_trips().unwrap_or(0);
    let loses = !proof.attempt.keeps_first_test
        && !weighed.matched.always_pays()
        && weighed.costs.iter().any(|it| it.break_even > fewest.max(1));
    let own =
        [proof.attempt.is_guarded.then_some(Advice::Guard), loses.then_some(Advice::SmallValues)];
    dropped.chain(own.into_iter().flatten()).collect()
}

fn in_words(
    site: &Site,
    recurrence: &Recurrence,
    proof: &Proof,
    is_total: bool,
    is_certified: bool,
) -> String {
    let generics =
        names_with(site, Variation::OpenType).chain(names_with(site, Variation::ConfinedType));
    let over =
        generics.map(|name| format!(", over the built-in integer types for `{name}`")).join("");
    let inputs = match is_total {
        true => "every input".to_owned(),
        false => format!("every input on which the {} has a result", recurrence.shape),
    };
    let other = match recurrence.shape {
        Shape::Logarithm => " to the same expression in exact arithmetic",
        Shape::Formatting => " to a model of the library's call",
        _ if recurrence.flaw.is_some() => " to the code with its slip mended",
        _ => "",
    };
    let builds = format!("{} build{}", proof.builds, if proof.builds == 1 { "" } else { "s" });
    let real = if is_certified {
        " Certified in the real function."
    } else if family(site.body.language).is_closed(site) {
        " Its function does not compile here, and the fix relies on none of it."
    } else {
        ""
    };
    format!("Proved equal{other} for {inputs}{over}: {} ranges in {builds}.{real}", proof.pieces)
}

fn exclusion(value: &str, excluded: &[Excluded]) -> Option<Assumption> {
    let fault = excluded.first()?.fault;
    let (negative, others): (Vec<_>, Vec<_>) =
        excluded.iter().map(|it| it.inputs).partition(|inputs| inputs.max < 0);
    let negative = negative.into_iter().reduce(|all, more| all.hull(more));
    let negative =
        negative.map(|all| if all.max == -1 { "negative".to_owned() } else { all.to_string() });
    let others = others.iter().map(ToString::to_string).unique();
    let mut inputs = negative.into_iter().chain(others).collect_vec();
    if inputs.len() > 3 {
        inputs.splice(3.., ["the like".to_owned()]);
    }
    Some(Assumption::Excluded { value: value.to_owned(), inputs: inputs.join(" or "), fault })
}

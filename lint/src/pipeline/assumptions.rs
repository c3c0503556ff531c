//! Makes a fix of a proved rewrite: what is known of it, and all that it still assumes.

use itertools::Itertools;
use shiftlint_lowering::Verdict;
use shiftlint_recurrence::Excluded;
use shiftlint_site::{Site, Variation};
use shiftlint_syntax::{Tokens, find_word};

use super::proof::Proved;
use super::sites::Located;
use super::weigh::{Pending, worst};
use crate::certify::Certification;
use crate::finding::Fix;
use crate::other_builds::{Doubts, doubt_about_lints, is_closed};

fn names_with<'a>(site: &'a Site, variation: Variation) -> impl Iterator<Item = &'a String> {
    site.environment.names.iter().filter(move |it| it.variation == variation).map(|it| &it.name)
}

/// `verdict` is no refusal.
pub(super) fn fix(
    pending: &Pending,
    proved: &Proved,
    verdict: &Certification,
    doubts: &Doubts,
) -> Fix {
    let Located { parsed, site } = &pending.confirmed.located;
    let value = &site.variables[pending.confirmed.matched[0].input].text;
    let mut assumptions =
        site.environment.assumptions.iter().map(ToString::to_string).collect_vec();
    let open_types = names_with(site, Variation::OpenType);
    assumptions.extend(open_types.map(|name| format!("`{name}` is a built-in integer type")));
    let mut excluded = &proved.excluded;
    match verdict {
        Certification::Certified(certificate) => {
            excluded = if excluded.is_empty() { &certificate.excluded } else { excluded };
            let memory = site.variables.iter().filter(|it| it.escapes || it.binding.is_none());
            let memory = memory.map(|variable| format!("`{}`", variable.text)).join(" and ");
            // Safe Rust writes only through a reference that nothing else can use meanwhile.
            let may_fault = !site.body.is_rust()
                || site.body.header.has("unsafe")
                || site.body.tokens.has("unsafe");
            assumptions.extend(
                (certificate.adds_access && may_fault)
                    .then(|| format!("{memory} can be written even when the loop runs no round")),
            );
        }
        Certification::NotCompiled(reason) if !is_closed(site) => assumptions.push(format!(
            "its function, which does not compile here ({reason}), means what it seems to"
        )),
        _ => {}
    }
    assumptions.extend(dropped_rust_constants(site, proved));
    let is_compiled = matches!(verdict, Certification::Certified(_));
    assumptions.extend(doubt_about_lints(parsed.file, &proved.attempt, is_compiled));
    if proved.has_broken_build {
        assumptions
            .push("no build has the definitions with which the loop does not compile".into());
    }
    assumptions.extend(exclusion(value, excluded));
    assumptions.extend(site.body.oracle_assumption(parsed.file.is_test()).map(|it| it.to_string()));
    let mixed = worst(&pending.costs).filter(|cost| cost.verdict == Verdict::Mixed);
    assumptions
        .extend(mixed.map(|cost| format!("it pays on {}, where {}", cost.target, cost.reason)));
    assumptions.extend(proved.attempt.assumptions.iter().map(ToString::to_string));
    assumptions.extend(doubts.names.iter().chain(&doubts.context).map(ToString::to_string));
    Fix {
        assumptions: assumptions.into_iter().unique().collect(),
        change: proved.attempt.change.clone(),
        is_certified: matches!(verdict, Certification::Certified(_)),
        proof: proof(site, proved, excluded.is_empty(), verdict),
        probe: proved.probe.clone(),
        original: proved.original.clone(),
    }
}

/// A rewrite may work a constant into its own numbers only if that is the file's own.
fn dropped_rust_constants(site: &Site, proved: &Proved) -> Vec<String> {
    let (kept, own) = (proved.attempt.replacement.code.as_bytes(), &site.symbols.own.source.path);
    let constants =
        site.environment.names.iter().filter(|it| site.body.is_rust() && it.warns_if_unused);
    let in_loop = |name: &str| site.body.tokens_in(&site.candidate.region).has(name);
    let is_dropped = |name: &str| find_word(kept, name).next().is_none();
    let drops_any = constants.clone().any(|it| in_loop(&it.name) && is_dropped(&it.name));
    let foreign = constants.filter(|it| it.origins.iter().any(|origin| origin.0 != *own));
    let dropped = foreign.filter(|it| drops_any && is_dropped(&it.name));
    dropped.map(|it| format!("`{}` keeps the value that another file gives it", it.name)).collect()
}

fn proof(site: &Site, proved: &Proved, is_total: bool, verdict: &Certification) -> String {
    let generics =
        names_with(site, Variation::OpenType).chain(names_with(site, Variation::ConfinedType));
    let over =
        generics.map(|name| format!(", over the built-in integer types for `{name}`")).join("");
    let inputs =
        if is_total { "every input" } else { "every input on which the loop has a result" };
    let builds =
        if proved.builds == 1 { "1 build".to_owned() } else { format!("{} builds", proved.builds) };
    let real = match verdict {
        Certification::Certified(_) => " Certified in the real function.",
        _ if is_closed(site) => {
            " Its function does not compile here, and the fix relies on none of it."
        }
        _ => "",
    };
    format!("Proved equal for {inputs}{over}: {} ranges in {builds}.{real}", proved.pieces)
}

fn exclusion(value: &str, excluded: &[Excluded]) -> Option<String> {
    let fault = excluded.first()?.fault;
    let is_negative = |excluded: &&Excluded| excluded.inputs.max < 0;
    let negative = excluded
        .iter()
        .filter(is_negative)
        .map(|excluded| excluded.inputs)
        .reduce(|all, more| all.hull(more));
    let negative =
        negative.map(|all| if all.max == -1 { "negative".to_owned() } else { all.to_string() });
    let others = excluded
        .iter()
        .filter(|excluded| !is_negative(excluded))
        .map(|excluded| excluded.inputs.to_string())
        .unique();
    let mut inputs = negative.into_iter().chain(others).collect_vec();
    if inputs.len() > 3 {
        inputs.splice(3.., ["the like".to_owned()]);
    }
    Some(format!("`{value}` is never {}, for which the loop {fault}", inputs.join(" or ")))
}

//! From a confirmed loop to the rewrites that are worth proving.

mod attempt;
mod c_family;
mod declarations;
mod embedded;
mod fold;
mod language;
mod locals;
mod placement;
mod plan;
mod removal;
mod rewriter;
mod rust;
#[cfg(test)]
mod tests;

pub use attempt::{Attempt, Caveat, NoRewrite};

use itertools::Itertools;
use shiftlint_fixes::Plan;
use shiftlint_recurrence::{Effect, Outcome, Recurrence, Sign};
use shiftlint_site::{Site, Variation};
use shiftlint_syntax::Tokens;

use crate::open_file::{BuildContext, OpenFile};
use crate::settings::Spelling;
use c_family::CFamily;
use fold::Fold;
use language::Repairer;
use rewriter::Rewriter;
use rust::Rust;

/// The attempts in order of preference, or why there is none. `matched` has a recurrence for each
/// sampled variant that is the idiom.
pub fn attempts(
    site: &Site,
    file: &OpenFile,
    matched: &[Recurrence],
    rustc_version: u32,
) -> Result<Vec<Attempt>, NoRewrite> {
    reject_overloads(site)?;
    let language: &dyn Repairer = match &file.context {
        BuildContext::C(_) => &CFamily { site, file },
        BuildContext::Rust(package) => {
            let version = package.rust_version.unwrap_or(rustc_version).min(rustc_version);
            &Rust { site, file, version }
        }
    };
    // The formula for the widest and the signed values serves the others too.
    let hardest = |it: &&Recurrence| {
        (it.levels.sign != Sign::NeverNegative, it.input_type.width, !it.input_type.signed)
    };
    let recurrence = matched.iter().rev().max_by_key(hardest).expect("a finding has a recurrence");
    let effects = &effects(site, recurrence)?;
    let mut steps = vec![plan::step(site, language)];
    // A named step becomes a number only as a second choice, and only if it cannot vary.
    if steps[0].is_some() && !site.has(Variation::Step) {
        steps.push(None);
    }
    let (styles, names) = (
        language.styles(recurrence)?,
        language.temporaries(&site.variables[recurrence.input], &recurrence.levels),
    );
    let spelling = file.settings.spelling;
    let mut results = Vec::new();
    for (group, (step, style)) in steps.into_iter().cartesian_product(&styles).enumerate() {
        let lone = effects.iter().exactly_one().ok();
        let fold = lone.and_then(|it| fold::of(site, language, style, it)).unwrap_or(Fold::None);
        let keeps_names = step.is_some() || group < styles.len();
        let update =
            |effect: &&Effect| plan::update(site, language, &fold, recurrence, effect, keeps_names);
        let plan = Plan {
            dialect: style.dialect.clone(),
            value: plan::value(site, language, style, recurrence, matched),
            levels: recurrence.levels,
            fewest_trips: recurrence.fewest_trips().unwrap_or(0),
            updates: effects
                .iter()
                .map(update)
                .map(|it| embedded::with_sign(it, site, recurrence))
                .collect(),
            step,
            names: names.clone(),
            index_type: "usize",
            power_function: style.power_function.clone(),
            keeps_first_test: spelling == Spelling::SmallValues,
        };
        let rewriter =
            Rewriter { site, hits: &file.hits, language, style, recurrence, effects, fold };
        let counts =
            plan.counts().into_iter().filter(|it| it.multiplier == 1 || spelling == Spelling::Fast);
        results.extend(counts.map(|count| rewriter.attempt(&plan, count, group)));
    }
    let (attempts, mut reasons): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    match reasons.pop() {
        Some(reason) if attempts.is_empty() => Err(reason),
        _ => Ok(attempts),
    }
}

/// The results that the rewrite must compute.
fn effects<'r>(site: &Site, recurrence: &'r Recurrence) -> Result<Vec<&'r Effect>, NoRewrite> {
    let computed = |effect: &'r Effect| match (effect.outcome, site.variables.get(effect.slot)) {
        (Outcome::Unchanged, _) => None,
        (Outcome::Stepwise, Some(variable)) => {
            variable.is_written.then(|| Err(NoRewrite::Stepwise(variable.text.clone())))
        }
        (Outcome::Stepwise, None) => Some(Err(NoRewrite::Stepwise("its result".to_owned()))),
        _ => Some(Ok(effect)),
    };
    recurrence.results.iter().filter_map(computed).collect()
}

/// An open template may get a class that imitates an integer, for which no rewrite would compile.
fn reject_overloads(site: &Site) -> Result<(), NoRewrite> {
    let is_overloaded = |operator: &&str| {
        site.has(Variation::OpenType)
            && site.body.tokens_in(&site.candidate.region).has(operator)
            && memchr::memmem::find(site.body.source, format!("operator{operator}").as_bytes())
                .is_some()
    };
    let found = [">>=", "/=", "<<="].into_iter().find(is_overloaded);
    found.map_or(Ok(()), |operator| Err(NoRewrite::Overloaded(operator)))
}

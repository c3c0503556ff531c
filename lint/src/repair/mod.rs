//! From a confirmed loop to the rewrites that are worth proving.

mod attempt;
mod bit_header;
mod dialect;
mod edits;
mod include;
mod leftovers;

pub use attempt::Attempt;

use itertools::Itertools;
use shiftlint_fixes::{Destination, Named, Plan, TEMPORARIES, Update, Value};
use shiftlint_project::IndexedFile;
use shiftlint_recurrence::{Effect, Outcome, Recurrence, Shape, Sign};
use shiftlint_site::{Site, Type, Variable, Variation};
use shiftlint_syntax::{Tokens, assigned_by, find_word, tokenize};

use crate::open_file::OpenFile;
use edits::{Fold, Rewriter};

/// The attempts in order of preference, or why there is none. `matched` has a recurrence for each
/// sampled variant that is the idiom.
pub fn attempts(
    site: &Site,
    file: &OpenFile,
    matched: &[Recurrence],
    rustc_version: u32,
) -> Result<Vec<Attempt>, String> {
    if let Some(obstacle) =
        site.obstacle.as_ref().map(ToString::to_string).or_else(|| class_may_arrive(site))
    {
        return Err(obstacle);
    }
    // The formula for the widest and the signed values serves the others too.
    let hardest = |recurrence: &&Recurrence| {
        (
            recurrence.levels.sign != Sign::NeverNegative,
            recurrence.input_type.width,
            !recurrence.input_type.signed,
        )
    };
    let recurrence = matched.iter().rev().max_by_key(hardest).expect("a finding has a recurrence");
    let effects = recurrence.results.iter().filter(|effect| effect.outcome != Outcome::Unchanged);
    let effects = effects.filter(|effect| {
        site.variables
            .get(effect.slot)
            .is_none_or(|variable| variable.is_written || effect.outcome != Outcome::Stepwise)
    });
    let effects = effects.collect_vec();
    if let Some(effect) = effects.iter().find(|effect| effect.outcome == Outcome::Stepwise) {
        let name = site.variables.get(effect.slot).map_or("its result", |variable| &variable.text);
        return Err(format!(
            "the trip count is known, but `{name}` must be computed round by round"
        ));
    }
    let step = step_name(site);
    let must_name_step = site.has(Variation::Step);
    let (mut attempts, mut reason) = (Vec::new(), String::new());
    let steps = [step.clone(), None].into_iter().take(if step.is_some() && !must_name_step {
        2
    } else {
        1
    });
    let prefix = prefix(site, recurrence);
    let taken = taken_names(site, file, &prefix);
    let styles = dialect::styles(site, file, rustc_version)?;
    for (group, (step, style)) in steps.cartesian_product(&styles).enumerate() {
        let rewriter = Rewriter::new(site, &file.hits, style, recurrence, &effects);
        let plan = Plan {
            dialect: style.dialect.clone(),
            value: value(site, recurrence, matched),
            levels: recurrence.levels,
            fewest_trips: recurrence.fewest_trips().unwrap_or(0),
            updates: effects
                .iter()
                .map(|effect| {
                    update(site, &rewriter, recurrence, effect, step.is_some() || group == 0)
                })
                .collect(),
            step,
            taken: taken.clone(),
            prefix: prefix.clone(),
        };
        for count in plan.spellings() {
            match plan
                .rewrite(&count)
                .map_err(String::from)
                .and_then(|rewrite| rewriter.attempt(rewrite, &plan, count, group))
            {
                Ok(attempt) => attempts.push(attempt),
                Err(cause) => reason = cause,
            }
        }
    }
    if attempts.is_empty() { Err(reason) } else { Ok(attempts) }
}

/// An open template may get a class that imitates an integer, for which no rewrite would compile.
fn class_may_arrive(site: &Site) -> Option<String> {
    let overloads = |operator: &&str| {
        memchr::memmem::find(
            &site.symbols.own.source.text,
            format!("operator{operator}").as_bytes(),
        )
        .is_some()
    };
    let tokens = site.body.tokens_in(&site.candidate.region);
    let operator = [">>=", "/=", "<<="]
        .into_iter()
        .filter(|operator| site.has(Variation::OpenType) && tokens.has(operator))
        .find(overloads)?;
    Some(format!(
        "this file defines `operator{operator}` for a class, which may reach this template"
    ))
}

fn step_name(site: &Site) -> Option<Named> {
    let text = site.step_operand()?;
    let last = text.rsplit("::").next().unwrap_or(&text);
    let local = site.variables.iter().find(|variable| variable.text == text);
    let count_type = if site.body.is_rust() { "u32" } else { "int" };
    let has_count_type = site.environment.get(last).is_some_and(|name| name.has_count_type)
        || local.is_some_and(|variable| variable.ty.in_source == count_type)
        || text == "CHAR_BIT";
    let may_be_expression = site.has(Variation::Step) && site.symbols.is_macro(last);
    local.is_none_or(|variable| !variable.is_written).then_some(Named {
        text,
        has_count_type,
        may_be_expression,
    })
}

/// C has no hygiene, and a header cannot know the names of its includers. So a temporary there is
/// named for what it counts, which also keeps it from meeting another name.
fn prefix(site: &Site, recurrence: &Recurrence) -> String {
    let tokens = site.body.tokens_in(&site.variables[recurrence.input].span);
    let name = tokens.outermost().map(|index| &tokens[index]).filter(|it| it.is_name()).last();
    let name = name.filter(|_| !site.body.is_rust()).map(|name| name.text.trim_matches('_'));
    name.map_or_else(String::new, |name| format!("{}_", name.to_lowercase()))
}

fn taken_names(site: &Site, file: &OpenFile, prefix: &str) -> Vec<String> {
    let (body, symbols) = (site.body, site.symbols);
    let wanted = TEMPORARIES.map(|name| format!("{prefix}{name}"));
    let is_like_a_temporary = |name: &&str| wanted.iter().any(|wanted| name.starts_with(wanted));
    let own =
        body.header.iter().chain(&body.tokens).map(|token| token.text).filter(is_like_a_temporary);
    let is_outer = |name: &&String| {
        let in_directive = |start: usize| body.text.directive_at(start).is_some();
        let is_in_header = |file: &IndexedFile| find_word(&file.source.text, name).next().is_some();
        !symbols.own_symbols(name, site.candidate.region.start).is_empty()
            || symbols.is_macro(name)
            || (!body.is_rust()
                && (find_word(body.source, name).any(in_directive)
                    || file.neighbours().skip(1).any(is_in_header)))
    };
    own.map(String::from).chain(wanted.iter().filter(is_outer).cloned()).unique().collect()
}

fn value(site: &Site, recurrence: &Recurrence, matched: &[Recurrence]) -> Value {
    let variable = &site.variables[recurrence.input];
    let underlying = site.underlying_type(recurrence.input);
    let has_own_width = ["8", "16", "32", "64", "128"].iter().any(|width| {
        ["u", "i"].iter().any(|sign| underlying == format!("{sign}{width}"))
            || underlying.ends_with(&format!("int{width}_t"))
    });
    let binding = variable
        .binding
        .map(|id| &site.body.bindings[id])
        .filter(|local| local.declared.type_name.is_empty());
    // A literal or a generic call leaves the type to later code.
    let is_uninferred = binding.is_some_and(|local| {
        let init = local.init.as_ref().map_or(&[][..], |init| site.body.tokens_in(init));
        let is_generic = ["into", "parse", "default", "try_into", "sum", "product"]
            .iter()
            .any(|call| init.has(call));
        let has_type = init.iter().any(|token| token.is_name() || token.text.contains(['u', 'i']));
        local.sole_statement.is_some()
            && (is_generic
                || !has_type
                || (init.text(1) == "<<"
                    && init[0].integer().is_some()
                    && !init[0].text.contains(['u', 'i'])))
    });
    Value {
        text: variable.text.clone(),
        type_name: variable.ty.in_source.clone(),
        ty: recurrence.input_type,
        is_exact: site.environment.get(underlying).is_none()
            && (has_own_width
                || underlying.contains("long long")
                || underlying.contains("__int128")),
        may_be_wide: matched.iter().any(|other| other.input_type.width > 64),
        may_be_narrow: matched.iter().any(|other| other.input_type.width < 32),
        may_be_signed: matched.iter().any(|other| other.input_type.signed),
        is_confined: site.has(Variation::ConfinedType),
        is_inferred: variable.is_answered,
        is_uninferred: is_uninferred && site.body.is_rust(),
    }
}

/// What to cast a count to, unless it converts by itself and without a warning.
fn cast_name(site: &Site, ty: &Type) -> Option<String> {
    let name = ty.in_source.trim_start_matches("std::");
    let converts = if site.body.is_rust() {
        name == "u32"
    } else {
        ["int", "long", "long long", "int32_t", "int64_t", "ssize_t", "ptrdiff_t"].contains(&name)
    };
    (!converts).then(|| ty.in_source.clone())
}

/// What the loop's only `+=` or `-=` on the variable adds, if that has a name in it.
fn stride(site: &Site, variable: &Variable) -> Option<String> {
    let tokens = tokenize(&site.code, site.candidate.region.start, site.body.language);
    let last = site.body.tokens_in(&variable.span).last()?.text;
    let updates = (0..tokens.len())
        .filter(|&index| tokens.before(index) == last && matches!(tokens.text(index), "+=" | "-="));
    let amount = assigned_by(&tokens, updates.exactly_one().ok()?);
    let is_constant = amount.iter().all(|token| {
        site.body.binding_at(token.start).is_none_or(|id| site.body.bindings[id].declared.is_const)
    });
    (is_constant && amount.iter().any(|token| token.is_name()))
        .then(|| site.body.spelling(&amount.span()))
}

fn update(
    site: &Site,
    rewriter: &Rewriter,
    recurrence: &Recurrence,
    effect: &Effect,
    keeps_names: bool,
) -> Update {
    let variable = site.variables.get(effect.slot);
    let returned = || site.return_type.clone().expect("a returned result has a type");
    let (destination, ty) = match (variable, &rewriter.fold) {
        (Some(variable), Fold::Declaration { head, .. }) => {
            (Destination::Assigned(head.clone()), variable.ty.clone())
        }
        (Some(_), Fold::Return { ty, .. }) => (Destination::Returned, ty.clone()),
        (Some(variable), Fold::Tail { .. }) => (Destination::Yielded, variable.ty.clone()),
        (Some(variable), Fold::Init) => {
            (Destination::Assigned(variable.text.clone()), variable.ty.clone())
        }
        (Some(variable), Fold::None) => {
            let is_absolute = matches!(effect.outcome, Outcome::Counter { of: None, start, .. } if start.is_none() || recurrence.shape == Shape::Ladder);
            (
                if is_absolute { Destination::Assigned } else { Destination::Modified }(
                    variable.text.clone(),
                ),
                variable.ty.clone(),
            )
        }
        (None, _) if effect.slot == site.return_slot() => (Destination::Returned, returned()),
        (None, _) => {
            (Destination::Yielded, site.yields.clone().expect("a yielded result has a type").ty)
        }
    };
    let source = match effect.outcome {
        Outcome::Counter { of: Some(slot), .. } => site.variables.get(slot),
        _ => None,
    };
    let region = site.body.tokens_in(&site.candidate.region);
    let wraps = |variable: &Variable| {
        let last = site.body.tokens_in(&variable.span).last().map_or("", |token| token.text);
        region.windows(3).any(|run| {
            run[0].text == last
                && run[1].text == "."
                && matches!(run[2].text, "wrapping_add" | "wrapping_sub")
        })
    };
    Update {
        wraps: source
            .or(variable.filter(|_| matches!(destination, Destination::Modified(_))))
            .is_some_and(wraps),
        destination,
        ty: effect.ty,
        type_name: cast_name(site, source.map_or(&ty, |source| &source.ty)),
        outcome: effect.outcome,
        source: source.map(|source| source.text.clone()),
        result_type: source
            .filter(|source| source.ty.in_source != ty.in_source)
            .map(|_| ty.in_source.clone()),
        start: effect.start,
        stride: variable.filter(|_| keeps_names).and_then(|variable| stride(site, variable)),
    }
}

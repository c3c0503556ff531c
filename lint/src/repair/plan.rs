//! Reads what a plan needs off a site and its recurrence.

use itertools::Itertools;
use shiftlint_fixes::{Destination, Named, Update, Value};
use shiftlint_recurrence::{Effect, IntType, Outcome, Recurrence, Shape};
use shiftlint_site::{Site, Variable, Variation};
use shiftlint_syntax::{ExprId, ExprKind, Token, Tokens};

use super::fold::Fold;
use super::language::{Repairer, Style};

/// The shift amount, if it is a name.
pub(super) fn step(site: &Site, language: &dyn Repairer) -> Option<Named> {
    let text = site.step_operand()?;
    let last = text.rsplit("::").next().unwrap_or(&text);
    let local = site.variables.iter().find(|variable| variable.text == text);
    let has_count_type = site.environment.get(last).is_some_and(|name| name.has_count_type)
        || local.is_some_and(|variable| variable.ty.in_source == language.count_types()[0])
        || language.is_known_count(&text, site.environment.get(last).is_some());
    let may_be_expression = site.has(Variation::Step) && site.symbols.is_macro(last);
    local.is_none_or(|variable| !variable.is_written).then_some(Named {
        text,
        has_count_type,
        may_be_expression,
    })
}

pub(super) fn value(
    site: &Site,
    language: &dyn Repairer,
    style: &Style,
    recurrence: &Recurrence,
    matched: &[Recurrence],
) -> Value {
    let variable = &site.variables[recurrence.input];
    if let Some(to) = style.conversion {
        let text = format!("static_cast<{to}>({})", variable.text);
        return Value::exact(&text, to, IntType { width: 64, signed: false });
    }
    let underlying = site.underlying_type(recurrence.input);
    let has_own_width = ["8", "16", "32", "64", "128"].iter().any(|width| {
        ["u", "i"].iter().any(|sign| underlying == format!("{sign}{width}"))
            || underlying.ends_with(&format!("int{width}_t"))
    });
    Value {
        text: variable.text.clone(),
        type_name: variable.ty.in_source.clone(),
        ty: recurrence.input_type,
        is_exact: site.environment.get(underlying).is_none()
            && (has_own_width
                || underlying.contains("long long")
                || underlying.contains("__int128")),
        most_bits: matched.iter().map(|other| other.input_type.width).max().unwrap_or(64),
        // In a narrow type the loop may be too short to match.
        may_be_narrow: matched.iter().any(|other| other.input_type.width < 32)
            || site.type_test.is_some(),
        may_be_signed: matched.iter().any(|other| other.input_type.signed),
        may_be_character: site.environment.names.iter().any(|name| name.origins.len() > 1),
        is_confined: site.has(Variation::ConfinedType),
        is_inferred: variable.is_answered,
        is_uninferred: language.is_uninferred(variable),
    }
}

/// The loop's assignments to the variable, each as its operator and its value.
fn assignments<'a>(
    site: &Site<'a>,
    variable: &Variable,
) -> impl Iterator<Item = (&'a str, ExprId)> {
    let (body, own) = (site.body, site.body.tokens_of(variable.expr).joined());
    site.exprs().into_iter().filter_map(move |id| match body.parts(id) {
        (ExprKind::Assign(operator), &[_, value])
            if body.tokens_of(body.target(id)?).joined() == own =>
        {
            Some((*operator, value))
        }
        _ => None,
    })
}

/// What the loop's only `+=` or `-=` on the variable adds, if that has a name in it.
fn stride(site: &Site, variable: &Variable) -> Option<String> {
    let body = site.body;
    let updates = assignments(site, variable).filter(|it| matches!(it.0, "+=" | "-="));
    let amount = body.tokens_of(updates.exactly_one().ok()?.1);
    let is_constant = |token: &Token| {
        body.binding_at(token.start).is_none_or(|id| body.bindings[id].declared.is_const)
    };
    (amount.iter().all(is_constant) && amount.iter().any(Token::is_name))
        .then(|| body.spelling(&amount.span()))
}

/// Whether the loop calls `wrapping_add` or `wrapping_sub` on the variable.
fn wraps(site: &Site, variable: &Variable) -> bool {
    let body = site.body;
    site.exprs().into_iter().any(|id| {
        matches!(body.parts(id), (ExprKind::Member("wrapping_add" | "wrapping_sub"), &[object])
            if body.tokens_of(body.unparenthesized(object)).joined() == body.tokens_of(variable.expr).joined())
    })
}

pub(super) fn update(
    site: &Site,
    language: &dyn Repairer,
    fold: &Fold,
    recurrence: &Recurrence,
    effect: &Effect,
    keeps_names: bool,
) -> Update {
    let variable = site.variables.get(effect.slot);
    let destination = match (variable.map(|variable| variable.text.clone()), fold) {
        (Some(name), Fold::Declaration { head, .. }) => {
            Destination::Declared { name, head: head.clone() }
        }
        (Some(_), Fold::Return { .. }) => Destination::Returned,
        (Some(_), Fold::Tail { .. }) => Destination::Yielded,
        (Some(name), Fold::Init) => Destination::Assigned(name),
        (Some(name), Fold::None) => match effect.outcome {
            Outcome::Counter { of: None, start, .. }
                if start.is_none() || recurrence.shape == Shape::Ladder =>
            {
                Destination::Assigned(name)
            }
            _ => Destination::Modified(name),
        },
        (None, _) if effect.slot == site.return_slot() => Destination::Returned,
        (None, _) => Destination::Yielded,
    };
    let ty = match (fold, variable, &destination) {
        (Fold::Return { ty, .. }, ..) => ty,
        (_, Some(variable), _) => &variable.ty,
        (.., Destination::Returned) => site.return_type.as_ref().expect("a result has a type"),
        _ => &site.yields.as_ref().expect("a result has a type").ty,
    };
    let source = match effect.outcome {
        Outcome::Counter { of: Some(slot), .. } => site.variables.get(slot),
        _ => None,
    };
    let sum_type = &source.map_or(ty, |source| &source.ty).in_source;
    let bare_type = sum_type.trim_start_matches("std::").trim_start_matches("core::");
    let bare_type = bare_type.trim_start_matches("primitive::");
    let needs_cast = !language.count_types().contains(&bare_type);
    Update {
        wraps: source
            .or(variable.filter(|_| matches!(destination, Destination::Modified(_))))
            .is_some_and(|it| wraps(site, it)),
        destination,
        ty: effect.ty,
        type_name: needs_cast.then(|| sum_type.clone()),
        outcome: effect.outcome,
        source: source.map(|source| source.text.clone()),
        result_type: source
            .filter(|source| source.ty.in_source != ty.in_source)
            .map(|_| ty.in_source.clone()),
        start: effect.start,
        stride: variable.filter(|_| keeps_names).and_then(|variable| stride(site, variable)),
    }
}

//! `n.to_string().len()`

use shiftlint_recurrence::Shape;
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "formatted-length",
    is_default: true,
    documentation: include_str!("formatted-length.md"),
    triggers: &[Trigger::Formatting],
    matches: |it| it.shape == Shape::Formatting,
    plan: CLOSED_FORM,
};

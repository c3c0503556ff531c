//! `(int)floor(log10(v)) + 1`

use shiftlint_recurrence::Shape;
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "float-log-count",
    is_default: true,
    documentation: include_str!("float-log-count.md"),
    triggers: &[Trigger::Logarithm],
    matches: |it| it.shape == Shape::Logarithm,
    plan: CLOSED_FORM,
};

//! `v |= v >> 1; v |= v >> 2; v |= v >> 4; ...`

use shiftlint_recurrence::Shape;
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "bit-smear",
    is_default: false,
    documentation: include_str!("bit-smear.md"),
    triggers: &[Trigger::Smear],
    matches: |it| it.shape == Shape::Smear && it.flaw.is_none(),
    plan: CLOSED_FORM,
};

//! `if (v < 0x4000) return 2; if (v < 0x20000) return 3; ...`

use shiftlint_recurrence::Shape;
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "uneven-count",
    is_default: true,
    documentation: include_str!("uneven-count.md"),
    triggers: &[Trigger::LongLadder, Trigger::Smear],
    matches: |it| matches!(it.shape, Shape::Ladder | Shape::Smear) && it.flaw.is_some(),
    plan: CLOSED_FORM,
};

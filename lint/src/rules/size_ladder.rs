//! `if (v < 1 << 7) return 1; if (v < 1 << 14) return 2; ...`

use shiftlint_recurrence::Shape;

use super::rule::{CLOSED_FORM, Rule, Trigger};

pub const RULE: Rule = Rule {
    name: "size-ladder",
    is_default: false,
    documentation: include_str!("size-ladder.md"),
    trigger: Trigger::Ladder,
    matches: |it| it.shape == Shape::Ladder,
    plan: CLOSED_FORM,
};

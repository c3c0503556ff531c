//! `if (v < 1 << 7) return 1; if (v < 1 << 14) return 2; ...`

use shiftlint_recurrence::Shape;
use shiftlint_syntax::Trigger;

use super::rule::{CLOSED_FORM, Rule};

pub const RULE: Rule = Rule {
    name: "size-ladder",
    is_default: false,
    documentation: include_str!("size-ladder.md"),
    triggers: &[Trigger::Ladder],
    matches: |it| it.shape == Shape::Ladder && it.flaw.is_none(),
    plan: CLOSED_FORM,
};

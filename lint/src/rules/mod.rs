//! The table of rules, and how they are named. Each rule is one file, beside its page.

mod bit_smear;
mod bit_width_loop;
mod decimal_digit_loop;
mod digit_count_loop;
mod float_log_count;
mod formatted_length;
mod rule;
mod size_ladder;
mod uneven_count;
mod varint_size_loop;

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use shiftlint_recurrence::Recurrence;

pub use rule::Rule;

impl Rule {
    pub const ALL: &[Self] = &[
        digit_count_loop::RULE,
        varint_size_loop::RULE,
        decimal_digit_loop::RULE,
        bit_width_loop::RULE,
        size_ladder::RULE,
        float_log_count::RULE,
        uneven_count::RULE,
        formatted_length::RULE,
        bit_smear::RULE,
    ];

    pub fn of(recurrence: &Recurrence) -> Self {
        *Self::ALL
            .iter()
            .find(|rule| (rule.matches)(recurrence))
            .expect("each staircase has a rule")
    }

    pub fn defaults() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|rule| rule.is_default)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown rule `{0}`; did you mean `{guess}`?", guess = nearest(.0, Selector::names()))]
pub struct UnknownRule(String);

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        let rule = Self::ALL.iter().copied().find(|rule| rule.name == name);
        rule.ok_or_else(|| UnknownRule(name.into()))
    }
}

/// A rule's name, or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Selector {
    All,
    One(Rule),
}

impl Selector {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Rule::ALL.iter().map(|rule| rule.name).chain(["all"])
    }

    pub fn includes(self, rule: Rule) -> bool {
        self == Self::All || self == Self::One(rule)
    }

    pub fn rules(selectors: &[Self]) -> Vec<Rule> {
        let is_selected = |rule: &Rule| selectors.iter().any(|selector| selector.includes(*rule));
        Rule::ALL.iter().copied().filter(is_selected).collect()
    }
}

impl FromStr for Selector {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        if name.eq_ignore_ascii_case("all") { Ok(Self::All) } else { name.parse().map(Self::One) }
    }
}

impl TryFrom<String> for Selector {
    type Error = UnknownRule;

    fn try_from(name: String) -> Result<Self, UnknownRule> {
        name.parse()
    }
}

impl JsonSchema for Selector {
    fn schema_name() -> Cow<'static, str> {
        "Rule".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Self::names().collect::<Vec<_>>() })
    }
}

/// The valid name that a mistyped one is most like.
pub(crate) fn nearest<'a>(mistyped: &str, valid: impl Iterator<Item = &'a str>) -> &'a str {
    let likeness = |name: &str| strsim::jaro_winkler(mistyped, name);
    valid.max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}

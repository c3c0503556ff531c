//! The rules. Each has its page in `rules/`.

use std::borrow::Cow;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use shiftlint_recurrence::{Radix, Recurrence, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    DigitCountLoop,
    VarintSizeLoop,
    DecimalDigitLoop,
    BitWidthLoop,
    SizeLadder,
}

impl Rule {
    pub const ALL: [Self; 5] = [
        Self::DigitCountLoop,
        Self::VarintSizeLoop,
        Self::DecimalDigitLoop,
        Self::BitWidthLoop,
        Self::SizeLadder,
    ];
    pub const DEFAULT: [Self; 3] =
        [Self::DigitCountLoop, Self::VarintSizeLoop, Self::DecimalDigitLoop];

    pub fn of(recurrence: &Recurrence) -> Self {
        match (recurrence.shape, recurrence.levels.radix, recurrence.levels.step) {
            (Shape::Ladder, ..) => Self::SizeLadder,
            (_, Radix::Ten, _) => Self::DecimalDigitLoop,
            (_, Radix::Two, 1) => Self::BitWidthLoop,
            (_, Radix::Two, 7) => Self::VarintSizeLoop,
            (_, Radix::Two, _) => Self::DigitCountLoop,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DigitCountLoop => "digit-count-loop",
            Self::VarintSizeLoop => "varint-size-loop",
            Self::DecimalDigitLoop => "decimal-digit-loop",
            Self::BitWidthLoop => "bit-width-loop",
            Self::SizeLadder => "size-ladder",
        }
    }

    /// Markdown.
    pub fn documentation(self) -> &'static str {
        match self {
            Self::DigitCountLoop => include_str!("rules/digit-count-loop.md"),
            Self::VarintSizeLoop => include_str!("rules/varint-size-loop.md"),
            Self::DecimalDigitLoop => include_str!("rules/decimal-digit-loop.md"),
            Self::BitWidthLoop => include_str!("rules/bit-width-loop.md"),
            Self::SizeLadder => include_str!("rules/size-ladder.md"),
        }
    }

    /// The first line of the documentation.
    pub fn summary(self) -> &'static str {
        self.documentation().lines().next().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown rule `{0}`; did you mean `{guess}`?", guess = nearest(.0, Selector::names()))]
pub struct UnknownRule(String);

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(name: &str) -> Result<Self, UnknownRule> {
        let rule = Self::ALL.into_iter().find(|rule| rule.name() == name);
        rule.ok_or_else(|| UnknownRule(name.into()))
    }
}

/// A rule's name, or `all`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Selector {
    All,
    One(Rule),
}

impl Selector {
    pub fn names() -> impl Iterator<Item = &'static str> {
        Rule::ALL.map(Rule::name).into_iter().chain(["all"])
    }

    pub fn includes(self, rule: Rule) -> bool {
        self == Self::All || self == Self::One(rule)
    }

    pub fn rules(selectors: &[Self]) -> Vec<Rule> {
        let is_selected = |rule: &Rule| selectors.iter().any(|selector| selector.includes(*rule));
        Rule::ALL.into_iter().filter(is_selected).collect()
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

//! How a file is built and fixed, as its `shiftlint.toml` and the options say.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shiftlint_lowering::Target;
use shiftlint_project::BuildSettings;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Empty for the target of the compile flags.
    pub targets: Vec<Target>,
    pub build: BuildSettings,
    pub clz_helpers: Vec<ClzHelper>,
    pub spelling: Spelling,
}

/// The project's own function for counting leading zeros, bits or decimal digits.
#[derive(Clone, Debug)]
pub struct ClzHelper {
    pub name: String,
    /// With its quotes or angle brackets.
    pub include: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Spelling {
    /// A multiplier stands in for the division by 7.
    #[default]
    Fast,
    /// No multiplier.
    Plain,
    /// The loop's first test stays, so that small values are no slower.
    SmallValues,
}

impl Spelling {
    /// Each with its name in the settings.
    pub const ALL: [(Self, &str); 3] =
        [(Self::Fast, "fast"), (Self::Plain, "plain"), (Self::SmallValues, "small-values")];
}

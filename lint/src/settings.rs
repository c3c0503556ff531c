//! How a file is built and fixed, as its `shiftlint.toml` and the options say.

use shiftlint_lowering::Target;
use shiftlint_project::BuildSettings;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Empty for the target of the compile flags.
    pub targets: Vec<Target>,
    pub build: BuildSettings,
    pub clz_helper: Option<ClzHelper>,
}

/// The project's own function for counting leading zeros.
#[derive(Clone, Debug)]
pub struct ClzHelper {
    pub name: String,
    /// With its quotes or angle brackets.
    pub include: String,
}

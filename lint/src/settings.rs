//! `shiftlint.toml` and the options that override it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Error, Rule, Target};

/// What applies to one file.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub rules: Vec<Rule>,
    /// Empty for the target of the compile flags.
    pub targets: Vec<Target>,
    /// The year of the lowest C standard: 1989, 1999, 2011...
    pub c_standard: Option<u16>,
    /// The year of the lowest C++ standard: 1998, 2011, 2014...
    pub cpp_standard: Option<u16>,
    /// The lowest minor version of Rust.
    pub rust_version: Option<u32>,
    /// Whether MSVC must build the code; `None` if the settings do not say.
    pub msvc: Option<bool>,
    /// Those of the settings file, filtered, then those after `--`.
    pub clang_flags: Vec<String>,
    pub build_dir: Option<PathBuf>,
    pub clz_helper: Option<ClzHelper>,
}

/// The project's own function for counting leading zeros.
#[derive(Clone, Debug)]
pub struct ClzHelper {
    pub name: String,
    /// With its quotes or angle brackets.
    pub include: String,
}

/// The command line's, or the editor's, say.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub select: Option<Vec<Rule>>,
    pub ignore: Vec<Rule>,
    pub targets: Vec<Target>,
    pub clang_flags: Vec<String>,
    pub build_dir: Option<PathBuf>,
}

/// Finds and remembers the settings of each folder.
pub struct Resolver {
    overrides: Overrides,
}

impl Resolver {
    pub fn new(overrides: Overrides) -> Self {
        Self { overrides }
    }

    pub fn for_file(&self, _file: &Path) -> Result<Arc<Settings>, Error> {
        let Overrides { select, targets, clang_flags, build_dir, .. } = self.overrides.clone();
        Ok(Arc::new(Settings {
            rules: select.unwrap_or(Rule::DEFAULT.into()),
            targets,
            clang_flags,
            build_dir,
            ..Settings::default()
        }))
    }
}

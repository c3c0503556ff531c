//! The options of every command that reads source code.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use shiftlint_lint::config::Overrides;
use shiftlint_lint::{Error, Linter, Options, Rule, Selector, Target};

/// The options of every command that reads source code.
#[derive(Debug, Args)]
pub struct LinterArguments {
    /// The rules to run, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = selector_parser())]
    select: Option<Vec<Selector>>,
    /// The rules to leave out, separated by commas
    #[arg(long, value_name = "RULES", value_delimiter = ',', value_parser = selector_parser())]
    #[arg(hide_possible_values = true)]
    ignore: Vec<Selector>,
    /// A machine on which a rewrite must pay; may be repeated
    #[arg(long = "target", value_name = "TRIPLE[:FEATURES]")]
    targets: Vec<Target>,
    /// The folder that holds compile_commands.json
    #[arg(short = 'p', long, value_name = "BUILD_DIR", value_hint = ValueHint::DirPath)]
    build_dir: Option<PathBuf>,
    /// The clang whose system headers are used, and with which --measure links
    #[arg(long, value_name = "PATH", value_hint = ValueHint::ExecutablePath)]
    clang: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    /// Flags for clang, such as -std=c++20 or -Iinclude
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    clang_flags: Vec<String>,
}

impl LinterArguments {
    pub fn options(&self, roots: Vec<PathBuf>) -> Options {
        let overrides = Overrides {
            select: self.select.as_deref().map(Selector::rules),
            ignore: Selector::rules(&self.ignore),
            targets: self.targets.clone(),
            clang_flags: self.clang_flags.clone(),
            build_dir: self.build_dir.as_deref().map(crate::paths::absolute),
        };
        Options { overrides, clang: self.clang.clone(), no_cache: self.no_cache, roots }
    }

    /// A linter with every rule, unless the command line selects some.
    pub fn with_every_rule(&self, root: &Path) -> Result<Linter, Error> {
        let mut options = self.options(vec![root.to_owned()]);
        options.overrides.select.get_or_insert(Rule::ALL.into());
        Linter::new(options)
    }
}

fn selector_parser() -> impl TypedValueParser<Value = Selector> {
    PossibleValuesParser::new(Selector::names()).try_map(|name| name.parse::<Selector>())
}

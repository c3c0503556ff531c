//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand, ValueHint};
use shiftlint_lint::rule::Selector;
use shiftlint_lint::settings::Overrides;
use shiftlint_lint::{Options, Rule, Target};

use crate::report::Format;

pub const EXAMPLES: &str = "\
Examples:
  shiftlint                              Check the current folder
  shiftlint --fix src/                   Apply the fixes that are proved safe
  shiftlint --diff src/ | git apply      The same, as a patch
  shiftlint --select all -p build src/   Every rule, with build/compile_commands.json
  shiftlint varint.cc -- -std=c++20      Give clang its flags
  shiftlint --changed-since origin/main  Only loops on changed lines

Exit status:
  0  Nothing is left to report
  1  Findings remain
  2  shiftlint could not do its job";

#[derive(Debug, Parser)]
#[command(version, about, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: CheckArguments,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the language server on standard input and output
    Lsp {
        #[command(flatten)]
        linter: LinterArguments,
        /// Some editors pass this
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Show the evidence for one finding, or why a loop was refused
    Explain(crate::explain::ExplainArguments),
    /// Survey one or several projects with every rule
    Audit(crate::audit::AuditArguments),
    /// Find the recurrences in LLVM IR files, optimised ones included
    Ir(crate::ir::IrArguments),
    /// List the rules, or explain one
    Rule {
        /// The rule to explain
        #[arg(value_parser = rule_parser())]
        name: Option<Rule>,
        /// Explain every rule
        #[arg(long, conflicts_with = "name")]
        all: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
    /// Print the JSON schema of shiftlint.toml
    Schema,
}

#[derive(Debug, Args)]
pub struct CheckArguments {
    /// Files and folders to check, or - for standard input [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,
    /// Apply the safe fixes
    #[arg(long)]
    pub fix: bool,
    /// With --fix or --diff, also take the fixes that rest on an assumption
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Print the fixes as a patch and change no file; exit 1 if there are any
    #[arg(long)]
    pub diff: bool,
    /// Exit 1 if --fix changed a file, even if nothing remains
    #[arg(long)]
    pub exit_non_zero_on_fix: bool,
    /// Exit 0 even if findings remain
    #[arg(long, conflicts_with = "exit_non_zero_on_fix")]
    pub exit_zero: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t, alias = "output-format")]
    pub format: Format,
    /// When to use colours
    #[arg(long, value_name = "WHEN", default_value_t)]
    pub color: ColorChoice,
    /// Also list the loops that were passed over, with the reason
    #[arg(long)]
    pub show_skipped: bool,
    /// Report only loops on lines that differ from this git revision
    #[arg(long, value_name = "REV")]
    pub changed_since: Option<String>,
    /// Read standard input as if it were this file; --fix prints the result
    #[arg(long, value_name = "PATH", value_hint = ValueHint::FilePath)]
    pub stdin_filename: Option<PathBuf>,
    /// Treat named paths like found ones: skip excluded files, and fix no vendored ones
    #[arg(long)]
    pub force_exclude: bool,
    #[command(flatten)]
    pub linter: LinterArguments,
}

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
}

fn rule_parser() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.map(Rule::name)).try_map(|name| name.parse::<Rule>())
}

fn selector_parser() -> impl TypedValueParser<Value = Selector> {
    PossibleValuesParser::new(Selector::names().map(PossibleValue::new))
        .try_map(|name| name.parse::<Selector>())
}

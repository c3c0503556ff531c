//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};
use shiftlint_lint::Rule;

use crate::check::CheckArguments;
use crate::linter_arguments::LinterArguments;

pub const EXAMPLES: &str = "\
Examples:
  shiftlint                              Check the current folder
  shiftlint --fix src/                   Apply the fixes that are proved safe
  shiftlint --diff src/ | git apply      The same, as a patch
  shiftlint --add-allow                  Allow today's findings, so that only new ones fail
  shiftlint --select all -p build src/   Every rule, with build/compile_commands.json
  shiftlint varint.cc -- -std=c++20      Give clang its flags
  shiftlint --changed-since origin/main  Only loops on changed lines

Exit status:
  0  Nothing is left to report
  1  Findings remain, outside vendored code and tests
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
        /// Some editors pass this too. The server ends when its input does
        #[arg(long = "clientProcessId", hide = true)]
        client_process_id: Option<String>,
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
    /// Print a small portable header, which fixes in C and C++ use once the project has it
    Helper,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, in roff
    Man,
    /// Print the JSON schema of shiftlint.toml
    Schema,
}

fn rule_parser() -> impl TypedValueParser<Value = Rule> {
    PossibleValuesParser::new(Rule::ALL.iter().map(|rule| rule.name))
        .try_map(|name| name.parse::<Rule>())
}

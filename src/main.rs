//! The `shiftlint` binary: options, reports and the writing of files.

mod allow;
mod arguments;
mod audit;
mod changes;
mod check;
mod exit;
mod explain;
mod help;
mod ir;
mod linter_arguments;
mod measure;
mod paths;
mod report;
mod scope;
mod signals;
mod terminal;
mod write;

use std::process::ExitCode;

use clap::Parser;
use shiftlint_lowering::worker;

use crate::arguments::{Arguments, Command};
use crate::exit::Status;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == worker::WORKER_ARGUMENT) {
        return worker::serve().map_or(Status::Failed, |()| Status::Clean).into();
    }
    // The panic hook has said what went wrong; the exit code is still the documented one.
    match std::panic::catch_unwind(|| run(Arguments::parse())) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            terminal::print_error(&format!("{error:#}"));
            Status::Failed.into()
        }
        Err(_) => Status::Failed.into(),
    }
}

fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let status = match arguments.command {
        None => check::run(&arguments.check)?,
        Some(Command::Lsp { linter, .. }) => {
            return Ok(shiftlint_lsp::run(linter.options(Vec::new())));
        }
        Some(Command::Explain(arguments)) => explain::run(&arguments)?,
        Some(Command::Audit(arguments)) => audit::run(&arguments)?,
        Some(Command::Ir(arguments)) => ir::run(&arguments)?,
        Some(Command::Rule { name, all }) => help::rule(name, all)?,
        Some(Command::Completions { shell }) => help::completions(shell)?,
        Some(Command::Helper) => help::helper()?,
        Some(Command::Man) => help::man()?,
        Some(Command::Schema) => help::schema()?,
    };
    Ok(status.into())
}

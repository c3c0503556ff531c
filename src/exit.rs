//! The exit codes.

use std::process::ExitCode;

use itertools::Itertools;

use crate::terminal::print_error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Clean = 0,
    Findings = 1,
    Failed = 2,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

impl Status {
    /// Prints the errors of a run that has nothing else to fail for.
    pub fn after(errors: &[String]) -> Self {
        errors.iter().unique().for_each(|error| print_error(error));
        if errors.is_empty() { Self::Clean } else { Self::Failed }
    }
}

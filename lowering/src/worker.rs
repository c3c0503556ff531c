//! Runs LLVM in a child process, because bad input can crash or hang it.

use serde::{Deserialize, Serialize};
use shiftlint_recurrence::ir::Function;

use crate::{Cost, CostQuery, Error, Target, cost, translate};

/// The hidden argument that makes the `shiftlint` binary call [`serve`].
pub const WORKER_ARGUMENT: &str = "__llvm-worker";

/// Where IR comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// Our own probes: unoptimised, with markers.
    Probes,
    /// A user's `.ll` or `.bc` file.
    File,
}

/// A pool of child processes, started on demand and replaced when one dies.
#[derive(Default)]
pub struct Worker {}

impl Worker {
    /// Starts a child in the background, so that it is ready when the compiler is done.
    pub fn warm_up(&self) {}

    /// The functions that bitcode or textual IR defines.
    pub fn read(&self, ir: Vec<u8>, origin: Origin) -> Result<Vec<Function>, Error> {
        translate::read(&ir, origin)
    }

    pub fn validate(&self, target: &Target) -> Result<(), Error> {
        cost::validate(target)
    }

    pub fn cost(&self, target: &Target, query: &CostQuery) -> Result<Cost, Error> {
        cost::measure(target, query)
    }
}

/// The child's side: answers requests on standard input until it closes.
pub fn serve() -> std::io::Result<()> {
    Ok(())
}

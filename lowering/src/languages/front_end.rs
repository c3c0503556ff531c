//! What each language must supply, for probes and for timing programs.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::compiler::Output;
use crate::report::Compiled;
use crate::worker::Probes;
use crate::{Error, Language};

/// The sizes and checks that a probe is compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Model {
    /// 32-bit `int`, 64-bit `long` and a signed `char`.
    Lp64,
    /// 32-bit `long` and 64-bit pointers, as on Windows.
    Llp64,
    /// 32-bit `long` and pointers, 16-bit `wchar_t` and an unsigned `char`.
    Ilp32,
    /// 16-bit `int` and pointers.
    Int16,
    OverflowChecks,
    NoOverflowChecks,
}

/// What the probes of one compiler run share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProbeSetup {
    pub language: Language,
    pub model: Model,
}

/// The texts that differ by language.
pub(crate) struct Texts {
    pub compiler: &'static str,
    /// The definitions that a probe's text relies on.
    pub prelude: &'static str,
    /// What a probe's line holds if it declares a variable, and if it marks one as an input.
    pub declaration: &'static str,
    pub input_marker: &'static str,
    /// The timing program, in parts, with `@NAME@` for what is to be filled in.
    pub driver: &'static [&'static str],
    /// The case of the driver's `@STARTS@` that gives a slot its constant, or else its column.
    pub start: fn(slot: usize, constant: Option<u128>, column: usize) -> String,
    /// The build that a finding describes.
    pub main_model: Model,
}

pub(crate) trait FrontEnd {
    /// Changes when the compiler does. Cheap: for cache keys.
    fn identity(&self) -> Result<String, Error>;
    /// Takes the text of some probes as far as is done outside the worker.
    fn prepare(&self, setup: &ProbeSetup, text: String) -> Result<Compiled<Probes>, Error>;
    /// Builds an optimised program. Its functions start on a cache line, so that their speed does
    /// not depend on their neighbours.
    fn build(&self, language: Language, text: &str, program: &Path) -> Result<Output, Error>;
}

//! The one pipeline from text snapshots to findings, shared by the command line and the server.

pub mod cache;
pub mod finding;
pub mod linter;
pub mod rule;
pub mod settings;
pub mod suppression;

mod apply;
mod certify;
mod change;
mod clang_job;
mod error;
mod open_file;
mod options;
mod other_builds;
mod pipeline;
mod remembered;
mod repair;
mod tools;
mod type_questions;

pub use apply::Fixed;
pub use error::Error;
pub use finding::{
    Applicability, FileReport, Finding, Fix, Notice, Probe, Report, Skipped, Unconfirmed,
};
pub use linter::Linter;
pub use options::{Depth, Options, Progress};
pub use rule::Rule;
pub use settings::Settings;
pub use shiftlint_lowering::{Cost, Language, Target, Verdict};
pub use shiftlint_syntax::{Edit, Location, Source, Span};
pub use tools::Tools;

//! The one pipeline from text snapshots to findings, shared by the command line and the server.

pub mod config;
pub mod message;
pub mod reasons;
pub mod suppression;

mod build_facts;
mod cache;
mod certify;
mod change;
mod clang_job;
mod error;
mod finding;
mod fixing;
mod formatting;
mod helpers;
mod linter;
mod open_file;
mod options;
mod other_builds;
mod pipeline;
mod reach;
mod remembered;
mod repair;
mod rules;
mod settings;
mod targets;
mod tools;
mod type_questions;

pub use build_facts::BuildFact;
pub use error::Error;
pub use finding::{
    Applicability, FileReport, Finding, Fix, Notice, Probe, Report, Skipped, Staircase, Unconfirmed,
};
pub use fixing::{Fixer, Rewrite};
pub use helpers::HEADER as HELPER_HEADER;
pub use linter::Linter;
pub use options::{Depth, Options, Progress};
pub use rules::{Rule, Selector};
pub use settings::{Settings, Spelling};
pub use shiftlint_lowering::{Cost, Language, Target, Verdict};
pub use shiftlint_project::Origin;
pub use shiftlint_syntax::{Edit, Location, Source, Span};
pub use tools::Tools;

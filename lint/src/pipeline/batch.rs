//! What goes into the steps, and how a candidate leaves them.

use std::collections::HashSet;
use std::sync::OnceLock;

use itertools::Itertools;
use shiftlint_site::Site;
use shiftlint_syntax::{
    Body, Candidate, Form, LineIndex, Location, Span, Trigger, resembles_counting_loop,
    resembles_ladder,
};

use crate::error::Error;
use crate::finding::{Probe, Skipped, Staircase, Unconfirmed};
use crate::open_file::OpenFile;
use crate::options::{Depth, Progress};
use crate::reasons::{Cause, SkipReason, UnknownType};
use crate::rules::Rule;
use crate::tools::Tools;

/// What is the same for all steps.
#[derive(Clone, Copy)]
pub struct Run<'l> {
    pub tools: &'l Tools,
    pub depth: Depth,
    pub progress: &'l (dyn Fn(Progress) + Sync),
}

/// What does not go on to the next step. The number is the file's index.
pub enum Exit {
    Skipped(usize, Box<Skipped>),
    Unconfirmed(usize, Box<Unconfirmed>),
    /// A file or a tool failed. The candidates that needed it have their own results.
    Failed(Error),
}

pub type Batch<T> = Vec<Result<T, Exit>>;

pub trait Then<T> {
    /// Gives the values to `step`, and keeps the exits.
    fn then<'l, U>(self, run: Run<'l>, step: impl FnOnce(Run<'l>, Vec<T>) -> Batch<U>) -> Batch<U>;
}

impl<T> Then<T> for Batch<T> {
    fn then<'l, U>(self, run: Run<'l>, step: impl FnOnce(Run<'l>, Vec<T>) -> Batch<U>) -> Batch<U> {
        let (values, exits): (Vec<T>, Vec<Exit>) = self.into_iter().partition_result();
        let next = if values.is_empty() { Vec::new() } else { step(run, values) };
        exits.into_iter().map(Err).chain(next).collect()
    }
}

pub fn failures<T>(errors: impl IntoIterator<Item = Error>) -> Batch<T> {
    errors.into_iter().map(|error| Err(Exit::Failed(error))).collect()
}

pub struct File<'l> {
    /// Its place in the batch.
    pub index: usize,
    pub open: OpenFile<'l>,
    pub rules: Vec<Rule>,
    pub lines: LineIndex,
}

impl File<'_> {
    pub fn needs(&self, trigger: Trigger) -> bool {
        self.rules.iter().any(|rule| rule.needs(trigger))
    }

    pub fn locate(&self, span: &Span) -> Location {
        self.lines.locate(&self.open.source().text, span.clone())
    }

    pub fn skipped(
        &self,
        span: &Span,
        reason: SkipReason,
        probe: Option<Probe>,
        staircase: Option<Staircase>,
    ) -> Exit {
        let location = self.locate(span);
        Exit::Skipped(self.index, Box::new(Skipped { location, reason, staircase, probe }))
    }

    /// Only what `is_likely` a count is worth the user's time.
    pub fn unchecked(&self, span: &Span, cause: Cause, is_likely: bool) -> Exit {
        match is_likely {
            true => self.unconfirmed(span, cause),
            false => self.skipped(span, SkipReason::Unlikely(cause), None, None),
        }
    }

    pub fn unconfirmed(&self, span: &Span, cause: Cause) -> Exit {
        Exit::Unconfirmed(self.index, Box::new(Unconfirmed { location: self.locate(span), cause }))
    }
}

pub struct Function<'a> {
    pub file: &'a File<'a>,
    pub body: Body<'a>,
    pub candidates: Vec<Candidate>,
    /// The names that its macros use, once a site has asked for them.
    pub behind_macros: OnceLock<HashSet<String>>,
}

impl Function<'_> {
    /// The way out for a candidate that has no IR.
    pub fn unchecked(&self, candidate: &Candidate, cause: Cause) -> Exit {
        let (body, file) = (&self.body, self.file);
        let tokens = body.tokens_in(&candidate.region);
        let is_likely = match &candidate.form {
            Form::Loop => resembles_counting_loop(tokens, file.needs(Trigger::OneBitLoop)),
            Form::Ladder { .. } => file.needs(Trigger::Ladder) && resembles_ladder(tokens),
            // Most smears are right, and most of the others walk a tree or a list.
            Form::Smear | Form::Recursion { .. } | Form::Successors { .. } => false,
            Form::Formatting { format, .. } if format.is_signed.is_some() => true,
            Form::Logarithm { operand, .. } | Form::Formatting { operand, .. } => {
                [".len()", ".size()"].iter().any(|it| body.code(&operand.span).ends_with(it))
            }
        };
        self.file.unchecked(&candidate.shown, cause, is_likely)
    }
}

/// A candidate whose names are resolved.
#[derive(Clone)]
pub struct Resolved<'a> {
    pub function: &'a Function<'a>,
    pub site: Site<'a>,
}

impl Resolved<'_> {
    /// The same for every site of one candidate.
    pub fn key(&self) -> (usize, usize) {
        (self.function.file.index, self.site.candidate.shown.start)
    }

    /// The expressions whose types are only guessed.
    pub fn unknown_types(&self) -> impl Iterator<Item = UnknownType> {
        let open = self.site.open.iter();
        open.map(|it| UnknownType { expression: it.0.clone(), cause: it.1.clone() })
    }
}

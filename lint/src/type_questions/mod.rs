//! Asks clang for the types of expressions in the real translation unit.

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use shiftlint_lowering::report::{Report, UnknownType};
use shiftlint_project::{Build, Includes};
use shiftlint_site::TypeAnswer;
use shiftlint_syntax::{Source, Span, Text, Token, Tokens};

use crate::clang_job::job_for;
use crate::error::Error;
use crate::options::Depth;
use crate::tools::Tools;

/// The source alone, and two of the files that include it.
const MAX_UNITS: usize = 3;
/// A template that a header and its nearest includer leave uninstantiated is seldom found further.
const MAX_SOUND_UNITS: usize = 2;

pub struct TypeQuestion {
    /// The statement in which, or after which, the expression first stands.
    pub at: Span,
    pub expression: String,
}

impl Tools {
    /// For each question, the canonical built-in types that it has over all instantiations
    /// (`unsigned long`), or `class` for any other type, a volatile one included. `Err` says why
    /// clang could not tell. At `Depth::Findings` only remembered answers are given.
    pub(crate) fn types_in_context(
        &self,
        depth: Depth,
        source: &Source,
        build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<Option<Vec<TypeAnswer>>, Error> {
        let asked = questions.iter().map(|it| (it.at.start, &it.expression)).collect_vec();
        let question = ("types", self.compilers.identity(build.language)?, asked);
        let slot = self.slot(source, build, &question);
        let known = slot.get();
        if known.is_some() || depth == Depth::Findings {
            return Ok(known);
        }
        let (answers, read) =
            self.ask_for_types(source, build, &locate(source, build, questions))?;
        read.into_iter().for_each(|read| slot.put(&answers, read));
        Ok(Some(answers))
    }

    /// The answers, and the files that they came from, unless clang has crashed.
    fn ask_for_types(
        &self,
        source: &Source,
        build: &Build,
        expressions: &[Span],
    ) -> Result<(Vec<TypeAnswer>, Option<BTreeSet<PathBuf>>), Error> {
        let driver = self.compilers.clang_driver()?;
        let includes = Includes::new(&self.projects, &source.path, &build.flags);
        let mut answers: Vec<TypeAnswer> = Vec::new();
        let (mut read, mut sound_units) = (BTreeSet::new(), 0);
        for unit in self.projects.units(source, build, build.language, &includes).take(MAX_UNITS) {
            for standard in &unit.standards {
                let flags = [&["-Wno-everything".to_owned()][..], standard].concat();
                let mut job = job_for(&unit, &driver, source.text.to_vec(), &flags);
                job.sites = expressions.to_vec();
                // Any of the project's functions may instantiate a template.
                job.body_words.push(String::new());
                let report = match self.worker.types(job) {
                    Ok(report) => report,
                    Err(crash) => {
                        return Ok((vec![Err(crash.to_string()); expressions.len()], None));
                    }
                };
                for index in 0..expressions.len() {
                    match (answers.get_mut(index), answer(&report, index)) {
                        (None, first) => answers.push(first),
                        (Some(earlier @ Err(_)), found @ Ok(_)) => *earlier = found,
                        _ => {}
                    }
                }
                sound_units += usize::from(report.errors().next().is_none());
                read.extend(report.headers().map(Path::to_owned));
                if !report.may_need_newer_standard() || answers.iter().all(Result::is_ok) {
                    break;
                }
            }
            if sound_units >= MAX_SOUND_UNITS || answers.iter().all(Result::is_ok) {
                break;
            }
        }
        Ok((answers, Some(read)))
    }
}

/// Where each question's expression first stands. The span is empty if it stands nowhere.
fn locate(source: &Source, build: &Build, questions: &[TypeQuestion]) -> Vec<Span> {
    let text = Text::new(&source.text, build.language);
    let code = text.tokens(&(0..text.code.len()));
    let locate = |TypeQuestion { at, expression }: &TypeQuestion| {
        let in_macro = text.directive_at(at.start).map(|directive| directive.tokens());
        let tokens = in_macro.as_ref().unwrap_or(&code).within(&(at.start..text.code.len()));
        let expression = Text::new(expression.as_bytes(), build.language);
        let wanted = expression.tokens(&(0..expression.code.len()));
        let is_wanted =
            |run: &&[Token]| run.iter().map(|it| it.text).eq(wanted.iter().map(|it| it.text));
        let starts =
            (0..tokens.len()).filter(|&it| !matches!(tokens.before(it), "." | "->" | "::"));
        starts.filter_map(|it| tokens.get(it..it + wanted.len())).find(is_wanted).map(Tokens::span)
    };
    questions.iter().map(|question| locate(question).unwrap_or_default()).collect()
}

/// The report has no types at all if clang has refused its flags.
fn answer(report: &Report, index: usize) -> TypeAnswer {
    let types = report.types.get(index).cloned().unwrap_or(Err(UnknownType::NotCompiled));
    types.map_err(|why| match (why, report.errors().next(), report.missing_headers.first()) {
        (UnknownType::BitField, ..) | (_, None, _) => why.to_string(),
        (_, Some(_), Some(name)) => format!("the header {name} is missing"),
        (_, Some(error), None) => format!("clang reports \"{}\"", error.message),
    })
}

//! Asks the real translation unit for the types of expressions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use shiftlint_lowering::clang::VIRTUAL_FOLDER;
use shiftlint_project::{Build, Includes};
use shiftlint_site::TypeAnswer;
use shiftlint_syntax::Source;

use super::type_probe::{TypeQuestion, prelude, read_answers, with_questions};
use crate::clang_job::job_for;
use crate::error::Error;
use crate::options::Depth;
use crate::tools::Tools;

/// The source alone, and two of the files that include it.
const MAX_UNITS: usize = 3;
/// A template that a header and its nearest includer leave uninstantiated is seldom found further.
const MAX_SOUND_UNITS: usize = 2;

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
        let (answers, read) = self.ask_for_types(source, build, questions)?;
        read.into_iter().for_each(|read| slot.put(&answers, read));
        Ok(Some(answers))
    }

    /// The answers, and the files that they came from, unless clang has crashed.
    fn ask_for_types(
        &self,
        source: &Source,
        build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<(Vec<TypeAnswer>, Option<BTreeSet<PathBuf>>), Error> {
        let (text, driver) =
            (with_questions(&source.text, questions), self.compilers.clang_driver()?);
        let prelude_path = format!("{VIRTUAL_FOLDER}/questions.h");
        let asking = ["-Wno-everything", "-Wuser-defined-warnings", "-include", &prelude_path];
        let includes = Includes::new(&self.projects, &source.path, &build.flags);
        let mut answers: Vec<TypeAnswer> = vec![Err(String::new()); questions.len()];
        let mut read = BTreeSet::new();
        let mut units =
            self.projects.units(source, build, build.language, &includes).take(MAX_UNITS);
        let mut sound_units = 0;
        while answers.iter().any(Result::is_err)
            && sound_units < MAX_SOUND_UNITS
            && let Some(unit) = units.next()
        {
            for standard in &unit.standards {
                let flags = [&asking.map(str::to_owned)[..], standard].concat();
                let mut job = job_for(&unit, &driver, text.clone(), &flags);
                job.files.push((prelude_path.clone().into(), prelude(questions.len()).into()));
                // Any of the project's functions may instantiate a template.
                job.body_words.push(String::new());
                let report = match self.worker.check(job) {
                    Ok(report) => report,
                    Err(failure) => {
                        return Ok((vec![Err(failure.to_string()); questions.len()], None));
                    }
                };
                let heard = read_answers(&report, source, questions);
                for (answer, heard) in answers.iter_mut().zip(heard) {
                    if answer.as_ref().is_err_and(|reason| reason.is_empty() || heard.is_ok()) {
                        *answer = heard;
                    }
                }
                sound_units += usize::from(report.errors().next().is_none());
                read.extend(report.headers().map(Path::to_owned));
                if !report.may_need_newer_standard() || answers.iter().all(Result::is_ok) {
                    break;
                }
            }
        }
        Ok((answers, Some(read)))
    }
}

//! Asks the real translation unit for the types of expressions, and remembers the answers.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::SystemTime;

use itertools::Itertools;
use shiftlint_lowering::Compilers;

use super::includes::Includes;
use super::memo::Stamp;
use super::type_probe::{prelude, read_answers, with_questions};
use super::{Build, Projects, TypeAnswer, TypeQuestion};
use crate::cache::{Cache, Key};
use crate::linter::Depth;
use crate::{Error, Source};

/// A header that is installed later changes one of these.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/include", "/usr/local/include"];
const PATH_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

/// A template that a header and its nearest includer leave uninstantiated is seldom found further.
const MAX_SOUND_UNITS: usize = 2;

type Dependencies = Vec<(PathBuf, Option<Stamp>)>;

impl Projects {
    /// For each question, the canonical built-in types that it has over all instantiations
    /// (`unsigned long`), or `class` for any other type, a volatile one included. `Err` says why
    /// clang could not tell. Only the instantiations of one unit are seen.
    pub fn types_in_context(
        &self,
        compilers: &Compilers,
        source: &Source,
        build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<Vec<TypeAnswer>, Error> {
        Ok(self.ask(compilers, source, build, questions)?.0)
    }

    /// [`Self::types_in_context`], remembered until the text, the flags, the compiler or a file
    /// that it read changes. At `Depth::Probes` it never compiles, and gives `None` on a miss.
    pub fn cached_types_in_context(
        &self,
        cache: &Cache,
        depth: Depth,
        compilers: &Compilers,
        source: &Source,
        build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<Option<Vec<TypeAnswer>>, Error> {
        let headers = self.headers(source, build);
        let key = Key::of(&(
            ("types", compilers.identity(build.language)?, PATH_VARIABLES.map(std::env::var_os)),
            (source.path.as_os_str(), blake3::hash(&source.text).as_bytes()),
            (
                build.language,
                &build.flags,
                self.lowest_standard(&source.path, build, build.language),
            ),
            headers.iter().map(|header| header.path.as_os_str()).collect_vec(),
            questions.iter().map(|it| (it.at.start, &it.expression)).collect_vec(),
        ));
        if let Some((answers, read)) = cache.get::<(Vec<TypeAnswer>, Dependencies)>(key)
            && read.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
        {
            return Ok(Some(answers));
        }
        if depth != Depth::InContext {
            return Ok(None);
        }
        let started = SystemTime::now();
        let (answers, mut read) = self.ask(compilers, source, build, questions)?;
        read.extend(SYSTEM_FOLDERS.map(PathBuf::from));
        let read: Dependencies = read.into_iter().map(|it| (it.clone(), Stamp::of(&it))).collect();
        if read.iter().filter_map(|(_, stamp)| *stamp).all(|stamp| stamp.was_settled_at(started)) {
            cache.put(key, &(&answers, read));
        }
        Ok(Some(answers))
    }

    /// The answers, and the files that they came from.
    fn ask(
        &self,
        compilers: &Compilers,
        source: &Source,
        build: &Build,
        questions: &[TypeQuestion],
    ) -> Result<(Vec<TypeAnswer>, BTreeSet<PathBuf>), Error> {
        let text = with_questions(&source.text, questions);
        let includes = Includes::new(self, &source.path, &build.flags);
        let mut answers: Vec<TypeAnswer> = vec![Err(String::new()); questions.len()];
        let mut read = BTreeSet::new();
        let mut units = self.units(compilers, source, build, build.language, &includes);
        let mut sound_units = 0;
        while answers.iter().any(Result::is_err)
            && sound_units < MAX_SOUND_UNITS
            && let Some(unit) = units.next().transpose()?
        {
            let prelude = unit.write("prelude.h", prelude(questions.len()).as_bytes())?;
            for standard in &unit.standards {
                let asking = ["-Wno-everything", "-Wuser-defined-warnings", "-include", &prelude];
                let flags = [&asking.map(str::to_owned)[..], standard].concat();
                let compilation = unit.compile(&text, &flags)?;
                let heard = read_answers(&compilation, source, questions);
                for (answer, heard) in answers.iter_mut().zip(heard) {
                    if answer.as_ref().is_err_and(|reason| reason.is_empty() || heard.is_ok()) {
                        *answer = heard;
                    }
                }
                let newer_may_help =
                    compilation.first_error().is_some() && compilation.missing_header.is_none();
                sound_units += usize::from(compilation.first_error().is_none());
                read.extend(compilation.read);
                if !newer_may_help || answers.iter().all(Result::is_ok) {
                    break;
                }
            }
        }
        Ok((answers, read))
    }
}

//! The command line with which clang reads a translation unit.

use std::ffi::OsString;
use std::path::Path;

use shiftlint_lowering::clang::{Job, VIRTUAL_FOLDER};
use shiftlint_project::TranslationUnit;
use shiftlint_syntax::{Language, is_unit};

/// Without the last two, old C would take the name of a missing macro for a function or a type.
const ALWAYS: &str = "-ferror-limit=0 -fno-spell-checking -ftemplate-backtrace-limit=1 \
    -Werror=implicit-function-declaration -Werror=implicit-int";

/// The unit with `text` in place of the source.
pub fn job_for(
    unit: &TranslationUnit,
    driver: &Path,
    text: Vec<u8>,
    extra_flags: &[String],
) -> Job {
    let path = &unit.source.path;
    let mut arguments = vec![OsString::from(driver)];
    arguments.extend(ALWAYS.split(' ').map(OsString::from));
    arguments.extend(unit.flags.iter().chain(extra_flags).map(OsString::from));
    arguments.push(if unit.language == Language::C { "-xc" } else { "-xc++" }.into());
    let mut files = vec![(path.into(), text)];
    match unit.includer.as_ref().or(is_unit(path).then_some(path)) {
        Some(main) => arguments.push(main.into()),
        // As the main file, a header would be warned of for `#pragma once` and unused functions.
        None => {
            let main = OsString::from(format!("{VIRTUAL_FOLDER}/unit"));
            let name = path.as_os_str().as_encoded_bytes();
            let [open, close] = if name.contains(&b'"') { [b"<", b">"] } else { [b"\"", b"\""] };
            arguments.push(main.clone());
            files.push((main, [&b"#include "[..], open, name, close, b"\n"].concat()));
        }
    }
    Job { arguments, files, ..Job::default() }
}

//! Compares a file before and after its fixes.
//!
//! A file exports `probe(a, b)`, a digest of all that its loop does. A file of many loops is cut
//! into parts by lines that start with [`PART`], and its part N exports `probe_N`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::compilers::{Build, Diagnostic, compile};
use super::subject::Subject;
use super::{command, run};

pub const PART: &str = "// part ";

pub static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s-u)//[^\r\n]*|/\*.*?\*/").unwrap());

pub struct Fault {
    pub part: usize,
    pub what: String,
}

/// Part 0 is what comes before the first mark.
pub fn parts(text: &[u8]) -> Vec<&[u8]> {
    text.split_str(PART).collect()
}

pub fn part_of_line(text: &[u8], line: usize) -> usize {
    text.lines().take(line).filter(|line| line.starts_with_str(PART)).count()
}

pub fn changed_parts(before: &[u8], after: &[u8]) -> Vec<usize> {
    parts(before).into_iter().zip_eq(parts(after)).positions(|(old, new)| old != new).collect()
}

/// All that is wrong with a subject that has been through `--fix`.
pub fn verify(subject: &Subject, builds: &[Build]) -> Vec<Fault> {
    let (before, after) = (&subject.original, subject.text());
    if *before == after {
        return Vec::new();
    }
    let mut faults = lost_text(before, &after);
    faults.extend(builds.iter().flat_map(|build| compare_builds(subject, &after, build)));
    match subject.lint(&["--fix"]) {
        Ok(_) => faults.extend(
            (changed_parts(&after, &subject.text()).into_iter())
                .map(|part| Fault { part, what: "a second --fix changed it again".into() }),
        ),
        Err(what) => faults.push(Fault { part: 0, what }),
    }
    fs::write(subject.path(), after).unwrap();
    faults
}

fn lost_text(before: &[u8], after: &[u8]) -> Vec<Fault> {
    let is_crlf = |text: &[u8]| {
        text.lines_with_terminator().all(|line| !line.ends_with(b"\n") || line.ends_with(b"\r\n"))
    };
    let mut faults = Vec::new();
    for (part, (old, new)) in parts(before).into_iter().zip_eq(parts(after)).enumerate() {
        let [had, has] =
            [old, new].map(|text| COMMENT.find_iter(text).map(|it| it.as_bytes()).counts());
        if let Some((lost, _)) = had.iter().find(|(comment, count)| has.get(*comment) < Some(count))
        {
            faults.push(Fault { part, what: format!("a comment is lost: {}", lost.as_bstr()) });
        }
        if is_crlf(old) != is_crlf(new) || old.contains(&b'\r') != new.contains(&b'\r') {
            faults.push(Fault { part, what: "the line ends are mixed".into() });
        }
    }
    faults
}

/// One version of a file, built.
pub struct Library {
    pub path: PathBuf,
    /// Each with its part.
    pub diagnostics: Vec<(usize, Diagnostic)>,
}

impl Library {
    /// Builds in a hidden folder, which shiftlint does not take for a part of the project.
    pub fn build(subject: &Subject, version: &str, text: &[u8], build: &Build) -> Self {
        let folder = subject.folder().join(format!(".{version}"));
        let (source, path) = (folder.join(&subject.name), folder.join("subject.so"));
        fs::create_dir_all(folder).unwrap();
        fs::write(&source, text).unwrap();
        let diagnostics = compile(build, &source, &path).into_iter();
        Self {
            diagnostics: diagnostics.map(|it| (part_of_line(text, it.line), it)).collect(),
            path,
        }
    }

    pub fn errors(&self, context: &str) -> Vec<Fault> {
        let errors = self.diagnostics.iter().filter(|(_, it)| it.warning.is_none());
        errors
            .map(|(part, it)| Fault { part: *part, what: format!("{context}: {}", it.message) })
            .collect()
    }

    fn warnings_beyond(&self, old: &Self) -> Vec<Fault> {
        let mut known = old.diagnostics.iter().map(|(part, it)| (part, &it.warning)).counts();
        let mut faults = Vec::new();
        for (part, Diagnostic { warning, message, .. }) in &self.diagnostics {
            match known.get_mut(&(part, warning)) {
                Some(count @ 1..) => *count -= 1,
                _ => faults.push(Fault { part: *part, what: format!("a new warning: {message}") }),
            }
        }
        faults
    }
}

fn compare_builds(subject: &Subject, fixed: &[u8], build: &Build) -> Vec<Fault> {
    let before = Library::build(subject, "before", &subject.original, build);
    let after = Library::build(subject, "after", fixed, build);
    let mut faults = before.errors("the original does not compile");
    faults.extend(after.errors("it does not compile"));
    if faults.is_empty() {
        let mut changed = changed_parts(&subject.original, fixed);
        changed.retain(|&part| part > 0 || parts(fixed).len() == 1);
        faults = differences(&before.path, &after.path, &changed, subject.takes_unsafe_fixes());
        faults.extend(after.warnings_beyond(&before));
    }
    faults.iter_mut().for_each(|fault| fault.what += &format!(" ({})", build[0]));
    faults
}

/// Runs the probes of both libraries. Unless `is_unsafe`, the original must end on every input,
/// and the fix must panic where it does.
pub fn differences(before: &Path, after: &Path, parts: &[usize], is_unsafe: bool) -> Vec<Fault> {
    static COMPARE: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let program = folder.join(concat!("compare-", env!("CARGO_CRATE_NAME")));
        let draft = program.with_extension(std::process::id().to_string());
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/compare.c");
        let built =
            run(command("gcc", folder).args(["-O2", "-rdynamic", source, "-o"]).arg(&draft));
        assert!(built.status.success(), "{}", built.stderr.as_bstr());
        fs::rename(draft, &program).unwrap();
        program
    });
    let mut compare = command(&*COMPARE, before.parent().unwrap());
    compare.args([before, after]).arg(if is_unsafe { "unsafe" } else { "safe" });
    let output = run(compare.args(parts.iter().map(usize::to_string)));
    assert!(output.status.success(), "compare: {}: {}", output.status, output.stderr.as_bstr());
    let fault = |line: &str| {
        let (part, what) = line.split_once(' ').unwrap();
        Fault { part: part.parse().unwrap(), what: what.to_owned() }
    };
    output.stdout.to_str_lossy().lines().map(fault).collect()
}

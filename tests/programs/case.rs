//! The text of a case: a header, then each file after a line `-- path --`.

use regex::{Regex, RegexBuilder};

use crate::support::words;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Expect {
    /// `--fix` changes a file.
    Fix,
    /// There is a finding. A fix is optional.
    Report,
    /// Refusing and fixing are both right.
    #[default]
    Safe,
    /// `--fix` changes nothing.
    Keep,
    /// No finding, nothing unconfirmed and no change.
    Silent,
}

/// But for `files`, each field is a key of the header.
#[derive(Default)]
pub struct Case {
    pub expect: Expect,
    /// For shiftlint.
    pub options: Vec<String>,
    /// A shell command for each build, unknown to shiftlint. `$OUT` is a scratch folder.
    pub run: Vec<String>,
    /// The right output, where the original is at fault.
    pub prints: Option<String>,
    /// Patterns that the text of the changed files has.
    pub has: Vec<Regex>,
    /// Patterns that it does not have.
    pub lacks: Vec<Regex>,
    /// Patterns that `--format concise` prints before the fix.
    pub says: Vec<Regex>,
    /// Programs that the case runs.
    pub needs: Vec<String>,
    /// Paths and texts. `@DIR` in a text stands for the project's folder.
    pub files: Vec<(String, String)>,
}

impl Case {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut case, mut expected) = (Self::default(), Vec::new());
        for line in text.lines() {
            if let Some(path) = path_in(line) {
                case.files.push((path.to_owned(), String::new()));
            } else if let Some((_, text)) = case.files.last_mut() {
                text.extend([line, "\n"]);
            } else {
                match line.split_once(": ") {
                    Some(("expect", word)) => expected.push(word),
                    Some(("options", options)) => case.options.extend(words(options)),
                    Some(("run", command)) => case.run.push(command.to_owned()),
                    Some(("prints", output)) => case.prints = Some(output.to_owned()),
                    Some(("has", text)) => case.has.push(pattern(text)?),
                    Some(("lacks", text)) => case.lacks.push(pattern(text)?),
                    Some(("says", text)) => case.says.push(pattern(text)?),
                    Some(("needs", programs)) => case.needs.extend(words(programs)),
                    _ => return Err(format!("`{line}` means nothing")),
                }
            }
        }
        case.expect = match expected[..] {
            ["fix"] => Expect::Fix,
            ["report"] => Expect::Report,
            ["safe"] => Expect::Safe,
            ["keep"] => Expect::Keep,
            ["silent"] => Expect::Silent,
            _ => return Err("it needs one `expect`: fix, report, safe, keep or silent".into()),
        };
        Ok(case)
    }
}

fn path_in(line: &str) -> Option<&str> {
    line.strip_prefix("-- ")?.strip_suffix(" --").filter(|path| !path.contains(' '))
}

fn pattern(text: &str) -> Result<Regex, String> {
    RegexBuilder::new(text).multi_line(true).build().map_err(|error| error.to_string())
}

//! Comments that allow a loop: `// shiftlint: allow(RULE)` and `// shiftlint: allow-file(RULE)`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;
use regex::bytes::Regex;
use shiftlint_syntax::{
    Edit, FileKind, Language, LineIndex, Location, Source, Span, Text, content_start, line_start,
};

use crate::finding::{FileReport, Finding, Notice, Skipped};
use crate::reasons::SkipReason;
use crate::rules::{Rule, Selector};

const UNKNOWN_RULE: &str = "unknown-rule";
const UNUSED: &str = "unused-suppression";

/// The code and the meaning of each kind of notice.
pub const NOTICES: [(&str, &str); 2] = [
    (UNKNOWN_RULE, "A suppression that names no rule of shiftlint."),
    (UNUSED, "A suppression that allows nothing."),
];

static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("shiftlint:"));
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)shiftlint:[ \t]*allow(?<file>-file)?\b(?:[ \t]*\((?<names>[^()\n]*)\))?")
        .expect("the pattern is valid")
});

/// One name in one comment.
struct Suppression {
    selector: Selector,
    location: Location,
    is_used: bool,
}

#[derive(Default)]
struct Suppressions {
    file_wide: Vec<Suppression>,
    /// By the line of code that they stand on or above.
    by_line: BTreeMap<usize, Vec<Suppression>>,
}

/// Whether the text may hold a suppression. Runs on every file.
pub fn is_mentioned(text: &[u8]) -> bool {
    MARKER.find(text).is_some()
}

/// Moves the suppressed findings to `skipped`, and adds notices of suppressions that are wrong or
/// unused. `comments` are in source order.
pub fn suppress(report: &mut FileReport, comments: &[Span], enabled: &[Rule]) {
    let FileReport { source, findings, unconfirmed, skipped, notices } = report;
    if !is_mentioned(&source.text) {
        return;
    }
    let lines = LineIndex::new(&source.text);
    let mut all = Suppressions::read(&source.text, comments, &lines, notices);

    // A loop that does not pay on this run's targets may be a finding in another run.
    for Skipped { location, staircase, .. } in &*skipped {
        if let Some(staircase) = staircase {
            all.allow(location, &lines, &[Rule::of(&staircase.recurrence)]);
        }
    }
    let allowed = |location, staircase| Skipped {
        location,
        reason: SkipReason::Allowed,
        staircase,
        probe: None,
    };
    let findings = findings.extract_if(.., |it| all.allow(&it.location, &lines, &[it.rule]));
    skipped.extend(findings.map(|it| allowed(it.location, it.staircase)));
    let unconfirmed = unconfirmed.extract_if(.., |it| all.allow(&it.location, &lines, enabled));
    skipped.extend(unconfirmed.map(|it| allowed(it.location, None)));
    notices.extend(all.unused(enabled));
}

impl Suppressions {
    fn read(text: &[u8], comments: &[Span], lines: &LineIndex, notices: &mut Vec<Notice>) -> Self {
        let mut all = Self::default();
        for (index, comment) in comments.iter().enumerate() {
            for directive in DIRECTIVE.captures_iter(&text[comment.clone()]) {
                let whole = directive.get_match();
                let span = comment.start + whole.start()..comment.start + whole.end();
                if is_quoted(&text[comment.start..span.start]) {
                    continue;
                }
                let location = lines.locate(text, span);
                let list = if directive.name("file").is_some() {
                    &mut all.file_wide
                } else {
                    let code = code_of(text, comments, index);
                    all.by_line.entry(lines.line_of(code) + 1).or_default()
                };
                let names = directive.name("names").map_or(&[][..], |names| names.as_bytes());
                for parsed in selectors(&names.to_str_lossy()) {
                    let location = location.clone();
                    match parsed {
                        Ok(selector) => {
                            list.push(Suppression { selector, location, is_used: false })
                        }
                        Err(message) => {
                            notices.push(Notice { location, code: UNKNOWN_RULE, message })
                        }
                    }
                }
            }
        }
        all
    }

    /// Whether a loop that falls under one of `rules` is allowed: by a comment of its own for any of
    /// them, or by file-wide ones for all. Notes which comments served.
    fn allow(&mut self, location: &Location, lines: &LineIndex, rules: &[Rule]) -> bool {
        let serve = |suppression: &mut Suppression| {
            let applies = rules.iter().any(|rule| suppression.selector.includes(*rule));
            suppression.is_used |= applies;
            applies
        };
        let last_line = lines.line_of(location.span.end) + 1;
        let own = self.by_line.range_mut(location.line..=last_line).flat_map(|(_, list)| list);
        let own = own.map(serve).filter(|applies| *applies).count();
        self.file_wide.iter_mut().for_each(|suppression| _ = serve(suppression));
        let in_file = |rule: &Rule| self.file_wide.iter().any(|it| it.selector.includes(*rule));
        own > 0 || rules.iter().all(in_file)
    }

    /// Nothing can be said of a suppression whose rule did not run.
    fn unused(self, enabled: &[Rule]) -> impl Iterator<Item = Notice> {
        let file_wide = self.file_wide.into_iter().map(|it| (it, "in this file"));
        let own = self.by_line.into_values().flatten().map(|it| (it, "on or below this line"));
        file_wide.chain(own).filter(|(it, _)| !it.is_used).filter_map(|(it, place)| {
            let (has_run, kind) = match it.selector {
                Selector::One(rule) => (enabled.contains(&rule), format!("`{}` ", rule.name)),
                Selector::All => (Rule::defaults().all(|it| enabled.contains(&it)), "".into()),
            };
            let message = format!("there is no {kind}finding {place} to allow");
            has_run.then_some(Notice { location: it.location, code: UNUSED, message })
        })
    }
}

/// A `reason = "..."` may follow the names, as in Rust's own attributes.
fn selectors(list: &str) -> Vec<Result<Selector, String>> {
    let names = list.split(',').map(str::trim).take_while(|name| !name.starts_with("reason"));
    let parse = |name: &str| name.parse::<Selector>().map_err(|error| error.to_string());
    let parsed: Vec<_> = names.filter(|name| !name.is_empty()).map(parse).collect();
    if parsed.is_empty() {
        return vec![Err("this names no rule; write `shiftlint: allow(RULE)`".into())];
    }
    parsed
}

/// Whether a comment that starts like this goes on within backticks, as documentation does.
fn is_quoted(before: &[u8]) -> bool {
    before.iter().filter(|&&byte| byte == b'`').count() % 2 == 1
}

/// An offset on the line of code that a comment is about: its own, or else the next one.
fn code_of(text: &[u8], comments: &[Span], index: usize) -> usize {
    let comment = &comments[index];
    if !line_before(text, comment.start).trim().is_empty() {
        return comment.start;
    }
    let mut later = comments[index + 1..].iter().peekable();
    let mut at = comment.end;
    while let Some(byte) = text.get(at) {
        let rest = &text[at..];
        if let Some(next) = later.next_if(|next| next.start <= at) {
            at = at.max(next.end);
        } else if byte.is_ascii_whitespace() || *byte == b'\\' {
            at += 1;
        } else if rest.starts_with(b"#pragma") || rest.starts_with(b"#[") {
            at += rest.find_byte(b'\n').unwrap_or(rest.len());
        } else {
            break;
        }
    }
    at
}

fn line_before(text: &[u8], offset: usize) -> &[u8] {
    &text[line_start(text, offset)..offset]
}

/// The edit that suppresses a finding.
pub fn edit_to_allow(source: &Source, finding: &Finding) -> Edit {
    comment_before(source, finding.location.span.start, finding.rule)
}

fn comment_before(source: &Source, keyword: usize, rule: Rule) -> Edit {
    let text = &source.text[..];
    let directive = format!("shiftlint: allow({})", rule.name);
    let before = line_before(text, keyword);
    let start = line_start(text, keyword);

    // A line of its own would end a macro, part clang-tidy's comment from its line, land in a
    // comment or a string, or precede the BOM.
    let above = text[..start].trim_end().lines().next_back().unwrap_or_default();
    let is_tied = above.ends_with(b"\\") || above.contains_str("NOLINTNEXTLINE");
    if is_tied || start == content_start(text) || before.find_byteset(b"#\"/").is_some() {
        let gap = if before.ends_with(b"/") { " " } else { "" };
        return Edit::new(keyword..keyword, format!("{gap}/* {directive} */ "));
    }
    // C89 has no line comments.
    let may_be_c = matches!(FileKind::of(&source.path), Some(FileKind::C | FileKind::Header));
    let is_line_comment = |it: &Span| text[it.start..].starts_with(b"//");
    let is_block = may_be_c && !Text::new(text, Language::C).comments.iter().any(is_line_comment);
    let comment = if is_block { format!("/* {directive} */") } else { format!("// {directive}") };
    let indent = &before[..before.len() - before.trim_ascii_start().len()];
    let line_end = if text[..start].ends_with(b"\r\n") { "\r\n" } else { "\n" };
    Edit::new(start..start, [indent, comment.as_bytes(), line_end.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allowed(name: &str, text: &str) -> String {
        let source = Source::new(name.into(), text.into());
        let edit =
            comment_before(&source, text.find("while").unwrap(), "size-ladder".parse().unwrap());
        let result = String::from_utf8(shiftlint_syntax::apply(&source.text, [&edit])).unwrap();
        result.replace("shiftlint: allow(size-ladder)", "ALLOW")
    }

    #[test]
    fn the_comment_takes_the_indent_and_the_line_end() {
        assert_eq!(allowed("a.rs", "{\r\n\twhile x {}"), "{\r\n\t// ALLOW\r\n\twhile x {}");
    }

    #[test]
    fn c_gets_a_line_comment_only_if_it_has_one() {
        assert_eq!(allowed("a.c", "{\n  while (x);"), "{\n  /* ALLOW */\n  while (x);");
        assert_eq!(allowed("a.c", "/*\n//a */\nwhile (x);"), "/*\n//a */\n/* ALLOW */\nwhile (x);");
        assert_eq!(allowed("a.c", "// a\nwhile (x);"), "// a\n// ALLOW\nwhile (x);");
    }

    #[test]
    fn a_division_does_not_become_a_line_comment() {
        assert_eq!(allowed("a.c", "\na /while"), "\na / /* ALLOW */ while");
    }

    #[test]
    fn a_macro_or_an_open_comment_gets_no_new_line() {
        for start in [
            "\n// NOLINTNEXTLINE\n",
            "\n#define F ",
            "#define F \\\r\n  ",
            "/* a\n b */ ",
            "\u{feff}",
        ] {
            let result = allowed("a.cc", &format!("{start}while (x);"));
            assert_eq!(result, format!("{start}/* ALLOW */ while (x);"));
        }
    }
}

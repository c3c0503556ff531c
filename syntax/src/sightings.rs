//! The prefilter's search for the counts that are no loop. Each gives the offsets of its hits.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::language::Language;
use crate::lexer::is_name_byte;
use crate::resemblance::resembles_ladder;
use crate::text::find_word;
use crate::tokens::tokenize;

/// The most bytes from one rung of a ladder to the next.
const MAX_RUNG_GAP: usize = 240;
/// The most bytes of a statement, a smear or a recursive function that are looked at.
const NEARBY: usize = 600;

pub(crate) fn pattern(text: &str) -> Regex {
    regex::bytes::RegexBuilder::new(text).unicode(false).build().expect("a valid pattern")
}

/// Where the matches are that start a word.
pub(crate) fn words<'a>(pattern: &'a Regex, bytes: &'a [u8]) -> impl Iterator<Item = usize> {
    let starts = pattern.find_iter(bytes).map(|found| found.start());
    starts.filter(|&start| start == 0 || !is_name_byte(bytes[start - 1]))
}

fn after(bytes: &[u8], start: usize) -> &[u8] {
    &bytes[start..bytes.len().min(start + NEARBY)]
}

fn rest_of_statement(bytes: &[u8], start: usize) -> &[u8] {
    after(bytes, start).split(|&byte| byte == b';').next().unwrap_or_default()
}

/// Most calls of `log` write a message. One that counts changes its base.
pub(crate) fn logarithms(bytes: &[u8]) -> impl Iterator<Item = usize> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:log(?:2|10)?f?|ln) ?\("));
    static COUNT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"^(?:log[12]|log\([0-9]|[^"]*\)\s*[/*])"#));
    words(&CALL, bytes).filter(|&start| COUNT.is_match(rest_of_statement(bytes, start)))
}

pub(crate) fn formattings(bytes: &[u8]) -> impl Iterator<Item = usize> {
    static CALL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"to_string ?\(|format!\(|snprintf ?\("));
    static MEASURED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s)^(?:snprintf ?\(\s*(?:NULL|nullptr|0)\s*,|[tf].*\)\s*\.(?:len|size|length|chars)\(\))",
        )
    });
    words(&CALL, bytes).filter(|&start| MEASURED.is_match(rest_of_statement(bytes, start)))
}

pub(crate) fn successors(bytes: &[u8]) -> impl Iterator<Item = usize> {
    find_word(bytes, "successors")
}

/// The `>>` of each step by two or four bits. A smear with one slip still has one of these.
pub(crate) fn smears(bytes: &[u8]) -> impl Iterator<Item = usize> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r">> ?[24]\w*\)*;"));
    let starts = STEP.find_iter(bytes).map(|found| found.start());
    starts.filter(|&start| {
        bytes[start.saturating_sub(80)..start]
            .rsplit(|&it| it == b';')
            .next()
            .is_some_and(|it| it.contains(&b'|'))
    })
}

/// The callee of each call that shifts or divides an argument, shortly after a function of its name.
pub(crate) fn recursions(bytes: &[u8]) -> impl Iterator<Item = usize> {
    static STEP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:>> ?\w|/ ?[1-9A-Zk])\w*[,)]"));
    STEP.find_iter(bytes).filter_map(|step| {
        let floor = step.start().saturating_sub(NEARBY);
        let before = &bytes[floor..step.start()];
        let statement = before.rfind_byteset(b";{}").map_or(0, |end| end + 1);
        let body = before.rfind("\n}").unwrap_or(0);
        let mut opens = (statement..before.len()).rev().filter(|&at| before[at] == b'(').take(3);
        opens.find_map(|open| {
            let end = before[..open].trim_ascii_end().len();
            let start =
                end - before[..end].iter().rev().take_while(|&&it| is_name_byte(it)).count();
            let name = before[start..end].to_str().ok().filter(|name| !name.is_empty())?;
            let header = &before[body..body + before.get(body..start)?.rfind_byte(b'{')?];
            let is_defined = |at: usize| {
                header[at + name.len()..].trim_ascii_start().starts_with(b"(")
                    && header[at..]
                        .iter()
                        .find(|it| b";{".contains(it))
                        .is_none_or(|&it| it == b'{')
            };
            (!matches!(name, "if" | "while" | "for" | "sizeof" | "return")
                && find_word(header, name).any(is_defined))
            .then_some(floor + start)
        })
    })
}

/// Those long enough to have a rung out of step, and whose numbers are written out.
pub(crate) fn long_ladders(bytes: &[u8], language: Language) -> impl Iterator<Item = usize> {
    ladders(bytes, 4).into_iter().filter(move |&start| {
        resembles_ladder(&tokenize(&after(bytes, start).to_str_lossy(), 0, language))
    })
}

/// The first of `tests` or more nearby comparisons of one name with constants, or of range patterns.
pub(crate) fn ladders(bytes: &[u8], tests: usize) -> Vec<usize> {
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:[<>][<>=]?|&|\.\.=?)[ (~!]*(?:[0-9]|[A-Z][A-Z0-9_]|k[A-Z]|static_cast|\(?u?int)|\b[0-9]\w*\)? [<>]=? [a-z_]\w*",
        )
    });
    let (mut firsts, mut run) = (Vec::new(), Vec::<(&[u8], usize)>::new());
    for found in TEST.find_iter(bytes) {
        let operator = found.as_bytes();
        let before = bytes[..found.start()].trim_ascii_end();
        let start =
            before.len() - before.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let reversed =
            found.end() - operator.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let is_reversed = is_name_byte(operator[0]);
        let start = if is_reversed { reversed } else { start };
        let name = match (
            &bytes[start..if is_reversed { found.end() } else { before.len() }],
            operator[0],
        ) {
            (_, b'.') => &b".."[..],
            (name @ [first, ..], _) if !first.is_ascii_digit() && !operator.starts_with(b"<<") => {
                name
            }
            _ => continue,
        };
        if run.last().is_some_and(|last| last.0 != name || start - last.1 > MAX_RUNG_GAP) {
            run.clear();
        }
        run.push((name, start));
        // Each test may start a ladder, because a function may follow one that tests the same name.
        firsts.extend(run.len().checked_sub(tests).map(|first| run[first].1));
    }
    firsts
}

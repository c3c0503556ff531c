//! Makes clang say what type an expression has.
//!
//! Each question puts a dead branch before its statement:
//!
//! ```text
//! if (0) { FOR_INIT; __shiftlint_say_7(_Generic(EXPRESSION, int: 1, ...)); } else STATEMENT
//! ```
//!
//! The function's `diagnose_if` attributes turn the number into a warning that names the type. So
//! the answer needs no code generation: it comes for unused functions, once for each instantiation,
//! and in spite of errors elsewhere.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;
use shiftlint_lowering::report::{Diagnostic, Report, SOURCE, Severity};
use shiftlint_project::scan;
use shiftlint_site::TypeAnswer;
use shiftlint_syntax::{Source, Span};

/// The type of an expression at a statement, as the real translation unit has it.
pub struct TypeQuestion {
    /// The statement.
    pub at: Span,
    pub expression: String,
}

const OTHER_TYPE: &str = "class";
/// How an answer begins: see `ASKING`.
const MARK: &str = "shiftlint type ";
/// Past this many errors, one of them is assumed to have spoilt an alias.
const MAX_ERRORS_READ: usize = 200;

/// Each group of types, with the condition under which it exists as distinct types.
const TYPES: [(&str, &str); 6] = [
    ("1", "char,signed char,unsigned char,short,unsigned short,int,unsigned int"),
    ("1", "long,unsigned long,long long,unsigned long long,bool"),
    ("defined __SIZEOF_INT128__", "__int128,unsigned __int128"),
    ("defined __cplusplus", "wchar_t"),
    ("__cplusplus >= 201103L", "char16_t,char32_t"),
    ("defined __cpp_char8_t", "char8_t"),
];

/// `sizeof` rejects a bit-field, which has fewer values than its type. In C++ the call is made by a
/// class template, because clang checks no call in a template that is never instantiated.
const ASKING: &str = r#"
#define __shiftlint_code(...) \
  _Generic(((void)sizeof(__VA_ARGS__), (__typeof__(__VA_ARGS__) *)0), __shiftlint_cases default: 0)
#define __shiftlint_function(n) \
  int __shiftlint_say_##n(int __code) __shiftlint_answers("shiftlint type " #n ": ");
#ifdef __cplusplus
#define __shiftlint_bool bool
#define __shiftlint_question(n) __shiftlint_function(n) \
  template <int __code> struct __shiftlint_class_##n { char __a[sizeof __shiftlint_say_##n(__code)]; };
#define __shiftlint_ask(n, ...) (void)sizeof(__shiftlint_class_##n<__shiftlint_code(__VA_ARGS__)>)
#else
#define __shiftlint_bool _Bool
#define __shiftlint_question(n) __shiftlint_function(n)
#define __shiftlint_ask(n, ...) __shiftlint_say_##n(__shiftlint_code(__VA_ARGS__))
#endif
"#;

/// The declarations that the questions use.
pub fn prelude(questions: usize) -> String {
    let (mut text, mut selection) = (String::new(), String::new());
    let mut attributes =
        format!("__diagnose_if__(__code == 0, __mark \"{OTHER_TYPE}\", \"warning\")");
    let mut code = 0;
    for (group, (condition, names)) in TYPES.iter().enumerate() {
        let mut cases = String::new();
        for name in names.split(',') {
            code += 1;
            let spelling = if name == "bool" { "__shiftlint_bool" } else { name };
            cases += &format!("{spelling} *: {code}, const {spelling} *: {code}, ");
            attributes +=
                &format!(", __diagnose_if__(__code == {code}, __mark \"{name}\", \"warning\")");
        }
        let name = format!("__shiftlint_cases_{group}");
        text +=
            &format!("#if {condition}\n#define {name} {cases}\n#else\n#define {name}\n#endif\n");
        selection += &format!("{name} ");
    }
    text += &format!(
        "#define __shiftlint_cases {selection}\n\
         #define __shiftlint_answers(__mark) __attribute__(({attributes}))\n"
    );
    text += ASKING;
    for index in 0..questions {
        text += &format!("__shiftlint_question({index})\n");
    }
    text
}

/// Adds no line end, so lines keep their numbers and a `#define` stays whole.
pub fn with_questions(text: &[u8], questions: &[TypeQuestion]) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (index, question) in questions.iter().enumerate().sorted_by_key(|(_, it)| it.at.start) {
        result.extend(&text[copied..question.at.start]);
        copied = question.at.start;
        result.extend(b" if (0) { ");
        result.extend(for_init(&text[copied..]).map(on_one_line).unwrap_or_default());
        result.extend(format!(" __shiftlint_ask({index}, ").bytes());
        result.extend(on_one_line(question.expression.as_bytes()));
        result.extend(b"); } else ");
    }
    result.extend(&text[copied..]);
    result
}

/// The first clause of a `for` statement, with its semicolon.
fn for_init(statement: &[u8]) -> Option<&[u8]> {
    let mut tokens = scan::tokens(statement);
    let (b"for", open @ b"(") = tokens.next_tuple()? else { return None };
    let mut depth = 0;
    let end = tokens.find(|token| {
        depth +=
            i32::from(matches!(*token, b"(" | b"{")) - i32::from(matches!(*token, b")" | b"}"));
        depth < 0 || (depth == 0 && *token == b";")
    })?;
    (end == b";").then(|| &statement[offset_in(statement, open) + 1..=offset_in(statement, end)])
}

fn on_one_line(code: &[u8]) -> Vec<u8> {
    let (mut line, mut end) = (Vec::new(), 0);
    for token in scan::tokens(code).filter(|token| *token != b"\\" && !token.starts_with(b"#")) {
        line.extend((offset_in(code, token) > end).then_some(b' '));
        line.extend(token);
        end = offset_in(code, token) + token.len();
    }
    line
}

fn offset_in(whole: &[u8], part: &[u8]) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// After an error clang goes on with `int` for a type alias that it could not read. It also shows
/// as `unsigned int`, through `make_unsigned` or arithmetic.
pub fn read_answers(
    report: &Report,
    source: &Source,
    questions: &[TypeQuestion],
) -> Vec<TypeAnswer> {
    let mut types = vec![Some(BTreeSet::new()); questions.len()];
    let (mut errors, mut alias_failed) = (0, false);
    let mut bit_field_lines = BTreeSet::new();
    for diagnostic in &report.diagnostics {
        if let Some((index, name)) = answer_in(diagnostic)
            && let Some(known) = types.get_mut(index)
        {
            if (name == "int" && errors > 0) || (name == "unsigned int" && alias_failed) {
                *known = None;
            } else if let Some(known) = known {
                known.insert(name.to_owned());
            }
        } else if diagnostic.message.ends_with("'sizeof' to bit-field") {
            bit_field_lines.insert(if diagnostic.file == Some(SOURCE) {
                diagnostic.line
            } else {
                0
            });
        } else if diagnostic.severity == Severity::Error {
            errors += 1;
            alias_failed = alias_failed
                || errors > MAX_ERRORS_READ
                || may_be_in_alias(diagnostic, report, source);
        }
    }
    // Where one instantiation has a bit-field, the others must not pass for all.
    for index in questions_on(&bit_field_lines, source, questions) {
        types[index] = None;
    }
    let cause = match (report.missing_headers.first(), report.errors().next()) {
        (Some(name), Some(_)) => format!("the header {name} is missing"),
        (_, Some(error)) => format!("clang reports \"{}\"", error.message),
        (_, None) => "no unit that was tried compiles or instantiates this code".into(),
    };
    let answer = |known: Option<BTreeSet<String>>| {
        known.filter(|known| !known.is_empty()).map(Vec::from_iter).ok_or_else(|| cause.clone())
    };
    types.into_iter().map(answer).collect()
}

/// The questions on these lines; all if a line has none, for then a macro has asked.
fn questions_on(
    lines: &BTreeSet<usize>,
    source: &Source,
    questions: &[TypeQuestion],
) -> Vec<usize> {
    if lines.is_empty() {
        return Vec::new();
    }
    let ends = memchr::memchr_iter(b'\n', &source.text).collect_vec();
    let line_of =
        |question: &TypeQuestion| 1 + ends.partition_point(|end| *end < question.at.start);
    let asked: BTreeSet<_> = questions.iter().map(line_of).collect();
    let is_located = lines.is_subset(&asked);
    questions.iter().positions(|it| !is_located || lines.contains(&line_of(it))).collect()
}

fn answer_in(diagnostic: &Diagnostic) -> Option<(usize, &str)> {
    let (index, name) = diagnostic.message.strip_prefix(MARK)?.split_once(": ")?;
    Some((index.parse().ok()?, name))
}

fn may_be_in_alias(error: &Diagnostic, report: &Report, source: &Source) -> bool {
    const LINES_AROUND: usize = 2;
    let other = error.file.filter(|&file| file != SOURCE);
    let on_disk = other.and_then(|file| std::fs::read(report.files[file].path()).ok());
    let Some(text) = on_disk.as_ref().or((error.file == Some(SOURCE)).then_some(&source.text))
    else {
        return true;
    };
    let lines = text.lines().take(error.line).skip(error.line.saturating_sub(1 + LINES_AROUND));
    let lines = lines.collect_vec();
    // Earlier lines count as far as they belong to the same declaration.
    let mut lines = lines.iter().rev().enumerate();
    let mut own = lines.take_while_ref(|(back, line)| *back == 0 || !line.contains(&b';'));
    own.any(|(_, line)| line.contains_str("typedef") || line.contains_str("using"))
}

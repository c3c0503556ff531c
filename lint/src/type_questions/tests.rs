use bstr::ByteSlice;
use itertools::Itertools;
use shiftlint_lowering::Worker;
use shiftlint_project::{Build, BuildSettings};
use shiftlint_site::TypeAnswer;

use super::TypeQuestion;
use crate::certify::{Certification, Refusal};
use crate::change::Change;
use crate::open_file::BuildContext;

use crate::{Depth, Edit, Linter, Options, Source, Span, Tools};

/// A small project in a temporary folder.
struct Fixture {
    folder: tempfile::TempDir,
    settings: BuildSettings,
}

impl Fixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let fixture =
            Self { folder: tempfile::tempdir().unwrap(), settings: BuildSettings::default() };
        files.iter().for_each(|(name, text)| fixture.write(name, text));
        fixture
    }

    fn with_flags(mut self, flags: &str) -> Self {
        self.settings.clang_flags = flags.split_whitespace().map(str::to_owned).collect();
        self
    }

    fn tools(&self) -> Tools {
        let options = Options { roots: vec![self.path("")], no_cache: true, ..Options::default() };
        Linter::with_worker(options, Worker::in_process()).unwrap().tools
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn source(&self, name: &str) -> Source {
        Source::new(self.path(name), std::fs::read(self.path(name)).unwrap())
    }

    fn build(&self, name: &str) -> Build {
        self.tools().projects.build(&self.source(name), &self.settings).unwrap()
    }
}

/// A comment `/*?EXPRESSION*/` asks about the statement after it, which holds the expression.
fn questions(source: &Source) -> Vec<TypeQuestion> {
    let question = |at| {
        let (expression, _) = source.text[at + 3..].split_once_str("*/").unwrap();
        let start = at + 3 + expression.len() + 2;
        TypeQuestion {
            at: Span { start, end: start },
            expression: expression.to_str_lossy().into(),
        }
    };
    source.text.find_iter("/*?").map(question).collect()
}

fn shown(answers: Vec<TypeAnswer>) -> Vec<String> {
    answers
        .into_iter()
        .map(|it| it.map_or_else(|why| format!("? {why}"), |it| it.join(", ")))
        .collect()
}

fn types_of(fixture: &Fixture, source: &Source) -> Vec<String> {
    let build = fixture.tools().projects.build(source, &fixture.settings).unwrap();
    let answers =
        fixture.tools().types_in_context(Depth::Fixes, source, &build, &questions(source));
    shown(answers.unwrap().unwrap())
}

fn types(fixture: &Fixture, name: &str) -> Vec<String> {
    types_of(fixture, &fixture.source(name))
}

/// What the compiler says anew once each `from` is `to`, whether or not the two mean the same.
fn new_diagnostic(fixture: &Fixture, name: &str, from: &str, to: &str) -> Option<String> {
    let (source, context) = (fixture.source(name), BuildContext::C(fixture.build(name)));
    let change = |start| Change {
        edits: vec![Edit::new(start..start + from.len(), to)],
        region: start..start + from.len(),
        init: None,
        rewrite: 0,
        ..Change::default()
    };
    let changes = source.text.find_iter(from).map(change).collect_vec();
    assert!(!changes.is_empty());
    let trial = fixture.tools().try_together(&source, &context, &changes.iter().collect_vec());
    trial.unwrap().verdicts.into_iter().find_map(|verdict| match verdict {
        Certification::Refused { refusal: Refusal::Diagnostic(message), .. } => Some(message),
        Certification::Refused { refusal: Refusal::ToolFailed(cause), .. } => panic!("{cause}"),
        _ => None,
    })
}

#[test]
fn types_are_found_wherever_the_statement_stands() {
    let text = "#include <lib/word.h>\n\
        struct s { unsigned bits : 3; const short half; long io; };\n\
        #define DRAIN(x) /*?x*/while (x) \\\n x >>= 4\n\
        static inline void unused(word v, volatile int io, struct s s, unsigned char c) {\n\
          if (v) /*?v*/while (v) v >>= 7; else v = 1;\n\
          /*?i*/for (__typeof__(c) i = (c), // small\n j = 0; i; i >>= 2) {}\n\
          /*?io*/s.io = io;\n /*?s.half*/v = s . half;\n /*?s.bits*/s.bits++;\n DRAIN(c); DRAIN(v);\n}";
    let header = "typedef unsigned long long word;";
    let fixture = Fixture::new(&[("src/a.c", text), ("api/lib/word.h", header)]);
    let found = types(&fixture.with_flags("-std=c99"), "src/a.c");
    let both = "unsigned char, unsigned long long";
    assert_eq!(found[..5], [both, "unsigned long long", "unsigned char", "class", "short"]);
    assert!(found[5].contains("bit-field"), "{found:?}");
}

#[test]
fn templates_answer_for_each_instantiation() {
    let header = "#pragma once\n\
        template <class T> constexpr int f(T v) { int n = 0; /*?v*/while (v) v >>= 4, ++n; return n; }\n\
        template <class T> void never(T v, long &w) { /*?v*/v++; /*?w*/w++; }\n\
        template <class T> void field(T t) { /*?t.v*/t.v++; }\n";
    let unit = "#include \"a.hpp\"\n\
        struct Big { constexpr operator bool() { return false; } constexpr void operator>>=(int) {} };\n\
        static_assert(f(256u) + f(1L) + f(Big{}) == 4);\n\
        struct A { long v; }; struct B { long v : 9; }; void g() { field(A{}); field(B{}); }";
    let found = types(&Fixture::new(&[("a.hpp", header), ("a.cc", unit)]), "a.hpp");
    assert_eq!([&found[0], &found[2]], ["class, long, unsigned int", "long"]);
    assert!(found[1].contains("instantiates") && found[3].starts_with('?'), "{found:?}");
}

#[test]
fn a_missing_header_hides_only_what_it_declares() {
    let known = "#include \"gen/config.h\"\nEXPORT int g(void);\ntypedef unsigned word;\n\
                 void f(word v) { /*?v*/v++; }";
    let made_up = "#include \"gen/config.h\"\ntypedef\n generated_t word;\n\
                   void f(word v, long w) { /*?v*/v++; /*?v + 1u*/w = v + 1u; /*?w*/w++; }";
    let fixture = Fixture::new(&[("known.c", known), ("made_up.c", made_up)]);
    assert_eq!(types(&fixture, "known.c"), ["unsigned int"]);
    let missing = "? the header gen/config.h is missing";
    assert_eq!(types(&fixture, "made_up.c"), [missing, missing, "long"]);
}

#[test]
fn a_template_does_not_hide_an_error_behind_its_argument() {
    let text = "#include \"gen.h\"\ntypedef generated_t word;\n\
        template <class T> struct box { T v; };\n\
        template <class T> void take(T v) { /*?v*/v++; }\n\
        template <class T> void fail(T v) { /*?v*/v++; }\n\
        struct A {};\n\
        void f(box<word> b) { /*?b.v*/b.v++; take(b.v); take(1); fail(1L); fail(A{}); }";
    let found = types(&Fixture::new(&[("a.cc", text)]), "a.cc");
    assert_eq!(found, ["? the header gen.h is missing"; 3]);
}

#[test]
fn macros_and_conversions_around_an_expression_do_not_count() {
    let text = "#define LIKELY(x) __builtin_expect(!!(x), 1)\n#define field p->half\n\
        struct S { short half; operator long(); };\n\
        void f(S *p, S s, bool b) {\n\
          /*?field*/while (LIKELY(field > 1)) field >>= 1;\n /*?s*/if (s > 1) /*?b*/p += b;\n}";
    assert_eq!(types(&Fixture::new(&[("a.cc", text)]), "a.cc"), ["short", "class", "bool"]);
}

#[test]
fn the_buffer_counts_and_not_the_disk() {
    let fixture =
        Fixture::new(&[("a.c", "broken"), ("a;b.c", "broken"), ("a.h", "typedef long w;")]);
    for name in ["a.c", "a;b.c", "unsaved.c"] {
        let text = b"\xef\xbb\xbf#include \"a.h\"\r\nvoid f(w v) { /* \xe9 */ /*?v*/v++; }";
        assert_eq!(types_of(&fixture, &Source::new(fixture.path(name), text.into())), ["long"]);
    }
}

#[test]
fn a_fragment_is_compiled_through_its_includer() {
    let fixture = Fixture::new(&[
        ("a.c", "typedef short word;\n#include \"body.inc\"\n"),
        ("body.inc", "int f(word v) { /*?v*/return v; }\n"),
    ]);
    assert_eq!(types(&fixture, "body.inc"), ["short"]);
    assert!(new_diagnostic(&fixture, "body.inc", "return v", "return w").is_some());
}

#[test]
fn types_are_remembered_until_a_header_changes() {
    let fixture = Fixture::new(&[
        ("a.c", "#define NAME \"a.h\"\n#include NAME\nvoid f(word v) { /*?v*/v++; }"),
        ("a.h", "typedef long word;"),
    ]);
    let tools = fixture.tools();
    let (source, build) = (fixture.source("a.c"), fixture.build("a.c"));
    let ask = |depth| {
        let answers = tools.types_in_context(depth, &source, &build, &questions(&source));
        answers.unwrap().map(|answers| shown(answers).remove(0))
    };
    // A file is remembered only once its stamp has settled.
    std::thread::sleep(std::time::Duration::from_millis(40));
    assert_eq!(ask(Depth::Findings), None);
    assert_eq!(ask(Depth::Fixes).unwrap(), "long");
    assert_eq!(ask(Depth::Findings).unwrap(), "long");
    fixture.write("a.h", "typedef char word;");
    assert_eq!(ask(Depth::Findings), None);
    assert_eq!(ask(Depth::Fixes).unwrap(), "char");
}

#[test]
fn only_what_a_fix_adds_is_reported() {
    let old_warnings: String =
        (0..50).map(|n| format!("char c{n}(long v) {{ return v; }}\n")).collect();
    let text = format!("{old_warnings}int f(short s, long v) {{ (void)v; return s; }}\n");
    let fixture = Fixture::new(&[("a.c", &text)]);
    let after = |to| new_diagnostic(&fixture, "a.c", "return s", to);
    assert_eq!(after("\n\nreturn s + 1"), None);
    assert!(after("return (char)s + (s = v)").unwrap().contains("'short' [-Wimplicit-int-conv"));
    assert_eq!(after("return w").unwrap(), "error: use of undeclared identifier 'w'");
}

#[test]
fn a_file_that_does_not_compile_is_blamed_only_for_new_errors() {
    let fixture = Fixture::new(&[
        ("broken.c", "#include \"config.h\"\nword f(void) { return 0; }\n"),
        ("sound.c", "#include \"config.h\"\nint f(void) { return 0; }\n"),
    ]);
    for name in ["broken.c", "sound.c"] {
        assert_eq!(new_diagnostic(&fixture, name, "return 0", "return 1"), None);
        assert!(new_diagnostic(&fixture, name, "return 0", "return w").unwrap().contains("'w'"));
    }
}

#[test]
fn a_fix_is_checked_at_the_lowest_standard_that_compiles_its_function() {
    let fixture = Fixture::new(&[
        ("CMakeLists.txt", "set(CMAKE_CXX_STANDARD 11)"),
        ("a.cc", "int f() { return 1; }\n"),
        ("b.cc", "consteval int f() { return 1; }\n"),
        ("c.cc", "template <class T> concept C = true;\nint f() { return 1; }\n"),
    ]);
    assert!(new_diagnostic(&fixture, "a.cc", "return 1", "return 0b1").is_some());
    assert_eq!(new_diagnostic(&fixture, "b.cc", "return 1", "return 0b1"), None);
    assert!(new_diagnostic(&fixture, "b.cc", "return 1", "return w").is_some());
    assert!(new_diagnostic(&fixture, "c.cc", "return 1", "return 0b1").is_some());
}

#[test]
fn a_header_of_both_languages_is_checked_in_both() {
    let fixture =
        Fixture::new(&[("a.h", "#pragma once\nstatic inline long f(int v) { return v; }\n")]);
    assert_eq!(new_diagnostic(&fixture, "a.h", "return v", "return v + 1"), None);
    let cast = new_diagnostic(&fixture, "a.h", "return v", "return (long)v");
    assert!(cast.unwrap().contains("-Wold-style-cast"));
}

#[test]
fn two_thousand_questions_and_warnings_are_all_heard() {
    let function = |n| format!("char f{n}(long v) {{ /*?v*/return v; }}\n");
    let fixture = Fixture::new(&[("a.cc", &(0..2000).map(function).collect::<String>())]);
    assert_eq!(types(&fixture, "a.cc"), ["long"; 2000]);
    assert_eq!(new_diagnostic(&fixture, "a.cc", "return v", "return v + 1"), None);
    assert!(
        new_diagnostic(&fixture, "a.cc", "f1999(long v) {", "g(long v) { char c = v;").is_some()
    );
}

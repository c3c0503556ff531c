//! The prefilter may drop only what certainly is no count.

use itertools::{Itertools, iproduct};
use shiftlint_lowering::Worker;
use shiftlint_syntax::{Hit, Language, prefilter};

use crate::config::Overrides;
use crate::pipeline::{Flagged, Run, check};
use crate::{Depth, Linter, Options, Rule, Source};

/// The parts of a loop. `@` marks its keyword, and the other capitals stand for the other parts.
struct Grammar {
    language: Language,
    file: &'static str,
    prelude: &'static str,
    function: &'static str,
    loops: &'static [&'static str],
    tests: &'static [&'static str],
    steps: &'static [&'static str],
    counts: &'static [&'static str],
}

const C: Grammar = Grammar {
    language: Language::Cpp,
    file: "a.cpp",
    prelude: "#define BITS 7\nunsigned get(); struct S { unsigned get(); };\n",
    function: "int NAME(unsigned v, unsigned w, S s) { int n = 0; unsigned t = 1; LOOP return n; }",
    loops: &[
        "@while (TEST) { STEP; COUNT; }",
        "@while/**/(TEST) COUNT, STEP;",
        "@do { COUNT; STEP; } while (TEST);",
        "@do COUNT, STEP; while (TEST);",
        "@for (; TEST; STEP) COUNT;",
        "@for (v = s.get() + w; TEST; COUNT) STEP;",
        "@for (v = w ? get() : sizeof \"a\" + v; TEST; STEP, COUNT) {}",
        "@for (;;) { if (!(TEST)) break; STEP; COUNT; }",
        "@for (;;) if (TEST) STEP, COUNT; else break;",
        "if (w) @while (TEST) { STEP; COUNT; } else while (w > 9) w--;",
        "if (w) @do { STEP; COUNT; } while (TEST); else get();",
    ],
    tests: &["v", "v != U'\\0'", "v > '\\x7f'", "0 < v", "(v) >= 0200", "v >> n", "t <= v / 16"],
    steps: &[
        "v >>= 7",
        "v /= 0200",
        "v /= 0xa",
        "v /= 1'000u",
        "(v) = (v) / (10)",
        "v = unsigned(v >> BITS)",
        "v >>= 1, v >>= 1",
        "w = v >> 4, v = w",
        "t += t",
        "t = 16 * t",
        "t <<= 4",
        "n += 3",
    ],
    counts: &["n++", "++n", "n = n + 1"],
};

const RUST: Grammar = Grammar {
    language: Language::Rust,
    file: "a.rs",
    prelude: "const BITS: u32 = 7;\n",
    function: "fn NAME(mut v: u32) -> u32 { let mut n: u32 = 0; let mut t: u32 = 1; LOOP n }",
    loops: &[
        "@while TEST { STEP; COUNT; }",
        "@while!!(TEST) { COUNT; STEP; }",
        "@while { STEP; COUNT; TEST } {}",
        "@loop { COUNT; STEP; if !(TEST) { break; } }",
        "@loop { if TEST { STEP; COUNT } else { break } }",
        "@for _ in 0..40 { let more: bool = TEST; if !more { break; } STEP; COUNT; }",
    ],
    tests: &["v != 0", "v > b'a' as u32 + 30", "0 < v", "v >> n > 0", "t <= v / 16"],
    steps: &[
        "v >>= 7",
        "v /= 010",
        "v /= 0o200",
        "v /= 1_000_u32",
        "v = v.wrapping_shr(BITS)",
        "v = v.div_euclid(10)",
        "let w = v >> 4; v = w",
        "t += t",
        "t = 16 * t",
        "n += 3",
    ],
    counts: &["n += 1", "n = n.wrapping_add(1)"],
};

impl Grammar {
    /// Each function with `@` still in it. Every loop meets every test and every step.
    fn functions(&self) -> impl Iterator<Item = String> {
        let parts = iproduct!(self.loops, self.tests, self.steps).zip(self.counts.iter().cycle());
        parts.enumerate().map(|(number, ((code, test, step), count))| {
            let code = code.replace("TEST", test).replace("STEP", step).replace("COUNT", count);
            self.function.replace("NAME", &format!("f{number}")).replace("LOOP", &code)
        })
    }

    fn is_dropped(&self, function: &str) -> bool {
        let hits = prefilter::hits(function.replace('@', "").as_bytes(), self.language, |_| true);
        !hits.iter().any(|hit| Some(hit.start()) == function.find('@'))
    }

    /// The lines of the loops that the later steps accept if they are given each.
    fn counts_among(&self, functions: &[String]) -> Vec<String> {
        let (mut text, mut hits) = (self.prelude.to_owned(), Vec::new());
        for function in functions {
            let start = text.len() + function.find('@').unwrap();
            text += &(function.replace('@', "") + "\n");
            hits.push(Hit::Loop(start..text.len()));
        }
        let overrides = Overrides { select: Some(Rule::ALL.into()), ..Overrides::default() };
        let options = Options { overrides, no_cache: true, ..Options::default() };
        let linter = Linter::with_worker(options, Worker::in_process()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let source = Source::new(folder.path().join(self.file), text.clone().into());
        let config = linter.settings.for_file(&source.path).unwrap();
        let run = Run { tools: &linter.tools, depth: Depth::Findings, progress: &|_| () };
        let report = check(run, vec![Flagged { source, config, hits }]);
        assert!(report.errors.is_empty(), "{:?}", report.errors);
        let file = &report.files[0];
        let too_dear =
            file.skipped.iter().filter(|it| it.staircase.is_some()).map(|it| &it.location);
        let places = file.findings.iter().map(|it| &it.location).chain(too_dear);
        places.map(|it| text.lines().nth(it.line - 1).unwrap().to_owned()).collect()
    }
}

#[test]
fn no_loop_that_the_prefilter_drops_is_a_count() {
    for grammar in [C, RUST] {
        let (dropped, kept): (Vec<_>, Vec<_>) =
            grammar.functions().partition(|it| grammar.is_dropped(it));
        let lost = grammar.counts_among(&dropped);
        assert!(lost.is_empty(), "{} are lost:\n{}", lost.len(), lost.iter().join("\n"));
        assert_eq!(grammar.counts_among(&kept[..1]).len(), 1, "the later steps accept nothing");
    }
}

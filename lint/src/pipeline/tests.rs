//! Each way out of the pipeline has its own reason.

mod prefilter;

use shiftlint_lowering::Worker;
use shiftlint_recurrence::Rejection;

use crate::config::Overrides;
use crate::reasons::{Assumption, Cause, NoFix, SkipReason};
use crate::{Applicability, Depth, FileReport, Fixer, Linter, Options, Rule, Source};

macro_rules! assert_matches {
    ($value:expr, $pattern:pat $(if $guard:expr)?) => {
        match $value {
            $pattern $(if $guard)? => {}
            ref other => panic!("{other:?} is not {}", stringify!($pattern)),
        }
    };
}

const VARINT: &str = "int n = 1; while (v >= 128) { v >>= 7; n++; } return n;";

fn linter(target: &str) -> Linter {
    let overrides = Overrides { targets: vec![target.parse().unwrap()], ..Overrides::default() };
    let options = Options { overrides, no_cache: true, ..Options::default() };
    Linter::with_worker(options, Worker::in_process()).unwrap()
}

fn check_with(linter: &Linter, depth: Depth, name: &str, text: &str) -> FileReport {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::new(folder.path().join(name), text.replace("@VARINT", VARINT).into());
    let mut report = linter.check_sources(vec![source], depth);
    assert!(report.errors.is_empty(), "{:?}", report.errors);
    report.files.remove(0)
}

fn x86() -> Linter {
    linter("x86_64-unknown-linux-gnu")
}

fn check(name: &str, text: &str) -> FileReport {
    check_with(&x86(), Depth::Fixes, name, text)
}

#[test]
fn a_skipped_candidate_says_why() {
    let reason = |text| check("a.c", text).skipped.remove(0).reason;
    assert_matches!(reason("int f(char *v) { @VARINT }"), SkipReason::NotInteger(_));
    assert_matches!(
        reason("int f(void) { unsigned v = 300; @VARINT }"),
        SkipReason::Rejected(Rejection::ConstantTripCount)
    );
    assert_matches!(
        reason("int f(unsigned v) { @VARINT } // shiftlint: allow(varint-size-loop)"),
        SkipReason::Allowed
    );
}

#[test]
fn a_staircase_is_skipped_if_its_rule_is_off_or_it_would_not_pay() {
    let text = "int f(unsigned v) { @VARINT }";
    let skipped = |linter| check_with(&linter, Depth::Fixes, "a.c", text).skipped.remove(0);
    let slow = skipped(linter("thumbv6m-none-eabi"));
    assert_matches!(slow.reason, SkipReason::WouldNotPay { .. });
    assert_eq!(slow.staircase.unwrap().value, "v");

    let overrides = Overrides { select: Some(Vec::new()), ..Overrides::default() };
    let options = Options { overrides, no_cache: true, ..Options::default() };
    let unselected = skipped(Linter::with_worker(options, Worker::in_process()).unwrap());
    assert_matches!(unselected.reason, SkipReason::NotSelected("varint-size-loop"));
}

#[test]
fn an_unconfirmed_candidate_says_why() {
    let cause = |name, text| check(name, text).unconfirmed.remove(0).cause;
    assert_matches!(
        cause("a.c", "int f(unsigned v) { int n = 1; while (v >>= STEP) n++; return n; }"),
        Cause::Undefined { name, .. } if name == "STEP"
    );
    assert_matches!(
        cause("a.c", "int f(unsigned v) { int n = 1; while (v >= ) { v >>= 7; n++; } return n; }"),
        Cause::DoesNotParse
    );
    let text = "fn f() -> u32 { let mut v = other::get(); let mut n = 1u32; \
                while v >= 128 { v >>= 7; n += 1; } n }";
    let unknown = cause("a.rs", text);
    assert_matches!(&unknown, Cause::UnknownType { unknown, .. } if unknown.expression == "v");
    assert_eq!(unknown.remedy(), "annotate its type");
}

#[test]
fn a_remedy_is_in_the_candidates_language() {
    let remedy = |name, text| check(name, text).unconfirmed.remove(0).cause.remedy();
    let c = "int f(unsigned v) { int n = 1; while (v >>= STEP) n++; return n; }";
    assert!(remedy("a.c", c).contains("-I"));
    let rust = "fn f(mut v: u32) -> u32 { let mut n = 0; while v > 0 { v >>= STEP; n += 1; } n }";
    assert!(remedy("a.rs", rust).contains("`const`"));
}

#[test]
fn only_what_looks_like_a_count_is_unconfirmed() {
    let c = |code| ("a.c", format!("void f(unsigned v, unsigned w, int n) {{ {code} }}"));
    let rust = |code| ("a.rs", format!("fn f(mut v: u32, mut n: u32, mut x: f64) {{ {code} }}"));
    for (name, text) in [
        c("while (v > LOW && w > LOW) { v /= 4; w /= 4; n++; }"),
        c("while (v > LOW) { n += v % 10; v /= 10; }"),
        c("while (v > LOW) v >>= 7;"),
        c("for (; v > 1; n++) if (w == DOWN) v /= 2; else v = (v + 1) / 2;"),
        c(
            "while (s->n >= 8) { *s->out++ = s->all; s->all >>= 8; s->n -= BITS; if (s->all > 1) n++; }",
        ),
        rust("while x.fract() != 0.0 { x *= 16.0 * BASE; n += 1; }"),
        rust("loop { v /= 10; n += 1; if None == v.checked_sub(1) { break; } }"),
    ] {
        let FileReport { unconfirmed, skipped, .. } = check(name, &text);
        assert!(unconfirmed.is_empty(), "{text}: {unconfirmed:?}");
        assert_matches!(skipped[0].reason, SkipReason::Unlikely(_) | SkipReason::NotInteger(_));
    }
}

#[test]
fn a_finding_without_a_fix_says_why() {
    let reason = |depth, text| check_with(&x86(), depth, "a.c", text).findings.remove(0).fix;
    assert_matches!(
        reason(Depth::Findings, "int f(unsigned v) { @VARINT }"),
        Err(NoFix::NotProvedYet)
    );
    let poisoned = "#define __builtin_clz(x) 0\n#define __builtin_clzl(x) 0\n\
                    #define __builtin_clzll(x) 0\nint f(unsigned v) { @VARINT }";
    assert_matches!(reason(Depth::Fixes, poisoned), Err(NoFix::NoRewrite(_)));
    let unused = "namespace dec { constexpr unsigned BASE = 10; }\n\
                  int f(unsigned v) { constexpr unsigned BASE = 16; int n = int(BASE) - 15;\n\
                  { using dec::BASE; while (v >= BASE) { v /= BASE; n++; } } return n; }";
    assert_matches!(check("a.cpp", unused).findings[0].fix, Err(NoFix::Refused(_)));
}

#[test]
fn an_unsafe_fix_says_what_it_assumes() {
    let assumed = |name, text| check(name, text).findings.remove(0).fix.unwrap().assumptions;
    assert_matches!(assumed("a.c", "int f(unsigned v) { @VARINT }")[..], []);
    assert_matches!(
        &assumed("a.c", "int f(long long v) { int n = 0; while (v) { v >>= 7; n++; } return n; }")[..],
        [Assumption::Excluded { value, inputs, .. }] if value == "v" && inputs == "negative"
    );
    assert_matches!(
        &assumed("a.hpp", "template <class T> int f(T v) { @VARINT }")[..],
        [Assumption::BuiltInInteger(name), ..] if name == "T"
    );
}

#[test]
fn each_rule_takes_its_own_staircase_and_no_other() {
    let overrides = Overrides { select: Some(Rule::ALL.into()), ..Overrides::default() };
    let options = Options { overrides, no_cache: true, ..Options::default() };
    let linter = Linter::with_worker(options, Worker::in_process()).unwrap();
    let counting = |step| format!("int n = 0; while (v) {{ v {step}; n++; }} return n;");
    let ladder = (1..5).map(|it| format!("if (v < (1u << {})) return {it};\n", 7 * it));
    let ladder: String = ladder.collect();
    let smear = |steps| {
        (0..steps).map(|it| format!("v |= v >> {}; ", 1 << it)).collect::<String>() + "return v;"
    };
    for (name, body) in [
        ("digit-count-loop", counting(">>= 4")),
        ("varint-size-loop", counting(">>= 7")),
        ("decimal-digit-loop", counting("/= 10")),
        ("bit-width-loop", counting(">>= 1")),
        ("size-ladder", ladder.clone() + "return 5;"),
        ("uneven-count", ladder.replace("21", "17") + "return 5;"),
        ("uneven-count", smear(4)),
        ("bit-smear", smear(5)),
        ("float-log-count", "return (int)floor(log2(v));".to_owned()),
        ("formatted-length", "return snprintf(0, 0, \"%u\", v);".to_owned()),
    ] {
        let text = format!("int f(unsigned v) {{ {body} }}");
        let FileReport { findings, skipped, .. } =
            check_with(&linter, Depth::Findings, "a.c", &text);
        let staircases = findings.into_iter().map(|it| it.staircase);
        let staircase = staircases.chain(skipped.into_iter().map(|it| it.staircase)).next();
        let recurrence = staircase.flatten().unwrap().recurrence;
        let takers = Rule::ALL.iter().filter(|rule| (rule.matches)(&recurrence));
        assert_eq!(takers.map(|rule| rule.name).collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn fixes_that_fit_together_take_one_round() {
    let (linter, mut errors) = (x86(), Vec::new());
    let text = "int f(unsigned v) { @VARINT }\nint g(unsigned v) { @VARINT }\n";
    let report = check_with(&linter, Depth::Fixes, "a.c", text);
    let fixer = Fixer { linter: &linter, allowed: Applicability::Safe, narrow: &|_| Ok(()) };
    let rewrite = fixer.rewrite(vec![report], &|_| (), &mut errors).remove(0);
    assert_eq!((rewrite.applied, rewrite.rounds.len(), errors.len()), (2, 1, 0));
    assert!(!String::from_utf8_lossy(&rewrite.after.source.text).contains("while"));
}

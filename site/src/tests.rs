//! Each test makes a site of the one loop in a short file. No compiler runs.

use std::collections::HashSet;

use itertools::Itertools;
use shiftlint_project::{IndexedFile, SymbolTable};
use shiftlint_syntax::Language::{self, *};
use shiftlint_syntax::{Body, Found, Source, function_around, prefilter};

use crate::environment::Variation;
use crate::reason::{Guess, NotInteger, Obstacle, Unresolved};
use crate::site::{Answers, Site};

const LOOP: &str = "while (v >= 128) { v >>= 7; n++; }";

fn with_site<T>(
    language: Language,
    code: &str,
    read: impl FnOnce(&Site) -> T,
) -> Result<T, Unresolved> {
    let code = code.replace("LOOP", LOOP);
    let file = IndexedFile::new(Source::new("a".into(), code.clone().into()), language);
    let (symbols, hidden) = (SymbolTable::new(file, &[], Box::new(Vec::new)), HashSet::new());
    let (text, hits) = (
        symbols.own.text(),
        prefilter::hits(code.as_bytes(), language, |it| {
            it == shiftlint_syntax::Trigger::OneBitLoop
        }),
    );
    let body =
        Body::new(text, code.as_bytes(), language, function_around(text, hits[0].start()).unwrap());
    let Some(Found::Candidate(candidate)) = body.candidate_at(&hits[0]) else { panic!("{code}") };
    Site::new(&body, &symbols, candidate, &|| &hidden, &Answers::new()).map(|site| read(&site))
}

#[test]
fn variables_are_locals_members_elements_and_pointees() {
    let variables = |language, code| {
        let describe = |site: &Site| {
            site.variables.iter().map(|it| format!("{} {}", it.ty.in_source, it.text)).join(", ")
        };
        with_site(language, code, describe).unwrap()
    };
    let code = "struct s { short n[2]; }; void f(struct s *p, long *v) { while (*v) { *v /= 10; p->n[1]++; } }";
    assert_eq!(variables(C, code), "long *v, short p->n[1]");
    assert_eq!(
        variables(Cpp, "void f(int x) { auto v = static_cast<long>(x); auto n = 0; LOOP }"),
        "long v, int n"
    );
    assert_eq!(
        variables(
            Rust,
            "fn f(v: &mut u64, mut n: u8) { while *v > 0 { let d = 10; *v /= d; n += 1; } }"
        ),
        "u64 *v, u8 n"
    );
}

#[test]
fn what_is_no_integer_arithmetic_says_why() {
    for (code, reason) in [
        ("void f(volatile int v, int n) { LOOP }", NotInteger::Qualified("volatile".into())),
        ("void f(int v, char *n) { LOOP }", NotInteger::Pointer("n".into())),
        ("struct S { int n : 3; void f(int v) { LOOP } };", NotInteger::BitField("n".into())),
        (
            "void f(int v, int n) { while (v) { v /= 10; n += g(v); } }",
            NotInteger::Calls("g".into()),
        ),
        ("void f(int v) { while (v) { v /= 10; if (v == 1) goto out; } out:; }", NotInteger::Jumps),
    ] {
        assert_eq!(with_site(Cpp, code, |_| ()), Err(reason.into()), "{code}");
    }
    let code = "void f(int v) { while (v) v /= kBase; }";
    assert_eq!(with_site(Cpp, code, |_| ()), Err(Unresolved::Unknown("kBase".into())));
}

#[test]
fn an_obstacle_keeps_the_site_and_says_why_it_has_no_fix() {
    for (language, code, obstacle) in [
        (C, "void f(int v, int n) {\n#pragma unroll\nLOOP }", Obstacle::Pragma),
        (Cpp, "void f(int &v, int &n) { LOOP }", Obstacle::Aliasing("v".into(), "n".into())),
        (
            Rust,
            "fn f(mut v: u64) { #[allow(unused)] while v > 0 { v /= 10; } }",
            Obstacle::Attribute,
        ),
    ] {
        assert_eq!(
            with_site(language, code, |it| it.obstacle.clone()),
            Ok(Some(obstacle)),
            "{code}"
        );
    }
}

#[test]
fn each_definition_of_a_name_is_a_variant() {
    let code = "#ifdef A\ntypedef long word;\n#else\ntypedef short word;\n#endif\nvoid f(word v, int n) { LOOP }";
    let probes = |site: &Site| {
        site.sample_variants().iter().map(|it| site.probe(it, &site.subject())).collect_vec()
    };
    let probes = with_site(C, code, probes).unwrap();
    assert!(
        probes[0].contains("typedef long word;") && probes[1].contains("typedef short word;"),
        "{probes:?}"
    );
}

#[test]
fn a_default_is_a_guess_unless_it_is_the_step() {
    let code =
        |test: &str| format!("#ifndef K\n#define K 7\n#endif\nvoid f(unsigned v) {{ {test} }}");
    let read = |site: &Site| (site.has(Variation::Step), site.environment.assumptions.clone());
    assert_eq!(with_site(C, &code("while (v) v >>= K;"), read), Ok((true, vec![])));
    assert_eq!(
        with_site(C, &code("while (v > K) v >>= 3;"), read),
        Ok((false, vec![Guess::Default("K".into())]))
    );
}

#[test]
fn only_a_standard_constraint_confines_a_template() {
    let is_confined = |head: &str| {
        with_site(Cpp, &format!("template <{head} T> void f(T v, int n) {{ LOOP }}"), |it| {
            it.has(Variation::ConfinedType)
        })
        .unwrap()
    };
    assert_eq!(
        ["std::unsigned_integral", "own::unsigned_integral", "class"].map(is_confined),
        [true, false, false]
    );
}

#[test]
fn the_code_before_a_loop_is_copied_as_far_as_it_is_arithmetic() {
    let facts = |before: &str| {
        with_site(C, &format!("void f(int v, int n) {{ {before} LOOP }}"), |it| {
            it.facts.replace(' ', "")
        })
        .unwrap()
    };
    assert!(
        facts("if (v < 0 || g()) return;")
            .starts_with("if((v<0)||(SHIFTLINT_ANY(bool))){\nreturn;")
    );
    assert_eq!(facts("v = g() & 0xff;"), "v=SHIFTLINT_ANY(int);\nv&=0xff;\n");
    assert_eq!(facts("assert(v > 0);"), "");
}

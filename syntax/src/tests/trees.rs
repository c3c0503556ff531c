use itertools::Itertools;

use super::with_body;
use crate::body::Body;
use crate::candidate::Found;
use crate::language::Language::{self, *};
use crate::prefilter::hits;
use crate::purpose::Twin;
use crate::tree::{ExprId, ExprKind, NodeKind};

fn shape(body: &Body, id: ExprId) -> String {
    let (kind, operands) = body.parts(id);
    let head = match kind {
        ExprKind::Name | ExprKind::Number => return body.spelling(&body.exprs[id].span),
        ExprKind::Binary(word) | ExprKind::Assign(word) | ExprKind::Member(word) => {
            word.to_string()
        }
        ExprKind::Cast(to) => body.spelling(to),
        other => format!("{other:?}"),
    };
    format!("[{head}{}]", operands.iter().map(|&it| format!(" {}", shape(body, it))).join(""))
}

fn first_shape(language: Language, code: &str) -> String {
    with_body(language, code, |body| shape(body, 0))
}

#[test]
fn all_languages_give_one_form() {
    let expected = "[+= [n [Dereference p]] [>> [u64 v] 7]]";
    let plain = |shape: String| shape.replace("[Parenthesized [Dereference p]]", "[Dereference p]");
    assert_eq!(plain(first_shape(C, "void f() { (*p).n += (u64)v >> 7; }")), expected);
    assert_eq!(
        plain(first_shape(Cpp, "void f() { (*p).n += static_cast<u64>(v) >> 7; }")),
        expected
    );
    assert_eq!(plain(first_shape(Rust, "fn f() { (*p).n += v as u64 >> 7; }")), expected);
}

#[test]
fn what_is_not_read_is_unknown() {
    assert_eq!(first_shape(Rust, "fn f() { n = 1 + count!(v); }"), "[= n [+ 1 [Unknown count]]]");
    assert_eq!(first_shape(Rust, "fn f() { n = if v { 1 } else { 2 }; }"), "[= n [Nested]]");
    with_body(C, "void f() { int a = ) 1; }", |body| {
        assert!(body.nodes.iter().any(|node| node.kind == NodeKind::Unknown));
    });
}

#[test]
fn a_name_means_the_innermost_variable() {
    let types = |language, code| {
        with_body(language, code, |body| {
            let mentions = body.tokens.iter().filter_map(|token| body.binding_at(token.start));
            mentions.map(|id| body.bindings[id].declared.type_name.clone()).join(" ")
        })
    };
    assert_eq!(types(Cpp, "int f(long v) { { short v = 1; g(v, s.v); } return v; }"), "short long");
    assert_eq!(types(Rust, "fn f(v: u8) { let v: u16 = v.into(); S { v: v }; }"), "u8 u16");
}

fn regions(language: Language, code: &str) -> Vec<(String, Option<Twin>)> {
    with_body(language, code, |body| {
        let found = hits(code.as_bytes(), language, |_| true)
            .into_iter()
            .filter_map(|it| body.candidate_at(&it));
        let describe = |found| match found {
            Found::Candidate(it) => (body.spelling(&it.region), body.twin_reason(&it)),
            Found::Unreadable(_) => ("unreadable".to_owned(), None),
        };
        found.map(describe).collect()
    })
}

#[test]
fn a_candidate_takes_in_the_return_that_ends_its_staircase() {
    let ladder =
        "if (v < 128) return 1; if (v < 16384) return 2; if (v < 2097152) return 3; return 4;";
    assert_eq!(regions(C, &format!("int f(int v) {{ g(); {ladder} }}")), [(ladder.into(), None)]);
    assert_eq!(regions(C, &format!("int f(int v) {{ {} }}", ladder.replace('2', "g(2)"))), []);
}

#[test]
fn the_fallback_of_a_builtin_is_its_twin() {
    let code =
        "int f(int v) {\n#if A\nreturn __builtin_clz(v);\n#else\nwhile (v) v >>= 1;\n#endif\n}";
    assert_eq!(regions(C, code)[0].1, Some(Twin::PortableBranch));
}

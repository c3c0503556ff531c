use super::with_body;
use crate::language::Language::{self, *};
use crate::tree::NodeKind;
use crate::tree::Use::{self, *};

fn in_function(language: Language, code: &str) -> String {
    match language {
        Rust => format!("fn f(mut v: u64) {{ {code} }}"),
        C | Cpp => format!("void f(unsigned v) {{ {code} }}"),
    }
}

#[track_caller]
fn assert_uses(language: Language, cases: &[(&str, Use)]) {
    for &(code, expected) in cases {
        let found = with_body(language, &in_function(language, code), |body| {
            body.use_at(body.tokens.iter().position(|token| token.text == "v").unwrap())
        });
        assert_eq!(found, expected, "{code}");
    }
}

#[test]
fn c_lends_a_variable_only_by_its_address() {
    assert_uses(
        C,
        &[
            ("(v) = 1;", Overwritten),
            ("v >>= 1;", Modified),
            ("a[v] = 1;", Read),
            ("a = b & v;", Read),
            ("p = (char *)&v;", Lent),
            ("MACRO(v);", Modified),
            ("assert(v);", Read),
        ],
    );
}

#[test]
fn cpp_may_bind_a_reference_wherever_the_variable_stands_alone() {
    assert_uses(
        Cpp,
        &[
            ("g(v);", Lent),
            ("g(v + 1);", Read),
            ("g(v++);", Modified),
            ("auto &r = ++v;", Lent),
            ("long copy = v;", Read),
            ("Wrapper w = v;", Lent),
            ("g(a ? v : b);", Lent),
            ("in >> v && a;", Modified),
            ("a = std::max(v, 1u);", Read),
            ("a = static_cast<long>(v);", Read),
        ],
    );
}

#[test]
fn rust_changes_a_variable_through_borrows_methods_and_patterns() {
    assert_uses(
        Rust,
        &[
            ("g(v);", Read),
            ("g(&mut v);", Modified),
            ("let p = &mut v as *mut u64;", Lent),
            ("v.add_assign(1);", Modified),
            ("(a, v) = g();", Modified),
            ("println!(\"{}\", v);", Read),
            ("let a = vec![0; v];", Read),
        ],
    );
}

#[test]
fn a_use_that_is_not_understood_is_a_write_and_an_escape() {
    assert_uses(Rust, &[("own!(v);", Lent)]);
    assert_uses(C, &[("asm(\"\" : \"=r\"(v));", Lent), ("WITH v DO 1;", Lent)]);
}

#[test]
fn a_value_is_live_until_every_path_overwrites_it() {
    let is_live = |language, code: &str| {
        with_body(language, &in_function(language, code), |body| {
            body.is_live_after(
                0,
                body.nodes.iter().rposition(|it| it.kind == NodeKind::Loop).unwrap(),
            )
        })
    };
    assert!(!is_live(C, "while (v) v >>= 7; v = 1; g(v);"));
    assert!(is_live(C, "while (v) v >>= 7; if (a) v = 1; g(v);"));
    assert!(is_live(C, "for (;;) { g(v); while (v) v >>= 7; }"));
    assert!(is_live(Rust, "while v > 0 { v >>= 7; } println!(\"{v}\");"));
}

//! Plans to statements, statements to lines, and lines into a file.

use shiftlint_recurrence::{Affine, Int, IntType, Interval, Levels, Outcome, Radix, Sign};
use shiftlint_syntax::apply;

use crate::*;

const C: Dialect = Dialect::C { counter: ZeroCounter::Builtin, avoids_casts: false };
const CPP: Dialect = Dialect::Cpp { counter: ZeroCounter::Standard, is_constexpr: false };
const RUST: Dialect = Dialect::Rust { version: 80, is_const: false, has_extremes: true, room: 96 };

/// The varint size of the 64-bit `v`, stored in `destination`.
fn varint(dialect: Dialect, type_name: &str, destination: Destination) -> Plan {
    let ty = IntType { width: 64, signed: false };
    let amount = Affine { base: 1, stride: 1 };
    Plan {
        dialect,
        value: Value {
            text: "v".into(),
            type_name: type_name.into(),
            ty,
            is_exact: true,
            may_be_wide: false,
            may_be_narrow: false,
            may_be_signed: false,
            may_be_character: false,
            is_confined: false,
            is_inferred: false,
            is_uninferred: false,
        },
        levels: Levels {
            radix: Radix::Two,
            step: 7,
            sign: Sign::NeverNegative,
            factor: 1,
            exponent: 7,
            strict: false,
            top: 9,
            sizes: Interval { min: Int::ZERO, max: u64::MAX.into() },
        },
        fewest_trips: 0,
        step: None,
        updates: vec![Update {
            destination,
            ty: IntType { width: 32, signed: true },
            type_name: None,
            outcome: Outcome::Counter { of: None, start: None, amount },
            source: None,
            result_type: None,
            start: None,
            stride: None,
            wraps: false,
        }],
        names: Temporaries::new("", |_| false),
    }
}

fn rewrite(plan: &Plan) -> Vec<Statement> {
    plan.rewrite(&plan.counts()[0]).unwrap()
}

fn printed(dialect: Dialect, statements: &[Statement]) -> String {
    Line::joined(&varint(dialect, "", Destination::Returned).print(statements))
}

#[test]
fn each_dialect_has_its_own_words() {
    let text = |dialect: Dialect, type_name| {
        printed(dialect.clone(), &rewrite(&varint(dialect, type_name, Destination::Returned)))
    };
    assert_eq!(text(C, "uint64_t"), "return (64 - __builtin_clzll(v | 1) + 6) / 7;");
    assert_eq!(text(CPP, "uint64_t"), "return (64 - std::countl_zero(v | 1) + 6) / 7;");
    assert_eq!(text(RUST, "u64"), "return (u64::BITS - (v | 1).leading_zeros()).div_ceil(7);");
}

#[test]
fn discards_and_comments_are_printed_by_language() {
    let statements = [
        Statement::Comment("Why.".into()),
        Statement::Discard(Expression::quoted("K")),
        Statement::Block(vec![Statement::DiscardType(Expression::quoted("T"))]),
    ];
    assert_eq!(printed(C, &statements), "/* Why. */\n(void)K;\n{\n\t(void)sizeof(T);\n}");
    assert_eq!(printed(RUST, &statements), "// Why.\nlet _ = K;\n{\n\tlet _: T;\n}");
}

#[test]
fn a_rewrite_knows_what_it_quotes() {
    let mut plan = varint(RUST, "Word", Destination::Assigned("self.n".into()));
    plan.step = Some(Named { text: "BITS".into(), has_count_type: true, may_be_expression: false });
    let statements = rewrite(&plan);
    assert_eq!(statements[0].quotes(), ["self.n", "Word", "v", "BITS"]);
}

#[test]
fn a_value_is_not_cast_twice_to_one_type() {
    let mut plan = varint(CPP, "wchar_t", Destination::Yielded);
    plan.value.may_be_signed = true;
    let mut count = plan.counts()[0];
    count.operand.mask = 0;
    let text = printed(CPP, &plan.rewrite(&count).unwrap());
    assert!(text.contains("countl_zero(static_cast<unsigned long long>(v))"), "{text}");
}

#[test]
fn long_rust_gets_temporaries_with_free_names() {
    let narrow = Dialect::Rust { version: 80, is_const: false, has_extremes: true, room: 60 };
    let mut plan = varint(narrow, "u64", Destination::Yielded);
    plan.names = Temporaries::new("", |name| ["bits", "bits2"].contains(&name));
    let text = printed(RUST, &rewrite(&plan));
    assert_eq!(text, "let bits3 = u64::BITS - (v | 1).leading_zeros();\nbits3.div_ceil(7)");
}

#[test]
fn old_rust_cannot_count_decimal_digits() {
    let old = Dialect::Rust { version: 60, is_const: false, has_extremes: true, room: 96 };
    let mut plan = varint(old, "u64", Destination::Returned);
    plan.levels = Levels { radix: Radix::Ten, step: 1, exponent: 1, top: 19, ..plan.levels };
    assert_eq!(plan.rewrite(&plan.counts()[0]), Err(Inexpressible::NoIlog10));
}

/// The source with what `edit` makes of the part between `«` and `»`.
fn edited(marked: &str, edit: impl Fn(Layout) -> shiftlint_syntax::Edit) -> String {
    let span = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
    let source = marked.replace(['«', '»'], "").into_bytes();
    String::from_utf8(apply(&source, [&edit(Layout::new(&source, span))])).unwrap()
}

fn block_with_init() -> Vec<Line> {
    let inner =
        vec![Statement::SourceComment(b"/* i = 0; */".into()), Statement::Init(b"i = 0".into())];
    varint(C, "", Destination::Returned).print(&[Statement::Block(inner)])
}

#[test]
fn lines_take_the_files_indentation_and_line_ends() {
    let text = edited("  «a\r\n    b»\r\n", |layout| layout.replace(&block_with_init()).edit);
    assert_eq!(text, "  {\r\n    /* i = 0; */\r\n    i = 0;\r\n  }\r\n");
}

#[test]
fn a_guard_has_lines_of_its_own() {
    let text = edited("\tx; «a;» y;\n", |layout| layout.guard(&[Line::new("b;")]).edit);
    let test = "#if defined(__GNUC__) || defined(__clang__)";
    assert_eq!(text, format!("\tx;\n{test}\n\tb;\n#else\n\ta;\n#endif\n\t y;\n"));
}

#[test]
fn the_kept_clause_is_found_by_its_place_and_not_by_its_text() {
    let layout = Layout::new(b"  a;\n", 2..4);
    for Placed { edit, init } in
        [Layout::replace, Layout::guard].map(|it| it(&layout, &block_with_init()))
    {
        assert!(edit.text[init.unwrap()..].starts_with(b"i = 0;\n"));
    }
}

#[test]
fn a_deleted_statement_leaves_no_stray_blank() {
    assert_eq!(edited("{\n  «a;»\n\n  b;\n", |layout| layout.delete()), "{\n  b;\n");
    assert_eq!(edited("{ «a;» b; }", |layout| layout.delete()), "{ b; }");
}

//! Plans to statements, statements to lines, and lines into a file.

use shiftlint_recurrence::{Affine, Int, IntType, Interval, Levels, Outcome, Radix, Sign};
use shiftlint_syntax::apply;

use crate::*;

const C: Dialect =
    Dialect::C { counter: ZeroCounter::Builtin, avoids_casts: false, is_constexpr: false };
const CPP: Dialect = Dialect::Cpp { counter: ZeroCounter::Standard, is_constexpr: false };
const RUST: Dialect = Dialect::Rust { version: 80, is_const: false, has_extremes: true, room: 96 };

/// The varint size of the 64-bit `v`, stored in `destination`.
fn varint(dialect: Dialect, type_name: &str, destination: Destination) -> Plan {
    let ty = IntType { width: 64, signed: false };
    let levels = Levels {
        radix: Radix::Two,
        step: 7,
        sign: Sign::NeverNegative,
        factor: 1,
        exponent: 7,
        strict: false,
        top: 9,
        sizes: Interval { min: Int::ZERO, max: u64::MAX.into() },
    };
    let mut plan = Plan::returning(dialect, Value::exact("v", type_name, ty), levels, 1);
    plan.updates[0].destination = destination;
    plan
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
    assert_eq!(text(C, "uint64_t"), "return (63 - __builtin_clzll(v | 1)) / 7 + 1;");
    assert_eq!(text(CPP, "uint64_t"), "return (63 - std::countl_zero(v | 1)) / 7 + 1;");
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
    plan.names = Temporaries::new("", &plan.levels, |name| ["bits", "bits2"].contains(&name));
    let text = printed(RUST, &rewrite(&plan));
    assert_eq!(text, "let bits3 = u64::BITS - (v | 1).leading_zeros();\nbits3.div_ceil(7)");
}

#[test]
fn a_falling_count_is_written_with_the_zeros() {
    let mut plan = varint(RUST, "u64", Destination::Yielded);
    plan.levels = Levels { step: 2, exponent: 2, top: 31, ..plan.levels };
    let amount = Affine { base: 32, stride: -1 };
    plan.updates[0].outcome = Outcome::Counter { of: None, start: None, amount };
    assert_eq!(printed(RUST, &rewrite(&plan)), "(v | 1).leading_zeros() / 2 + 1");
}

#[test]
fn behind_the_first_test_there_is_no_mask() {
    let plan = Plan { keeps_first_test: true, ..varint(C, "uint64_t", Destination::Yielded) };
    assert_eq!(printed(C, &rewrite(&plan)), "v >= 128 ? (63 - __builtin_clzll(v)) / 7 + 1 : 1");
}

/// The source with what `edit` makes of the part between `«` and `»`.
fn edited(marked: &str, edit: impl Fn(Layout) -> shiftlint_syntax::Edit) -> String {
    let span = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
    let source = marked.replace(['«', '»'], "").into_bytes();
    String::from_utf8(apply(&source, [&edit(Layout::new(&source, span))])).unwrap()
}

fn builtin() -> Guard<'static> {
    Guard { needs_builtin: true, ..Guard::default() }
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
    let text =
        edited("\tx; «a;» y;\n", |layout| layout.guard(&[Line::new("b;")], &builtin()).edit);
    let test = "#if defined(__GNUC__) || defined(__clang__)";
    assert_eq!(text, format!("\tx;\n{test}\n\tb;\n#else\n\ta;\n#endif\n\t y;\n"));
}

#[test]
fn the_kept_clause_is_found_by_its_place_and_not_by_its_text() {
    let layout = Layout::new(b"  a;\n", 2..4);
    for Placed { edit, init } in
        [layout.replace(&block_with_init()), layout.guard(&block_with_init(), &builtin())]
    {
        assert!(edit.text[init.unwrap()..].starts_with(b"i = 0;\n"));
    }
}

#[test]
fn a_deleted_statement_leaves_no_stray_blank() {
    assert_eq!(edited("{\n  «a;»\n\n  b;\n", |layout| layout.delete()), "{\n  b;\n");
    assert_eq!(edited("{ «a;» b; }", |layout| layout.delete()), "{ b; }");
}

//! The small C functions whose machine code is counted. Each is named `SAMPLE`.

use shiftlint_fixes::{Dialect, Line, Plan, Value, ZeroCounter};
use shiftlint_recurrence::{Count, Int, IntType, Shape, Sign};

use super::query::CostQuery;

/// What every function costs.
pub(super) const NOTHING: &str = "void SAMPLE(void) {}";
/// What a loop costs besides its rounds.
pub(super) const CONSTANT: &str = "int SAMPLE(void) { return 0; }";

/// In the data model that samples are compiled with, LP64.
fn type_name(IntType { width, signed }: IntType) -> String {
    let name = match width {
        ..=8 => "char",
        9..=16 => "short",
        17..=32 => "int",
        33..=64 => "long",
        _ => "__int128",
    };
    if signed { name.to_owned() } else { format!("unsigned {name}") }
}

fn function(input: IntType, body: &str) -> String {
    format!("int SAMPLE({} x) {{\n{body}\n}}", type_name(input))
}

fn input_type(query: &CostQuery, width: u32) -> IntType {
    IntType { width, signed: query.count.operand.sign != Sign::NeverNegative }
}

pub(super) fn bare_count(width: u32) -> String {
    function(IntType { width, signed: false }, "return __builtin_clzg(x);")
}

/// The count as a fix spells it. C has no 128-bit literals, so a count that needs some is costed
/// as its 64-bit twin.
pub(super) fn closed_form(query: &CostQuery, width: u32) -> String {
    let spelt = |width, count: &Count| {
        let input = input_type(query, width);
        Some(function(input, &statements(&plan(query, input), count)?))
    };
    let within_64_bits = |constant: u128| constant.min(u64::MAX.into());
    let mut twin = query.count;
    twin.operand.mask = within_64_bits(twin.operand.mask);
    twin.operand.divisor = within_64_bits(twin.operand.divisor);
    twin.from = twin.from.map(within_64_bits);
    twin.cap = twin.cap.map(|(from, cap)| (within_64_bits(from), cap));
    spelt(width, &query.count).or_else(|| spelt(64, &twin)).expect("C spells every 64-bit count")
}

fn statements(plan: &Plan, count: &Count) -> Option<String> {
    Some(Line::joined(&plan.print(&plan.rewrite(count).ok()?)))
}

/// The plan of a fix that returns the count of `x`, in C and with the builtin.
fn plan(query: &CostQuery, input: IntType) -> Plan {
    let dialect =
        Dialect::C { counter: ZeroCounter::Builtin, avoids_casts: false, is_constexpr: false };
    let value = Value::exact("x", &type_name(input), input);
    Plan::returning(dialect, value, query.levels, query.count.lowest)
}

/// One round of a loop, or one test of a ladder.
pub(super) fn one_step(query: &CostQuery, width: u32) -> String {
    let (step, sign) = (query.levels.step, query.count.operand.sign);
    let input = IntType { width, signed: matches!(sign, Sign::Magnitude | Sign::Complement) };
    let largest = input.values().max.min(Int::from(u64::MAX));
    let base = query.count.radix.base().saturating_pow(step).min(largest);
    let base = format!("({}){base}u", type_name(input));
    let repeated = |step, test| format!("int n = 0; do n++, {step}; while ({test}); return n;");
    let body = match (query.shape, sign) {
        // The empty assembly keeps the test a branch, as it is among its neighbours.
        (Shape::Ladder, _) => format!("if (x >= {base}) __asm__ volatile(\"\"); return 0;"),
        (_, Sign::Complement) => repeated(format!("x >>= {step}"), "x != 0 && x != -1"),
        _ => repeated(format!("x /= {base}"), "x"),
    };
    function(input, &body)
}

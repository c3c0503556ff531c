//! The small functions whose machine code is counted, as textual IR.

use std::fmt::Display;

use itertools::Itertools;
use shiftlint_recurrence::{Count, Int, IntType, Operand, Radix, Sign};

use super::CostQuery;

/// `bits * 77 >> 8` is `bits * log10(2)`, rounded down, for up to 128 bits.
const LOG10_OF_2: (u32, u32) = (77, 8);

/// A function, less its name.
pub(super) struct Sample {
    /// The width of its argument, `%x`.
    width: u32,
    returns: &'static str,
    body: Vec<String>,
    globals: String,
}

impl Sample {
    fn new(width: u32) -> Self {
        Self { width, returns: "i32", body: Vec::new(), globals: String::new() }
    }

    pub(super) fn text(&self, name: &str) -> String {
        let Self { width, returns, body, globals } = self;
        let body = body.join("\n");
        format!(
            "{globals}\ndefine {returns} @{name}(i{width} %x) nounwind {{\nentry:\n{body}\n}}\n"
        )
    }

    /// Appends an instruction and names its result.
    fn add(&mut self, instruction: String) -> String {
        let name = format!("%v{}", self.body.len());
        self.body.push(format!("{name} = {instruction}"));
        name
    }

    /// An instruction with two operands of the argument's width.
    fn wide(&mut self, op: &str, left: impl Display, right: impl Display) -> String {
        self.add(format!("{op} i{} {left}, {right}", self.width))
    }

    /// An instruction with two operands of the result's width.
    fn narrow(&mut self, op: &str, left: impl Display, right: impl Display) -> String {
        self.add(format!("{op} i32 {left}, {right}"))
    }

    fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let cast = if from < to { "zext" } else { "trunc" };
        if from == to { value.into() } else { self.add(format!("{cast} i{from} {value} to i{to}")) }
    }

    /// `value`, cut to fit a constant of the argument's width.
    fn literal(&self, value: impl Into<Int>) -> Int {
        value.into().min(IntType { width: self.width, signed: false }.values().max)
    }

    /// Counted at `width` bits.
    fn leading_zeros(&mut self, value: &str, width: u32, may_be_zero: bool) -> String {
        let value = self.resize(value, self.width, width);
        let call =
            format!("call i{width} @llvm.ctlz.i{width}(i{width} {value}, i1 {})", !may_be_zero);
        let zeros = self.add(call);
        self.resize(&zeros, width, 32)
    }

    /// Narrow values are widened first, as `__builtin_clzll` does.
    fn bits(&mut self, value: &str, may_be_zero: bool) -> String {
        let width = self.width.max(64);
        let zeros = self.leading_zeros(value, width, may_be_zero);
        self.narrow("sub", width, zeros)
    }

    /// An estimate from the bit width, corrected by one look-up in the powers of ten.
    fn decimal_digits(&mut self, value: &str) -> String {
        let (width, (multiplier, shift)) = (self.width, LOG10_OF_2);
        let powers = (0..=(width * multiplier) >> shift).map(|exponent| 10u128.pow(exponent));
        let powers = powers.map(|power| format!("i{width} {power}")).collect_vec();
        let (length, powers) = (powers.len(), powers.join(", "));
        self.globals = format!("@powers = private constant [{length} x i{width}] [{powers}]");

        let odd = self.wide("or", value, 1);
        let bits = self.bits(&odd, false);
        let scaled = self.narrow("mul", bits, multiplier);
        let estimate = self.narrow("lshr", scaled, shift);
        let address =
            self.add(format!("getelementptr inbounds i{width}, ptr @powers, i32 {estimate}"));
        let power = self.add(format!("load i{width}, ptr {address}"));
        let reached = self.wide("icmp uge", value, power);
        let correction = self.resize(&reached, 1, 32);
        self.narrow("add", estimate, correction)
    }

    fn size(&mut self, sign: Sign) -> String {
        if !matches!(sign, Sign::Magnitude | Sign::Complement) {
            return "%x".into();
        }
        let sign_bits = self.wide("ashr", "%x", self.width - 1);
        let complement = self.wide("xor", "%x", &sign_bits);
        if sign == Sign::Magnitude { self.wide("sub", complement, sign_bits) } else { complement }
    }

    /// `fixed` where `size predicate bound`, else `count`.
    fn unless(
        &mut self,
        size: &str,
        predicate: &str,
        bound: u128,
        fixed: u32,
        count: &str,
    ) -> String {
        let test = self.wide(&format!("icmp {predicate}"), size, self.literal(bound));
        self.add(format!("select i1 {test}, i32 {fixed}, i32 {count}"))
    }

    fn returning(mut self, value: impl Display) -> Self {
        self.body.push(format!("ret {} {value}", self.returns));
        self
    }
}

/// What every function costs.
pub(super) fn nothing() -> Sample {
    Sample { returns: "void", ..Sample::new(32) }.returning("")
}

/// What a loop costs besides its rounds.
pub(super) fn constant() -> Sample {
    Sample::new(32).returning(0)
}

pub(super) fn bare_count(width: u32) -> Sample {
    let mut sample = Sample::new(width);
    let zeros = sample.leading_zeros("%x", width, false);
    sample.returning(zeros)
}

/// Steps that do nothing, such as a division by one, are left to the optimiser.
pub(super) fn closed_form(width: u32, count: &Count) -> Sample {
    let Operand { sign, minus_one, divisor, mask, may_be_zero } = count.operand;
    let mut sample = Sample::new(width);
    let size = sample.size(sign);
    let operand = sample.wide("sub", &size, u8::from(minus_one));
    let operand = sample.wide("udiv", operand, sample.literal(divisor));
    let operand = sample.wide("or", operand, sample.literal(mask));
    let digits = match count.radix {
        Radix::Two => sample.bits(&operand, may_be_zero),
        Radix::Ten => sample.decimal_digits(&operand),
    };
    let scaled = sample.narrow("mul", digits, count.multiplier);
    let biased = sample.narrow("add", scaled, count.bias);
    let mut result = sample.narrow("udiv", biased, count.divisor);
    let [below, reaches] = if sign == Sign::Lowest { ["slt", "sge"] } else { ["ult", "uge"] };
    if let Some((from, cap)) = count.cap {
        result = sample.unless(&size, reaches, from, cap, &result);
    }
    if let Some(from) = count.from {
        result = sample.unless(&size, below, from, count.lowest, &result);
    }
    sample.returning(result)
}

/// `do { count++; x /= radix^step; } while (x != 0)`, with the sign's own division and test.
pub(super) fn round(query: &CostQuery) -> Sample {
    let (width, sign) = (query.width, query.count.operand.sign);
    let mut sample = Sample::new(width);
    let divisor = sample.literal(query.count.radix.base().saturating_pow(query.step));
    let step = match sign {
        Sign::Complement => format!("ashr i{width} %value, {}", query.step),
        Sign::Magnitude => format!("sdiv i{width} %value, {divisor}"),
        _ => format!("udiv i{width} %value, {divisor}"),
    };
    // A complemented value ends at 0 or -1.
    let ends = u8::from(sign == Sign::Complement);
    sample.body.push(format!(
        "br label %round
        round:
        %value = phi i{width} [%x, %entry], [%rest, %round]
        %count = phi i32 [0, %entry], [%more, %round]
        %more = add i32 %count, 1
        %rest = {step}
        %tested = add i{width} %rest, {ends}
        %again = icmp ugt i{width} %tested, {ends}
        br i1 %again, label %round, label %done
        done:"
    ));
    sample.returning("%more")
}

/// One test of a ladder. The empty assembly keeps it a branch, as it is among its neighbours.
pub(super) fn rung(query: &CostQuery) -> Sample {
    let mut sample = Sample::new(query.width);
    let bound = sample.literal(query.count.radix.base().saturating_pow(query.step));
    let test = sample.wide("icmp ult", "%x", bound);
    sample.body.push(format!(
        r#"br i1 {test}, label %done, label %higher
        higher:
        call void asm sideeffect "", ""()
        br label %done
        done:"#
    ));
    sample.returning(0)
}

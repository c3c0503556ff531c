//! Spellings for Rust, laid out as rustfmt would.

use itertools::Itertools;
use shiftlint_recurrence::{Count, Int, Radix, Sign};
use shiftlint_syntax::PRIMITIVES;

use crate::decimal;
use crate::expression::{Expression, Precedence, literal};
use crate::plan::{Destination, Plan, Update};
use crate::spelling::{Digits, Out, Spelling, Written, bind};
use crate::statement::Statement;

/// The minor version from which each item is stable, in `const fn` too.
const POW: u32 = 50;
const UNSIGNED_ABS: u32 = 51;
const BITS: u32 = 53;
const ILOG: u32 = 67;
const DIV_CEIL: u32 = 73;

/// rustfmt's limit for an `if` on one line.
const ONE_LINE_IF: usize = 50;
/// rustfmt breaks a chain of calls at 60 columns. This leaves room for one more call.
const ONE_LINE_CHAIN: usize = 45;
/// The widest operand that leaves room in a chain for `checked_ilog10` and its `map_or`.
const SHORT_OPERAND: usize = 16;
/// What an update may add to the formula on its line.
const UPDATE_WIDTH: usize = 40;

pub(crate) struct Rust<'a> {
    pub plan: &'a Plan,
    pub version: u32,
    pub is_const: bool,
    pub has_extremes: bool,
    pub room: usize,
}

/// An item of a type, such as `u64::BITS`, which holds `parts`.
fn associated(type_name: &str, item: &str, parts: &[&Expression]) -> Expression {
    let owner = Expression::quoted(type_name);
    Expression::new(format!("{owner}::{item}"), Precedence::Postfix, &[&[&owner], parts].concat())
}

fn power(base: u32, exponent: &Expression, update: &Update) -> Expression {
    let type_name = update.type_name.as_deref().unwrap_or("u32");
    associated(type_name, &format!("pow({base}, {exponent})"), &[exponent])
}

/// With an underscore before each three digits.
fn grouped(number: u128) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{}_{:03}", grouped(number / 1000), number % 1000),
    }
}

fn choose(condition: &Expression, then: &Expression, otherwise: &Expression) -> Expression {
    let mut text = format!("if {condition} {{ {then} }} else {{ {otherwise} }}");
    if text.len() > ONE_LINE_IF {
        text = format!("if {condition} {{\n\t{then}\n}} else {{\n\t{otherwise}\n}}");
    }
    Expression::new(text, Precedence::Choice, &[condition, then, otherwise])
}

impl Rust<'_> {
    fn bits_constant(&self) -> Expression {
        let value = &self.plan.value;
        match () {
            () if self.version >= BITS => associated(&value.type_name, "BITS", &[]),
            () if value.is_exact => Expression::atom(value.ty.width),
            () => associated(&value.type_name, "leading_zeros(0)", &[]),
        }
    }

    fn size(&self, sign: Sign) -> Expression {
        let value = &self.plan.value;
        let mut code = Expression::quoted(&value.text);
        if value.is_uninferred {
            code = code.passed_to(format!("core::convert::identity::<{}>", value.type_name));
            code.quotes.push(value.type_name.clone());
        }
        match sign {
            Sign::Magnitude if self.version >= UNSIGNED_ABS => code.method("unsigned_abs", &[]),
            Sign::Magnitude => {
                self.cast(code.method("wrapping_abs", &[]), &value.type_name.replacen('i', "u", 1))
            }
            Sign::Complement => {
                code.binary("^", &code.binary(">>", &self.bits_constant().plus(-1)))
            }
            Sign::NeverNegative | Sign::Lowest | Sign::Reinterpreted => code,
        }
    }

    /// The operand, and whether it can be zero. Sizes below `from` are raised to the top of level 0.
    fn operand(&self, count: &Count, out: &mut Out) -> (Expression, bool) {
        let operand = count.operand;
        let (mut code, mut may_be_zero) = (self.size(operand.sign), operand.may_be_zero);
        if let Some(from) = count.from {
            let floor = Expression::atom(literal(from - 1));
            may_be_zero =
                operand.mask == 0 && from - 1 - u128::from(operand.minus_one) < operand.divisor;
            code = self.extreme("max", &code, &floor, out);
        }
        code = code.plus(-i128::from(operand.minus_one)).scaled("/", operand.divisor);
        if operand.mask > 0 {
            code = code.binary("|", &Expression::atom(literal(operand.mask)));
        }
        (code, may_be_zero)
    }

    /// `max` and `min` are not `const`.
    fn extreme(
        &self,
        which: &str,
        code: &Expression,
        limit: &Expression,
        out: &mut Out,
    ) -> Expression {
        if !self.is_const && self.has_extremes {
            return code.method(which, &[limit]);
        }
        let names = &self.plan.names;
        let (operator, name) =
            if which == "max" { (">", &names.clamped) } else { ("<", &names.steps) };
        let mut code = code.clone();
        if code.precedence != Precedence::Atom {
            code = bind(name, code, out);
        }
        bind(name, choose(&code.binary(operator, limit), &code, limit), out)
    }

    fn has_powers(&self) -> bool {
        !self.is_const || self.version >= POW
    }

    /// One level is kept free, because the rewrite may get braces of its own.
    fn has_room(&self, width: usize) -> bool {
        width + 4 <= self.room
    }

    /// Gives long code a line of its own.
    fn shortened(&self, name: &str, code: Expression, out: &mut Out) -> Expression {
        let limit = self.room.saturating_sub(UPDATE_WIDTH).min(ONE_LINE_CHAIN);
        if code.width() > limit { bind(name, code, out) } else { code }
    }

    fn bits(&self, count: &Count, operand: Expression, may_be_zero: bool, out: &mut Out) -> Digits {
        let names = &self.plan.names;
        // `ilog2` holds at every width, where `BITS` names one.
        let reads_better = self.plan.value.is_inferred || (count.bias < 0 && count.multiplier == 1);
        if reads_better
            && self.version >= ILOG
            && !may_be_zero
            && count.operand.sign != Sign::Reinterpreted
        {
            return Digits::Log(operand.method("ilog2", &[]));
        }
        let bits_of = |operand: &Expression| {
            self.bits_constant().binary("-", &operand.method("leading_zeros", &[]))
        };
        let mut bits = bits_of(&operand);
        if !self.has_room("let bits = ;".len() + bits.width()) {
            bits = bits_of(&bind(&names.size, operand, out));
        }
        Digits::Count(self.shortened(&names.bits, bits, out))
    }

    fn decimal_digits(&self, mut operand: Expression, may_be_zero: bool, out: &mut Out) -> Digits {
        let (names, zero) = (&self.plan.names, Expression::atom(0));
        let log = operand.method("ilog10", &[]);
        if !may_be_zero {
            return Digits::Log(log);
        }
        if self.is_const {
            let digits = choose(&operand.binary(">", &zero), &log.plus(1), &zero);
            return Digits::Count(bind(&names.digits, digits, out));
        }
        if operand.width() > SHORT_OPERAND {
            operand = bind(&names.size, operand, out);
        }
        let digits = operand.followed_by(".checked_ilog10().map_or(0, |log| log + 1)", &[]);
        Digits::Count(self.shortened(&names.digits, digits, out))
    }

    /// Decimal digits where there is no `ilog10`.
    fn looked_up(&self, count: &Count, mut operand: Expression, out: &mut Out) -> Digits {
        let (value, names) = (&self.plan.value, &self.plan.names);
        let (element, table) =
            (format!("u{}", value.most_bits), names.powers_of_ten.to_uppercase());
        let mut powers = decimal::powers_of_ten(self.plan);
        powers.retain(|power| power.ilog2() < value.most_bits);
        let declarator = format!("const {table}: &[{element}; {}]", powers.len());
        let rows = powers.into_iter().map(grouped).collect_vec();
        let rows = if value.most_bits < 32 { vec![rows.join(", ")] } else { rows };
        out.insert(0, Statement::Table { declarator, rows });
        if !value.is_exact || (value.may_be_signed && count.operand.sign != Sign::Magnitude) {
            operand = self.cast(operand, &element);
        }
        if operand.precedence != Precedence::Atom {
            operand = bind(&names.size, operand, out);
        }
        let bits = Digits::Zeros(value.most_bits, operand.method("leading_zeros", &[]));
        let estimate = decimal::estimate(self.plan, &bits, out);
        let power = Expression::atom(table)
            .followed_by(&format!("[{estimate} as {}]", self.plan.index_type), &[]);
        let reaches = self.cast(operand.binary(">=", &power), "u32");
        Digits::Count(bind(&names.digits, estimate.binary("+", &reaches), out))
    }
}

impl Spelling for Rust<'_> {
    fn digits(&self, count: &Count, out: &mut Out) -> Written<Digits> {
        let (operand, may_be_zero) = self.operand(count, out);
        let operand = self.shortened(&self.plan.names.size, operand, out);
        Ok(match count.radix {
            Radix::Two => self.bits(count, operand, may_be_zero, out),
            Radix::Ten if self.version < ILOG => self.looked_up(count, operand, out),
            Radix::Ten => self.decimal_digits(operand, may_be_zero, out),
        })
    }

    fn zeros(&self, count: &Count) -> Option<(u32, Expression)> {
        let (value, operand) = (&self.plan.value, self.operand(count, &mut Vec::new()).0);
        (value.is_exact && count.radix == Radix::Two && operand.width() <= SHORT_OPERAND)
            .then(|| (value.ty.width, operand.method("leading_zeros", &[])))
    }

    fn tested(&self, from: u128, then: &Expression, count: &Count, _: &Out) -> Expression {
        let is_small = self.size(count.operand.sign).binary("<", &Expression::atom(literal(from)));
        choose(&is_small, &Expression::atom(count.lowest), then)
    }

    fn div_ceil(&self, dividend: &Expression, divisor: &Expression) -> Option<Expression> {
        (self.version >= DIV_CEIL).then(|| dividend.method("div_ceil", &[divisor]))
    }

    fn limited(&self, formula: Expression, count: &Count, out: &mut Out) -> Expression {
        let Some((_, cap)) = count.cap else { return formula };
        let formula = self.shortened(&self.plan.names.steps, formula, out);
        self.extreme("min", &formula, &Expression::atom(cap), out)
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Expression> {
        let value = &self.plan.value;
        let same_type = update.type_name.as_deref().unwrap_or("u32") == value.type_name;
        // rustc would warn of the start value that nothing reads.
        let keeps_start = matches!(update.destination, Destination::Modified(_));
        (same_type && !value.may_be_signed && !keeps_start && self.has_powers())
            .then(|| self.size(Sign::NeverNegative).method("next_power_of_two", &[]))
    }

    fn power_of_ten(&self, exponent: &Expression, update: &Update, _: &mut Out) -> Expression {
        power(10, exponent, update)
    }

    fn power_of_two(&self, exponent: &Expression, update: &Update) -> Expression {
        match update.destination {
            Destination::Modified(_) => Expression::atom(1).binary("<<", exponent),
            _ if self.has_powers() => power(2, exponent, update),
            _ => {
                let type_name = update.type_name.as_deref().unwrap_or("u32");
                let one = match PRIMITIVES.contains(&type_name) {
                    true => Expression::atom(format!("1{type_name}")),
                    false => self.cast(Expression::atom(1), type_name),
                };
                one.binary("<<", exponent)
            }
        }
    }

    fn cast(&self, code: Expression, type_name: &str) -> Expression {
        code.cast(type_name, |code| {
            (format!("{} as {type_name}", code.within(Precedence::Prefix)), Precedence::Cast)
        })
    }

    fn count_type(&self) -> &'static str {
        "u32"
    }

    fn count_holds(&self, least: i128, greatest: i128) -> bool {
        least >= 0 && greatest < 1 << 30
    }

    fn constant(&self, value: Int, update: &Update) -> Expression {
        if update.ty.width == 1 { Expression::atom(value != 0) } else { Expression::atom(value) }
    }

    fn fits(&self, statement: &Statement) -> bool {
        statement.is_comment()
            || self.print(statement).iter().all(|line| self.has_room(line.depth + line.text.len()))
    }

    fn temporary(&self, name: &str, _: &str) -> String {
        format!("let {name}")
    }

    /// Behind a reference, a constant is not copied for each use.
    fn brackets(&self) -> [&'static str; 2] {
        ["&[", "]"]
    }

    fn discard(&self, value: &Expression) -> String {
        format!("let _ = {value};")
    }

    fn discard_type(&self, type_name: &Expression) -> String {
        format!("let _: {type_name};")
    }

    fn comment(&self, text: &str) -> String {
        format!("// {text}")
    }
}

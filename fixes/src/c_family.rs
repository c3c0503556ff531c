//! Spellings for C and C++.
//!
//! The operand is counted as an `unsigned long long`, which has 64 bits in every data model, so
//! that one text holds where `int` or `long` is narrower.

use itertools::Itertools;
use shiftlint_recurrence::{Count, Int, Operand, Radix, Sign};

use crate::decimal;
use crate::expression::{Expression, Precedence, literal};
use crate::helper::{Counts, Helper, Takes};
use crate::plan::{Destination, Dialect, Plan, Update, ZeroCounter};
use crate::spelling::{Digits, Inexpressible, Out, Spelling, Written, bind};
use crate::statement::Statement;

const WIDEST: &str = "unsigned long long";
const POWERS_IN_64_BITS: usize = 20;

pub(crate) struct CFamily<'a> {
    pub plan: &'a Plan,
    pub counter: &'a ZeroCounter,
}

fn number(value: u128) -> Expression {
    Expression::atom(literal(value) + if value > i64::MAX as u128 { "u" } else { "" })
}

fn choose(condition: &Expression, then: &Expression, otherwise: &Expression) -> Expression {
    let [test, chosen] = [condition, then].map(|code| code.within(Precedence::Other));
    let text = format!("{test} ? {chosen} : {otherwise}");
    Expression::new(text, Precedence::Choice, &[condition, then, otherwise])
}

impl CFamily<'_> {
    /// Whether the value can go to a function of `<bit>` without a cast.
    fn suits_bit_header(&self) -> bool {
        let value = &self.plan.value;
        *self.counter == ZeroCounter::Standard
            && !(value.may_be_signed || value.may_be_wide() || value.may_be_character)
    }

    fn is_constexpr(&self) -> bool {
        matches!(
            self.plan.dialect,
            Dialect::C { is_constexpr: true, .. } | Dialect::Cpp { is_constexpr: true, .. }
        )
    }

    /// An expression has no room for a declaration, nor has a C++11 constexpr function.
    fn can_declare(&self) -> bool {
        !self.is_constexpr()
            && self.plan.updates.iter().all(|it| it.destination != Destination::Yielded)
    }

    /// An unsigned type that holds the value. C89 has no `long long`, so it is the last choice.
    fn unsigned_type(&self) -> String {
        let value = &self.plan.value;
        match value.type_name.as_str() {
            _ if value.may_be_wide() && value.is_exact => "__uint128_t".to_owned(),
            // gcc warns if a narrower type is widened in two steps.
            "int" => "unsigned".to_owned(),
            "long" | "long int" => "unsigned long".to_owned(),
            name if name.ends_with("int32_t") || name.ends_with("int64_t") => {
                name.replacen("int", "uint", 1)
            }
            _ => WIDEST.to_owned(),
        }
    }

    /// The value, or what stands for it if it is negative, and whether that is a cast of it.
    fn size(&self, sign: Sign, out: &Out) -> (Expression, bool) {
        let name = &self.plan.names.magnitude;
        let is_named =
            |it: &Statement| matches!(it, Statement::Temporary { name: own, .. } if own == name);
        if !matches!(sign, Sign::NeverNegative | Sign::Lowest) && out.iter().any(is_named) {
            return (Expression::atom(name), true);
        }
        let value = Expression::quoted(&self.plan.value.text);
        let unsigned = |code: Expression| self.cast(code, &self.unsigned_type());
        // Where `char` is unsigned, gcc warns of a test that is always false.
        let is_plain_char = sign == Sign::Magnitude && self.plan.value.type_name == "char";
        let is_negative =
            value.binary(if is_plain_char { "<=" } else { "<" }, &Expression::atom(0));
        match sign {
            Sign::Magnitude => (
                choose(
                    &is_negative,
                    &Expression::atom(0).binary("-", &unsigned(value.clone())),
                    &unsigned(value),
                ),
                true,
            ),
            Sign::Complement => {
                let text = format!("~{}", value.within(Precedence::Prefix));
                let complement = Expression::new(text, Precedence::Prefix, &[&value]);
                (unsigned(choose(&is_negative, &complement, &value)), true)
            }
            Sign::Reinterpreted => (unsigned(value), true),
            Sign::NeverNegative | Sign::Lowest => (value, false),
        }
    }

    /// The operand before its mask, and whether its type is surely unsigned and no narrower than `int`.
    fn reduced(&self, count: &Count, out: &Out) -> (Expression, bool) {
        let value = &self.plan.value;
        let (mut code, mut is_cast) = self.size(count.operand.sign, out);
        let computes = count.operand.minus_one || count.operand.divisor > 1;
        let is_generic = value.may_be_wide() && !value.is_exact;
        if !is_cast && !is_generic && (value.may_be_signed || (computes && value.may_be_narrow)) {
            (code, is_cast) = (self.cast(code, &self.unsigned_type()), true);
        }
        let code =
            code.plus(-i128::from(count.operand.minus_one)).scaled("/", count.operand.divisor);
        (code, is_cast || !(value.may_be_narrow || is_generic))
    }

    fn masked(code: Expression, mask: u128, suffix: &str) -> Expression {
        if mask == 0 { code } else { code.binary("|", &Expression::atom(literal(mask) + suffix)) }
    }

    /// The bits of an operand that has that width, or that widens to it.
    fn bits_of(&self, operand: &Expression, width: u32) -> Digits {
        let name = match self.counter {
            ZeroCounter::Standard => "std::countl_zero",
            _ => "__builtin_clzll",
        };
        Digits::Zeros(width, operand.passed_to(name))
    }

    fn call(
        &self,
        helper: &Helper,
        reduced: Expression,
        is_unsigned: bool,
        mask: u128,
    ) -> Written<Digits> {
        let value = &self.plan.value;
        if value.most_bits > helper.width {
            return Err(Inexpressible::NarrowHelper);
        }
        let keeps_type = is_unsigned && !value.may_be_signed;
        let is_taken = match helper.takes {
            Takes::AnyUnsigned => is_unsigned,
            _ if keeps_type && value.type_name == helper.parameter => true,
            Takes::SameWidth => keeps_type && value.is_exact && value.ty.width == helper.width,
            Takes::SameType => false,
        };
        let operand = if is_taken { reduced } else { self.cast(reduced, &helper.parameter) };
        let call = Self::masked(operand, mask, "").passed_to(&helper.name);
        let call = if helper.returns_int { call } else { self.cast(call, "int") };
        Ok(match helper.counts {
            Counts::LeadingZeros => Digits::Zeros(helper.width, call),
            Counts::FloorLog2 => Digits::Log(call),
            Counts::BitWidth | Counts::DecimalDigits => Digits::Count(call),
        })
    }

    fn bit_width(&self, count: &Count, out: &mut Out) -> Written<Digits> {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let is_long = matches!(count.operand.sign, Sign::Magnitude | Sign::Complement);
        if is_long && self.can_declare() && !value.may_be_wide() {
            let size = self.size(count.operand.sign, out).0;
            bind_unsigned(&self.plan.names.magnitude, &self.unsigned_type(), size, out);
        }
        let (reduced, is_unsigned) = self.reduced(count, out);
        let is_plain = !count.operand.minus_one && count.operand.divisor == 1;
        // The result of `bit_width` has the argument's type in older libraries.
        let standard =
            |it: Expression| Digits::Count(self.cast(it.passed_to("std::bit_width"), "int"));
        if is_plain && count.divisor == 1 && self.plan.step.is_none() && self.suits_bit_header() {
            return Ok(standard(Self::masked(reduced, mask, "u")));
        }
        // Where a 128-bit type counts as an unsigned integer, `<bit>` takes it too.
        let is_any_unsigned = value.may_be_wide() && value.is_confined && !value.may_be_signed;
        if *self.counter == ZeroCounter::Standard && is_any_unsigned && is_plain && mask < 1 << 15 {
            let operator = if mask > 0 { "|" } else { "+" };
            return Ok(standard(reduced.binary(operator, &Expression::atom(literal(mask) + "u"))));
        }
        self.bits(reduced, is_unsigned, count, out)
    }

    fn bits(
        &self,
        reduced: Expression,
        is_unsigned: bool,
        count: &Count,
        out: &mut Out,
    ) -> Written<Digits> {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let keeps_width = value.is_exact && !value.may_be_signed && value.ty.width >= 32;
        Ok(match self.counter {
            ZeroCounter::Helper(helper) => return self.call(helper, reduced, is_unsigned, mask),
            _ if value.may_be_wide() => Digits::Count(self.wide_bit_width(reduced, count, out)),
            ZeroCounter::Builtin => {
                self.bits_of(&Self::masked(reduced, mask, if is_unsigned { "" } else { "u" }), 64)
            }
            _ if keeps_width => self.bits_of(&Self::masked(reduced, mask, ""), value.ty.width),
            _ if mask > 0 => self.bits_of(&Self::masked(reduced, mask, "ull"), 64),
            _ => self.bits_of(&self.cast(reduced, WIDEST), 64),
        })
    }

    /// Counts in halves: `<bit>` refuses 128 bits in strict modes, and the builtin always does.
    fn wide_bit_width(&self, reduced: Expression, count: &Count, out: &mut Out) -> Expression {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let mut upper = if value.is_exact {
            reduced.binary(">>", &Expression::atom(64))
        } else {
            // Half the type's own width, since a shift by 64 would draw a warning in a narrow one.
            let size = Expression::quoted(&value.text).passed_to("sizeof");
            let upper = reduced.binary(">>", &size.clone().scaled("*", 4));
            choose(&size.binary(">", &Expression::atom(8)), &upper, &Expression::atom(0))
        };
        if value.may_be_signed && !value.is_exact && count.operand.minus_one {
            // This runs before the count's own guard, and the smallest value would overflow.
            let is_positive = Expression::quoted(&value.text).binary(">", &Expression::atom(0));
            upper = choose(&is_positive, &upper, &Expression::atom(0));
        }
        let high = bind_unsigned(&self.plan.names.high, WIDEST, self.cast(upper, WIDEST), out);
        let low = Self::masked(self.cast(reduced, WIDEST), mask, "");
        choose(&high, &self.bits_of(&high, 128).plus(0), &self.bits_of(&low, 64).plus(0))
    }

    /// Declares the table of powers of ten, unless that is done.
    fn power(&self, exponent: &Expression, out: &mut Out) -> Expression {
        if let Some(function) = &self.plan.power_function {
            return exponent.passed_to(function);
        }
        let (name, value) = (&self.plan.names.powers_of_ten, &self.plan.value);
        if !out.iter().any(|statement| matches!(statement, Statement::Table { .. })) {
            let mut powers = decimal::powers_of_ten(self.plan);
            powers.truncate(POWERS_IN_64_BITS);
            let bits = 1 + powers.last().map_or(0, |it| it.ilog2());
            let is_own = value.is_exact && !value.may_be_signed && bits <= value.ty.width;
            let element = match () {
                () if is_own => &value.type_name,
                () if bits <= 32 => "unsigned long",
                () => WIDEST,
            };
            // Before C++23 a constexpr function may hold no static variable.
            let storage = if self.is_constexpr() { "const" } else { "static const" };
            let rows =
                [0..7, 7..11, 11..14, 14..17, 17..19, 19..20].into_iter().filter_map(|row| {
                    let row = powers
                        .get(row.start..row.end.min(powers.len()))
                        .filter(|it| !it.is_empty())?;
                    Some(row.iter().map(|power| format!("{power}u")).join(", "))
                });
            let declarator = format!("{storage} {element} {name}[]");
            out.insert(0, Statement::Table { declarator, rows: rows.collect() });
        }
        Expression::atom(name).followed_by(&format!("[{exponent}]"), &[exponent])
    }

    fn decimal_digits(&self, count: &Count, out: &mut Out) -> Written<Digits> {
        let names = &self.plan.names;
        if self.plan.value.may_be_wide() {
            return Err(Inexpressible::WideTable);
        }
        if let Some(helper) = self.decimal_helper() {
            let (reduced, is_unsigned) = self.reduced(count, out);
            return self.call(helper, reduced, is_unsigned, 0);
        }

        // The operand is needed twice, so one that is computed gets a name.
        let (size, is_computed) = self.size(count.operand.sign, out);
        if is_computed {
            bind_unsigned(&names.magnitude, &self.unsigned_type(), size, out);
        }
        let (mut operand, is_unsigned) = self.reduced(count, out);
        if operand.precedence > Precedence::Postfix || operand.is_cast() {
            let type_name = if is_unsigned
                && !self.plan.value.may_be_signed
                && self.plan.value.ty.width >= 32
            {
                self.plan.value.type_name.clone()
            } else {
                self.unsigned_type()
            };
            let name = if count.operand.divisor > 1 { &names.quotient } else { &names.size };
            operand = bind_unsigned(name, &type_name, operand, out);
        }
        let never_zero = Count { operand: Operand { mask: 1, ..count.operand }, ..*count };
        let bits = self.bits(operand.clone(), is_unsigned, &never_zero, out)?;
        let estimate = decimal::estimate(self.plan, &bits, out);
        let power = self.power(&estimate, out);
        Ok(match count.bias {
            ..0 => Digits::Log(estimate.binary("-", &operand.binary("<", &power))),
            _ => Digits::Count(estimate.binary("+", &operand.binary(">=", &power))),
        })
    }

    fn decimal_helper(&self) -> Option<&Helper> {
        match self.counter {
            ZeroCounter::Helper(helper) if helper.counts == Counts::DecimalDigits => Some(helper),
            _ => None,
        }
    }

    fn reaches(&self, from: u128, count: &Count, out: &Out) -> Expression {
        let size = self.size(count.operand.sign, out).0;
        match from {
            1 => size.binary(">", &Expression::atom(0)),
            _ => size.binary(">=", &number(from)),
        }
    }
}

fn bind_unsigned(name: &str, type_name: &str, value: Expression, out: &mut Out) -> Expression {
    out.push(Statement::Temporary {
        name: name.to_owned(),
        type_name: Some(type_name.to_owned()),
        value,
    });
    Expression::atom(name)
}

impl Spelling for CFamily<'_> {
    fn digits(&self, count: &Count, out: &mut Out) -> Written<Digits> {
        let limits = count.from.max(count.cap.map(|cap| cap.0)).unwrap_or(0);
        match count.radix {
            _ if limits.max(count.operand.mask).max(count.operand.divisor)
                > u128::from(u64::MAX) =>
            {
                Err(Inexpressible::WideLiteral)
            }
            Radix::Two => self.bit_width(count, out),
            Radix::Ten => self.decimal_digits(count, out),
        }
    }

    fn zeros(&self, count: &Count) -> Option<(u32, Expression)> {
        let (reduced, is_unsigned) = self.reduced(count, &Vec::new());
        match self.bits(reduced, is_unsigned, count, &mut Vec::new()) {
            Ok(Digits::Zeros(width, zeros)) if count.radix == Radix::Two => Some((width, zeros)),
            _ => None,
        }
    }

    fn div_ceil(&self, _: &Expression, _: &Expression) -> Option<Expression> {
        None
    }

    fn tested(&self, from: u128, then: &Expression, count: &Count, out: &Out) -> Expression {
        choose(&self.reaches(from, count, out), then, &Expression::atom(count.lowest))
    }

    fn limited(&self, mut formula: Expression, count: &Count, out: &mut Out) -> Expression {
        let takes_zero = *self.counter == ZeroCounter::Standard && count.radix == Radix::Two;
        // The look-up takes three times as long as the loop does on one digit.
        let looks_up = count.radix == Radix::Ten && self.decimal_helper().is_none();
        let is_tested = (count.operand.may_be_zero && !takes_zero) || looks_up;
        // The test that the plan keeps does for this one.
        if (count.from.is_some() || is_tested) && !self.plan.keeps_first_test {
            let from = count.from.unwrap_or_else(|| self.plan.levels.start_of(1).as_u128());
            formula = self.tested(from, &formula, count, out);
        }
        let Some((from, cap)) = count.cap else { return formula };
        if !self.can_declare() || self.plan.keeps_first_test {
            return choose(&self.reaches(from, count, out), &Expression::atom(cap), &formula);
        }
        // A minimum needs no branch.
        let (digits, cap) = (bind(&self.plan.names.uncapped, formula, out), Expression::atom(cap));
        choose(&digits.binary("<", &cap), &digits, &cap)
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Expression> {
        let value = &self.plan.value;
        (update.type_name.as_ref() == Some(&value.type_name) && self.suits_bit_header())
            .then(|| Expression::quoted(&value.text).passed_to("std::bit_ceil"))
    }

    fn power_of_ten(&self, exponent: &Expression, update: &Update, out: &mut Out) -> Expression {
        let (entry, value) = (self.power(exponent, out), &self.plan.value);
        let has_own_type = value.is_exact
            && !value.may_be_signed
            && value.ty.width == 64
            && update.type_name.as_ref() == Some(&value.type_name);
        if has_own_type {
            entry
        } else {
            self.cast(entry, update.type_name.as_deref().unwrap_or("int"))
        }
    }

    fn power_of_two(&self, exponent: &Expression, update: &Update) -> Expression {
        let one = update.type_name.as_ref().map(|name| self.cast(Expression::atom(1), name));
        one.unwrap_or(Expression::atom(1)).binary("<<", exponent)
    }

    fn is_promoted(&self, update: &Update) -> bool {
        let value = &self.plan.value;
        let may_be_narrow = value.may_be_narrow || (value.may_be_wide() && !value.is_exact);
        update.ty.width < 32
            || (may_be_narrow && update.type_name.as_ref() == Some(&value.type_name))
    }

    /// C leaves a left shift of or into the sign bit undefined, which the IR does not show. A whole
    /// shift is as safe as its rounds only if it starts at zero or above and is not cut between them.
    fn may_shift_a_sign(&self, update: &Update) -> bool {
        let is_cut = update.type_name.is_some() && self.is_promoted(update);
        update.ty.signed && (is_cut || update.start.is_none_or(|start| start < 0))
    }

    fn addend_type<'u>(&self, update: &'u Update) -> Option<&'u str> {
        let type_name = update.type_name.as_deref().filter(|_| !self.is_promoted(update))?;
        // gcc sees a change of sign in a cast from `int` to 128 bits.
        Some(if update.ty.width > 64 && !update.ty.signed { "unsigned" } else { type_name })
    }

    fn cast(&self, code: Expression, type_name: &str) -> Expression {
        code.cast(type_name, |code| match self.plan.dialect {
            Dialect::Cpp { .. } => {
                (format!("static_cast<{type_name}>({code})"), Precedence::Postfix)
            }
            _ => (format!("({type_name}){}", code.within(Precedence::Prefix)), Precedence::Prefix),
        })
    }

    fn convert(&self, code: Expression, type_name: &str, update: &Update) -> Expression {
        let avoids_casts = matches!(self.plan.dialect, Dialect::C { avoids_casts: true, .. });
        // A mask shows that the value fits. gcc still warns if the type is narrower than `int`.
        if avoids_casts && !update.ty.signed && update.ty.width >= 32 {
            code.binary("&", &Expression::atom("0xff"))
        } else {
            self.cast(code, type_name)
        }
    }

    fn count_type(&self) -> &'static str {
        "int"
    }

    fn count_holds(&self, least: i128, greatest: i128) -> bool {
        least.unsigned_abs().max(greatest.unsigned_abs()) < 1 << 14
    }

    fn constant(&self, value: Int, _: &Update) -> Expression {
        if value < 0 { Expression::atom(value) } else { number(value.as_u128()) }
    }

    fn fits(&self, _: &Statement) -> bool {
        true
    }

    fn temporary(&self, name: &str, type_name: &str) -> String {
        format!("const {type_name} {name}")
    }

    fn brackets(&self) -> [&'static str; 2] {
        ["{", "}"]
    }

    fn discard(&self, value: &Expression) -> String {
        format!("(void){};", value.within(Precedence::Prefix))
    }

    fn discard_type(&self, type_name: &Expression) -> String {
        self.discard(&type_name.passed_to("sizeof"))
    }

    fn comment(&self, text: &str) -> String {
        match self.plan.dialect {
            Dialect::Cpp { .. } => format!("// {text}"),
            _ => format!("/* {text} */"),
        }
    }
}

//! Spellings for C and C++.
//!
//! The operand is counted as an `unsigned long long`, which has 64 bits in every data model, so
//! that one text holds where `int` or `long` is narrower.

use shiftlint_recurrence::{Count, Int, Radix, Sign};

use crate::expression::{Expression, Precedence, literal};
use crate::plan::{Destination, Dialect, Plan, Update, ZeroCounter};
use crate::spelling::{Inexpressible, Out, Spelling, Written, bind};
use crate::statement::Statement;

const WIDEST: &str = "unsigned long long";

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
            && !(value.may_be_signed || value.may_be_wide || value.may_be_character)
    }

    fn is_constexpr(&self) -> bool {
        matches!(self.plan.dialect, Dialect::Cpp { is_constexpr: true, .. })
    }

    /// An unsigned type that holds the value. C89 has no `long long`, so it is the last choice.
    fn unsigned_type(&self) -> String {
        let value = &self.plan.value;
        match value.type_name.as_str() {
            _ if value.may_be_wide && value.is_exact => "__uint128_t".to_owned(),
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
    fn size(&self, sign: Sign) -> (Expression, bool) {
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
    fn reduced(&self, count: &Count) -> (Expression, bool) {
        let value = &self.plan.value;
        let (mut code, mut is_cast) = self.size(count.operand.sign);
        let computes = count.operand.minus_one || count.operand.divisor > 1;
        let is_generic = value.may_be_wide && !value.is_exact;
        if !is_cast && !is_generic && (value.may_be_signed || (computes && value.ty.width < 32)) {
            (code, is_cast) = (self.cast(code, &self.unsigned_type()), true);
        }
        let code =
            code.plus(-i128::from(count.operand.minus_one)).scaled("/", count.operand.divisor);
        (code, is_cast || (value.ty.width >= 32 && !is_generic))
    }

    fn masked(code: Expression, mask: u128, suffix: &str) -> Expression {
        if mask == 0 { code } else { code.binary("|", &Expression::atom(literal(mask) + suffix)) }
    }

    /// `width` less the leading zeros of an operand that has that width, or that widens to it.
    fn bits_of(&self, operand: &Expression, width: u32) -> Expression {
        let zeros = match self.counter {
            ZeroCounter::Builtin => operand.passed_to("__builtin_clzll"),
            ZeroCounter::Standard => operand.passed_to("std::countl_zero"),
            ZeroCounter::Function { name, .. } => self.cast(operand.passed_to(name), "int"),
        };
        Expression::atom(width).binary("-", &zeros)
    }

    fn bit_width(&self, count: &Count, out: &mut Out) -> Written<Expression> {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let (reduced, is_unsigned) = self.reduced(count);
        if mask.max(count.operand.divisor) > u128::from(u64::MAX) {
            return Err(Inexpressible::WideLiteral);
        }
        let is_plain = !count.operand.minus_one && count.operand.divisor == 1 && mask < 1 << 15;
        if *self.counter == ZeroCounter::Standard
            && value.may_be_wide
            && value.is_confined
            && !value.may_be_signed
            && is_plain
        {
            // Where a 128-bit type counts as an unsigned integer, `<bit>` takes it too.
            let promoted = reduced
                .binary(if mask > 0 { "|" } else { "+" }, &Expression::atom(literal(mask) + "u"));
            return Ok(self.cast(promoted.passed_to("std::bit_width"), "int"));
        }
        if value.may_be_wide {
            return Ok(self.wide_bit_width(reduced, count, out));
        }
        let keeps_width = value.is_exact && !value.may_be_signed && value.ty.width >= 32;
        Ok(match self.counter {
            ZeroCounter::Builtin => {
                self.bits_of(&Self::masked(reduced, mask, if is_unsigned { "" } else { "u" }), 64)
            }
            ZeroCounter::Standard if keeps_width => {
                self.bits_of(&Self::masked(reduced, mask, ""), value.ty.width)
            }
            &ZeroCounter::Function { width: Some(width), .. } => {
                self.bits_of(&Self::masked(reduced, mask, ""), width)
            }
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
            out.push(Statement::Comment("Zero unless the type has more than 64 bits.".into()));
            reduced.binary("/", &number(1 << 32)).binary("/", &number(1 << 32))
        };
        if value.may_be_signed && !value.is_exact && count.operand.minus_one {
            // This runs before the count's own guard, and the smallest value would overflow.
            let is_positive = Expression::quoted(&value.text).binary(">", &Expression::atom(0));
            upper = choose(&is_positive, &upper, &Expression::atom(0));
        }
        let (name, value) = (self.plan.names.high.clone(), self.cast(upper, WIDEST));
        let high = Expression::atom(&name);
        out.push(Statement::Temporary { name, type_name: Some(WIDEST), value });
        let low = Self::masked(self.cast(reduced, WIDEST), mask, "");
        choose(&high, &self.bits_of(&high, 128), &self.bits_of(&low, 64))
    }

    /// Declares the table of powers of ten, unless that is done.
    fn table(&self, out: &mut Out) -> Expression {
        let name = &self.plan.names.powers_of_ten;
        if !out.iter().any(|statement| matches!(statement, Statement::Table { .. })) {
            // Before C++23 a constexpr function may hold no static variable.
            let storage = if self.is_constexpr() { "constexpr" } else { "static const" };
            let rows = [0..8, 8..12, 12..15, 15..18, 18..20]
                .map(|row| row.map(|exponent| format!("{}u", 10u64.pow(exponent))).collect());
            let declarator = format!("{storage} {WIDEST} {name}[]");
            out.push(Statement::Table { declarator, rows: rows.into() });
        }
        Expression::atom(name)
    }

    fn decimal_digits(&self, count: &Count, out: &mut Out) -> Written<Expression> {
        if self.plan.value.may_be_wide {
            return Err(Inexpressible::WideTable);
        }
        let table = self.table(out);
        let mut never_zero = *count;
        never_zero.operand.mask = 1;
        let bits = self.bit_width(&never_zero, out)?;
        out.push(Statement::Comment("77 / 256 is just under log10(2).".into()));
        let estimate = bits.scaled("*", 77).scaled("/", 256);
        let estimate = bind(&self.plan.names.estimate, estimate, out);
        let power = table.followed_by(&format!("[{estimate}]"), &[]);
        let reaches = self.reduced(count).0.binary(">=", &power);
        Ok(estimate.binary("+", &reaches))
    }
}

impl Spelling for CFamily<'_> {
    fn digits(&self, count: &Count, out: &mut Out) -> Written<Expression> {
        if count.from.max(count.cap.map(|cap| cap.0)) > Some(u64::MAX.into()) {
            return Err(Inexpressible::WideLiteral);
        }
        match count.radix {
            Radix::Two => self.bit_width(count, out),
            Radix::Ten => self.decimal_digits(count, out),
        }
    }

    fn div_ceil(&self, _: &Expression, _: &Expression) -> Option<Expression> {
        None
    }

    fn limited(&self, mut formula: Expression, count: &Count, out: &mut Out) -> Expression {
        let size = self.size(count.operand.sign).0;
        let reaches = |from: u128| {
            if from == 1 {
                size.binary(">", &Expression::atom(0))
            } else {
                size.binary(">=", &number(from))
            }
        };
        let zero_is_undefined = count.operand.may_be_zero && *self.counter != ZeroCounter::Standard;
        // The look-up takes three times as long as the loop does on one digit.
        let is_guarded = zero_is_undefined || count.radix == Radix::Ten;
        if let Some(from) =
            count.from.or(is_guarded.then(|| self.plan.levels.start_of(1).as_u128()))
        {
            formula = choose(&reaches(from), &formula, &Expression::atom(count.lowest));
        }
        let Some((from, cap)) = count.cap else { return formula };
        // An expression has no room for a declaration, nor has a C++11 constexpr function.
        if self.is_constexpr()
            || self.plan.updates.iter().any(|update| update.destination == Destination::Yielded)
        {
            return choose(&reaches(from), &Expression::atom(cap), &formula);
        }
        // A minimum needs no branch.
        let (digits, cap) = (bind(&self.plan.names.digits, formula, out), Expression::atom(cap));
        choose(&digits.binary("<", &cap), &digits, &cap)
    }

    fn shortcut(&self, count: &Count) -> Option<Expression> {
        let (value, operand) = (&self.plan.value, count.operand);
        let is_plain = (count.radix, count.divisor, operand.minus_one, operand.divisor)
            == (Radix::Two, 1, false, 1);
        (is_plain && self.suits_bit_header()).then(|| {
            // Its result has the argument's type in older libraries.
            let operand = Self::masked(Expression::quoted(&value.text), operand.mask, "u");
            self.cast(operand.passed_to("std::bit_width"), "int").plus(count.bias.into())
        })
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Expression> {
        let value = &self.plan.value;
        (update.type_name.as_ref() == Some(&value.type_name) && self.suits_bit_header())
            .then(|| Expression::quoted(&value.text).passed_to("std::bit_ceil"))
    }

    fn power_of_ten(&self, exponent: &Expression, update: &Update, out: &mut Out) -> Expression {
        let entry = self.table(out).followed_by(&format!("[{exponent}]"), &[exponent]);
        self.cast(entry, update.type_name.as_deref().unwrap_or("int"))
    }

    fn power_of_two(&self, exponent: &Expression, update: &Update) -> Expression {
        let one = update.type_name.as_ref().map(|name| self.cast(Expression::atom(1), name));
        one.unwrap_or(Expression::atom(1)).binary("<<", exponent)
    }

    fn is_promoted(&self, update: &Update) -> bool {
        let value = &self.plan.value;
        let may_be_narrow = value.may_be_narrow || (value.may_be_wide && !value.is_exact);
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

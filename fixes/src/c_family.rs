//! Spellings for C and C++.
//!
//! The operand is counted as an `unsigned long long`, which has 64 bits in every data model, so
//! that one text holds where `int` or `long` is narrower.

use itertools::Itertools;
use shiftlint_recurrence::{Count, Int, Radix, Sign};

use crate::code::{Code, Precedence, literal};
use crate::plan::{Destination, Dialect, Plan, Rewrite, Update, ZeroCounter};
use crate::statements::{Spelling, Written};

const WIDEST: &str = "unsigned long long";

pub(crate) struct CFamily<'a> {
    plan: &'a Plan,
    counter: &'a ZeroCounter,
    is_cpp: bool,
}

fn number(value: u128) -> Code {
    Code::atom(literal(value) + if value > i64::MAX as u128 { "u" } else { "" })
}

fn choose(condition: &Code, then: &Code, otherwise: &Code) -> Code {
    let [condition, then] = [condition, then].map(|code| code.within(Precedence::Other));
    Code::new(format!("{condition} ? {then} : {otherwise}"), Precedence::Choice)
}

fn call(function: &str, argument: &Code) -> Code {
    Code::atom(format!("{function}({argument})"))
}

impl<'a> CFamily<'a> {
    pub fn new(plan: &'a Plan, counter: &'a ZeroCounter) -> Self {
        Self { plan, counter, is_cpp: matches!(plan.dialect, Dialect::Cpp { .. }) }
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
    fn size(&self, sign: Sign) -> (Code, bool) {
        let value = Code::quoted(&self.plan.value.text);
        let unsigned = |code: Code| self.cast(code, &self.unsigned_type());
        // Where `char` is unsigned, gcc warns of a test that is always false.
        let is_plain_char = sign == Sign::Magnitude && self.plan.value.type_name == "char";
        let is_negative = value.binary(if is_plain_char { "<=" } else { "<" }, &Code::atom(0));
        match sign {
            Sign::Magnitude => (
                choose(
                    &is_negative,
                    &Code::atom(0).binary("-", &unsigned(value.clone())),
                    &unsigned(value),
                ),
                true,
            ),
            Sign::Complement => {
                let complement =
                    Code::new(format!("~{}", value.within(Precedence::Prefix)), Precedence::Prefix);
                (unsigned(choose(&is_negative, &complement, &value)), true)
            }
            Sign::Reinterpreted => (unsigned(value), true),
            Sign::NeverNegative | Sign::Lowest => (value, false),
        }
    }

    /// The operand before its mask, and whether its type is surely unsigned and no narrower than `int`.
    fn reduced(&self, count: &Count) -> (Code, bool) {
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

    fn masked(code: Code, mask: u128, suffix: &str) -> Code {
        if mask == 0 { code } else { code.binary("|", &Code::atom(literal(mask) + suffix)) }
    }

    /// `width` less the leading zeros of an operand that has that width, or that widens to it.
    fn bits_of(&self, operand: &Code, width: u32) -> Code {
        let zeros = match self.counter {
            ZeroCounter::Builtin => call("__builtin_clzll", operand),
            ZeroCounter::Standard => call("std::countl_zero", operand),
            ZeroCounter::Function { name, .. } => self.cast(call(name, operand), "int"),
        };
        Code::atom(width).binary("-", &zeros)
    }

    fn bit_width(&self, count: &Count, out: &mut Rewrite) -> Written<Code> {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let (reduced, is_unsigned) = self.reduced(count);
        if mask.max(count.operand.divisor) > u128::from(u64::MAX) {
            return Err("its threshold needs a 128-bit literal");
        }
        let is_plain = !count.operand.minus_one && count.operand.divisor == 1 && mask < 1 << 15;
        if *self.counter == ZeroCounter::Standard
            && value.may_be_wide
            && value.is_confined
            && !value.may_be_signed
            && is_plain
        {
            // Where a 128-bit type counts as an unsigned integer, `<bit>` takes it too.
            let promoted =
                reduced.binary(if mask > 0 { "|" } else { "+" }, &Code::atom(literal(mask) + "u"));
            return Ok(self.cast(call("std::bit_width", &promoted), "int"));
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
    fn wide_bit_width(&self, reduced: Code, count: &Count, out: &mut Rewrite) -> Code {
        let (value, mask) = (&self.plan.value, count.operand.mask);
        let mut upper = if value.is_exact {
            reduced.binary(">>", &Code::atom(64))
        } else {
            out.lines.push(self.comment("Zero unless the type has more than 64 bits."));
            reduced.binary("/", &number(1 << 32)).binary("/", &number(1 << 32))
        };
        if value.may_be_signed && !value.is_exact && count.operand.minus_one {
            // This runs before the count's own guard, and the smallest value would overflow.
            let is_positive = Code::quoted(&value.text).binary(">", &Code::atom(0));
            upper = choose(&is_positive, &upper, &Code::atom(0));
        }
        let high = self.declare(WIDEST, "high", &self.cast(upper, WIDEST), out);
        let low = Self::masked(self.cast(reduced, WIDEST), mask, "");
        choose(&high, &self.bits_of(&high, 128), &self.bits_of(&low, 64))
    }

    fn declare(&self, type_name: &str, name: &str, code: &Code, out: &mut Rewrite) -> Code {
        let name = self.plan.fresh_name(name);
        out.lines.push(format!("const {type_name} {name} = {code};"));
        out.declares = true;
        Code::atom(name)
    }

    fn table(&self, out: &mut Rewrite) -> String {
        let name = self.plan.fresh_name("powers_of_ten");
        if !out.adds_table {
            // Before C++23 a constexpr function may hold no static variable.
            let is_constexpr = matches!(self.plan.dialect, Dialect::Cpp { is_constexpr: true, .. });
            let storage = if is_constexpr { "constexpr" } else { "static const" };
            out.lines.push(format!("{storage} {WIDEST} {name}[] = {{"));
            let power = |exponent: u32| format!("{}u,", 10u64.pow(exponent));
            out.lines.extend(
                [0..8, 8..12, 12..15, 15..18, 18..20]
                    .map(|row| format!("\t{}", row.map(power).join(" "))),
            );
            out.lines.push("};".to_owned());
            (out.declares, out.adds_table) = (true, true);
        }
        name
    }

    fn decimal_digits(&self, count: &Count, out: &mut Rewrite) -> Written<Code> {
        if self.plan.value.may_be_wide {
            return Err("a table of 128-bit powers of ten has no portable spelling");
        }
        let table = self.table(out);
        let mut never_zero = *count;
        never_zero.operand.mask = 1;
        let bits = self.bit_width(&never_zero, out)?;
        out.lines.push(self.comment("77 / 256 is just under log10(2)."));
        let estimate = self.declare("int", "estimate", &bits.scaled("*", 77).scaled("/", 256), out);
        let reaches =
            self.reduced(count).0.binary(">=", &Code::atom(format!("{table}[{estimate}]")));
        Ok(estimate.binary("+", &reaches))
    }
}

impl Spelling for CFamily<'_> {
    fn digits(&self, count: &Count, out: &mut Rewrite) -> Written<Code> {
        if count.from.max(count.cap.map(|cap| cap.0)) > Some(u64::MAX.into()) {
            return Err("its threshold needs a 128-bit literal");
        }
        match count.radix {
            Radix::Two => self.bit_width(count, out),
            Radix::Ten => self.decimal_digits(count, out),
        }
    }

    fn div_ceil(&self, _: &Code, _: &Code) -> Option<Code> {
        None
    }

    fn limited(&self, mut formula: Code, count: &Count, out: &mut Rewrite) -> Code {
        let size = self.size(count.operand.sign).0;
        let reaches = |from: u128| {
            if from == 1 {
                size.binary(">", &Code::atom(0))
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
            formula = choose(&reaches(from), &formula, &Code::atom(count.lowest));
        }
        let Some((from, cap)) = count.cap else { return formula };
        // An expression has no room for a declaration, nor has a C++11 constexpr function.
        let is_constexpr = matches!(self.plan.dialect, Dialect::Cpp { is_constexpr: true, .. });
        if is_constexpr
            || self.plan.updates.iter().any(|update| update.destination == Destination::Yielded)
        {
            return choose(&reaches(from), &Code::atom(cap), &formula);
        }
        // A minimum needs no branch.
        let (digits, cap) = (self.declare("int", "digits", &formula, out), Code::atom(cap));
        choose(&digits.binary("<", &cap), &digits, &cap)
    }

    fn shortcut(&self, count: &Count) -> Option<Code> {
        let (value, operand) = (&self.plan.value, count.operand);
        let is_plain = (count.radix, count.divisor, operand.minus_one, operand.divisor)
            == (Radix::Two, 1, false, 1);
        let is_unsigned = !value.may_be_signed && !value.may_be_wide;
        (*self.counter == ZeroCounter::Standard && is_plain && is_unsigned).then(|| {
            // Its result has the argument's type in older libraries.
            let width =
                call("std::bit_width", &Self::masked(Code::quoted(&value.text), operand.mask, "u"));
            self.cast(width, "int").plus(count.bias.into())
        })
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Code> {
        let value = &self.plan.value;
        let same_type = update.type_name.as_ref() == Some(&value.type_name)
            && !value.may_be_signed
            && !value.may_be_wide;
        (*self.counter == ZeroCounter::Standard && same_type)
            .then(|| call("std::bit_ceil", &Code::quoted(&value.text)))
    }

    fn power_of_ten(&self, exponent: &Code, update: &Update, out: &mut Rewrite) -> Written<Code> {
        let entry = Code::atom(format!("{}[{exponent}]", self.table(out)));
        Ok(self.cast(entry, update.type_name.as_deref().unwrap_or("int")))
    }

    fn power_of_two(&self, exponent: &Code, update: &Update) -> Code {
        let one = update.type_name.as_ref().map(|name| self.cast(Code::atom(1), name));
        one.unwrap_or(Code::atom(1)).binary("<<", exponent)
    }

    fn is_promoted(&self, update: &Update) -> bool {
        let value = &self.plan.value;
        let may_be_narrow = value.may_be_narrow || (value.may_be_wide && !value.is_exact);
        update.ty.width < 32
            || (may_be_narrow && update.type_name.as_ref() == Some(&value.type_name))
    }

    fn addend_type<'u>(&self, update: &'u Update) -> Option<&'u str> {
        let type_name = update.type_name.as_deref().filter(|_| !self.is_promoted(update))?;
        // gcc sees a change of sign in a cast from `int` to 128 bits.
        Some(if update.ty.width > 64 && !update.ty.signed { "unsigned" } else { type_name })
    }

    fn fits(&self, _: &str) -> bool {
        true
    }

    fn cast(&self, code: Code, type_name: &str) -> Code {
        if self.is_cpp {
            call(&format!("static_cast<{type_name}>"), &code)
        } else {
            Code::new(
                format!("({type_name}){}", code.within(Precedence::Prefix)),
                Precedence::Prefix,
            )
        }
    }

    fn masked_to(&self, code: &Code, update: &Update) -> Option<Code> {
        let avoids_casts = matches!(self.plan.dialect, Dialect::C { avoids_casts: true, .. });
        // gcc still warns if the type is narrower than `int`.
        (avoids_casts && !update.ty.signed && update.ty.width >= 32)
            .then(|| code.binary("&", &Code::atom("0xff")))
    }

    fn count_type(&self) -> &'static str {
        "int"
    }

    fn count_holds(&self, least: i128, greatest: i128) -> bool {
        least.unsigned_abs().max(greatest.unsigned_abs()) < 1 << 14
    }

    fn constant(&self, value: Int, _: &Update) -> Code {
        if value < 0 { Code::atom(value) } else { number(value.as_u128()) }
    }

    fn bind(&self, name: &str, code: &Code, out: &mut Rewrite) -> Code {
        self.declare("int", name, code, out)
    }

    fn comment(&self, text: &str) -> String {
        if self.is_cpp { format!("// {text}") } else { format!("/* {text} */") }
    }
}

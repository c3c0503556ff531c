//! Spellings for Rust, laid out as rustfmt would.

use shiftlint_recurrence::{Count, Int, Radix, Sign};

use crate::code::{Code, Precedence, literal};
use crate::plan::{Destination, Plan, Rewrite, Update};
use crate::statements::{Spelling, Written};

/// The minor version from which each item is stable, in `const fn` too.
const UNSIGNED_ABS: u32 = 51;
const BITS: u32 = 53;
const ILOG: u32 = 67;
const DIV_CEIL: u32 = 73;

/// rustfmt's limits for an `if` and for a chain of calls on one line.
const ONE_LINE_IF: usize = 50;
const ONE_LINE_CHAIN: usize = 60;
/// What an update may add to the formula on its line.
const UPDATE_WIDTH: usize = 40;

pub(crate) struct Rust<'a> {
    pub plan: &'a Plan,
    pub version: u32,
    pub is_const: bool,
    pub room: usize,
}

impl Rust<'_> {
    fn bits_constant(&self) -> Code {
        let value = &self.plan.value;
        match () {
            () if self.version >= BITS => Code::atom(format!("{}::BITS", value.type_name)),
            () if value.is_exact => Code::atom(value.ty.width),
            () => Code::atom(format!("{}::leading_zeros(0)", value.type_name)),
        }
    }

    /// `ilog2` holds at every width, where `BITS` names one.
    fn avoids_width(&self, count: &Count) -> bool {
        self.plan.value.is_inferred
            && self.version >= ILOG
            && count.operand.sign != Sign::Reinterpreted
    }

    fn size(&self, sign: Sign) -> Code {
        let value = &self.plan.value;
        let mut code = Code::quoted(&value.text);
        if value.is_uninferred {
            code = Code::atom(format!("core::convert::identity::<{}>({code})", value.type_name));
        }
        match sign {
            Sign::Magnitude if self.version >= UNSIGNED_ABS => code.method("unsigned_abs()"),
            Sign::Magnitude => {
                self.cast(code.method("wrapping_abs()"), &value.type_name.replacen('i', "u", 1))
            }
            Sign::Complement => {
                code.binary("^", &code.binary(">>", &self.bits_constant().plus(-1)))
            }
            Sign::NeverNegative | Sign::Lowest | Sign::Reinterpreted => code,
        }
    }

    /// The operand, and whether it can be zero. Sizes below `from` are raised to the top of level 0.
    fn operand(&self, count: &Count, out: &mut Rewrite) -> (Code, bool) {
        let operand = count.operand;
        let (mut code, mut may_be_zero) = (self.size(operand.sign), operand.may_be_zero);
        if let Some(from) = count.from {
            let floor = Code::atom(literal(from - 1));
            may_be_zero =
                operand.mask == 0 && from - 1 - u128::from(operand.minus_one) < operand.divisor;
            code = self.extreme("max", &code, &floor, out);
        }
        code = code.plus(-i128::from(operand.minus_one)).scaled("/", operand.divisor);
        if operand.mask > 0 {
            code = code.binary("|", &Code::atom(literal(operand.mask)));
        }
        (code, may_be_zero)
    }

    /// `max` and `min` are not `const`.
    fn extreme(&self, which: &str, code: &Code, limit: &Code, out: &mut Rewrite) -> Code {
        if !self.is_const {
            return code.method(&format!("{which}({limit})"));
        }
        let (operator, name) = if which == "max" { (">", "clamped") } else { ("<", "steps") };
        let is_name = code.to_string().chars().all(|c| c.is_alphanumeric() || c == '_');
        let code = if is_name { code.clone() } else { self.bind(name, code, out) };
        self.choose(name, &code.binary(operator, limit), &code, limit, out)
    }

    fn choose(
        &self,
        name: &str,
        condition: &Code,
        then: &Code,
        otherwise: &Code,
        out: &mut Rewrite,
    ) -> Code {
        let one_line = format!("if {condition} {{ {then} }} else {{ {otherwise} }}");
        let lines = format!("if {condition} {{\n\t{then}\n}} else {{\n\t{otherwise}\n}}");
        self.bind(
            name,
            &Code::atom(if one_line.len() <= ONE_LINE_IF { one_line } else { lines }),
            out,
        )
    }

    /// Gives long code a line of its own.
    fn shortened(&self, name: &str, code: Code, out: &mut Rewrite) -> Code {
        let limit = self.room.saturating_sub(UPDATE_WIDTH).min(ONE_LINE_CHAIN - 15);
        if code.to_string().len() > limit { self.bind(name, &code, out) } else { code }
    }
}

impl Spelling for Rust<'_> {
    fn digits(&self, count: &Count, out: &mut Rewrite) -> Written<Code> {
        let (operand, may_be_zero) = self.operand(count, out);
        let operand = self.shortened("size", operand, out);
        if count.radix == Radix::Two && self.avoids_width(count) && !may_be_zero {
            return Ok(self.shortened("bits", operand.method("ilog2()").plus(1), out));
        }
        if count.radix == Radix::Two {
            let bits_of = |operand: &Code| {
                self.bits_constant().binary("-", &operand.method("leading_zeros()"))
            };
            let mut bits = bits_of(&operand);
            if !self.fits(&format!("let bits = {bits};")) {
                bits = bits_of(&self.bind("size", &operand, out));
            }
            return Ok(self.shortened("bits", bits, out));
        }
        let digits = operand.method("ilog10()").plus(1);
        match (may_be_zero, self.is_const) {
            _ if self.version < ILOG => {
                Err("`ilog10` needs Rust 1.67, above the crate's rust-version")
            }
            (false, _) => Ok(digits),
            (true, true) => Ok(self.choose(
                "digits",
                &operand.binary(">", &Code::atom(0)),
                &digits,
                &Code::atom(0),
                out,
            )),
            (true, false) => {
                let operand = if operand.to_string().len() > 16 {
                    self.bind("size", &operand, out)
                } else {
                    operand
                };
                Ok(self.shortened(
                    "digits",
                    operand.method("checked_ilog10().map_or(0, |log| log + 1)"),
                    out,
                ))
            }
        }
    }

    fn div_ceil(&self, dividend: &Code, divisor: &Code) -> Option<Code> {
        (self.version >= DIV_CEIL).then(|| dividend.method(&format!("div_ceil({divisor})")))
    }

    fn limited(&self, formula: Code, count: &Count, out: &mut Rewrite) -> Code {
        let Some((_, cap)) = count.cap else { return formula };
        let formula = self.shortened("steps", formula, out);
        self.extreme("min", &formula, &Code::atom(cap), out)
    }

    fn shortcut(&self, count: &Count) -> Option<Code> {
        // (log + 1 + bias) / divisor, where the divisor divides 1 + bias.
        let (more, divisor) = (i128::from(count.bias) + 1, i128::from(count.divisor));
        let is_log = match count.divisor {
            1 => count.bias < 0 || count.radix == Radix::Ten,
            _ => {
                self.avoids_width(count)
                    && count.multiplier == 1
                    && more >= 0
                    && more % divisor == 0
            }
        };
        if self.version < ILOG || !is_log || count.from.is_some() || count.operand.may_be_zero {
            return None;
        }
        let operand = self.operand(count, &mut Rewrite::default()).0;
        let log = operand.method(if count.radix == Radix::Two { "ilog2()" } else { "ilog10()" });
        (count.operand.sign != Sign::Reinterpreted)
            .then(|| log.scaled("/", divisor as u128).plus(more / divisor))
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Code> {
        let value = &self.plan.value;
        let same_type = update.type_name.as_deref().unwrap_or("u32") == value.type_name;
        // rustc would warn of the start value that nothing reads.
        let keeps_start = matches!(update.destination, Destination::Modified(_));
        (same_type && !value.may_be_signed && !keeps_start)
            .then(|| self.size(Sign::NeverNegative).method("next_power_of_two()"))
    }

    fn power_of_ten(&self, exponent: &Code, update: &Update, _: &mut Rewrite) -> Written<Code> {
        Ok(Code::atom(format!(
            "{}::pow(10, {exponent})",
            update.type_name.as_deref().unwrap_or("u32")
        )))
    }

    fn power_of_two(&self, exponent: &Code, update: &Update) -> Code {
        match (&update.destination, update.type_name.as_deref().unwrap_or("u32")) {
            (Destination::Modified(_), _) => Code::atom(1).binary("<<", exponent),
            (_, type_name) => Code::atom(format!("{type_name}::pow(2, {exponent})")),
        }
    }

    fn is_promoted(&self, _: &Update) -> bool {
        false
    }

    fn addend_type<'u>(&self, update: &'u Update) -> Option<&'u str> {
        update.type_name.as_deref()
    }

    fn fits(&self, line: &str) -> bool {
        let call = line.find(".wrapping_").map_or("", |start| &line[start..]);
        // The rewrite may get braces of its own.
        line.len() + 4 <= self.room && call.len() <= ONE_LINE_CHAIN - 15
    }

    fn cast(&self, code: Code, type_name: &str) -> Code {
        Code::new(format!("{} as {type_name}", code.within(Precedence::Prefix)), Precedence::Cast)
    }

    fn count_type(&self) -> &'static str {
        "u32"
    }

    fn count_holds(&self, least: i128, greatest: i128) -> bool {
        least >= 0 && greatest < 1 << 30
    }

    fn constant(&self, value: Int, update: &Update) -> Code {
        if update.ty.width == 1 { Code::atom(value != 0) } else { Code::atom(value) }
    }

    fn bind(&self, name: &str, code: &Code, out: &mut Rewrite) -> Code {
        let name = self.plan.fresh_name(name);
        out.lines.extend(format!("let {name} = {code};").lines().map(String::from));
        out.declares = true;
        Code::atom(name)
    }

    fn comment(&self, text: &str) -> String {
        format!("// {text}")
    }
}

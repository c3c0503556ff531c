//! The counting family: what a loop tests, and what it does in a round.

use crate::writer::Writer;

pub struct Idiom {
    /// While this holds, the loop goes on.
    pub test: String,
    /// Its negation.
    pub stop: String,
    /// What a round does besides counting, as expressions.
    pub steps: Vec<String>,
    /// The counter's start and its update, if the idiom needs its own.
    pub count: Option<(String, String)>,
}

impl Idiom {
    fn new(left: &str, operator: &str, right: &str) -> Self {
        let opposites = [("!=", "=="), (">", "<="), (">=", "<")];
        let both_ways = opposites.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
        let (_, opposite) = { both_ways }.find(|pair| pair.0 == operator).unwrap();
        let [test, stop] = [operator, opposite].map(|it| format!("{left} {it} {right}"));
        Self { test, stop, steps: Vec::new(), count: None }
    }

    fn and(self, other: Self) -> Self {
        let test = format!("{} && {}", self.test, other.test);
        Self { test, stop: format!("{} || {}", self.stop, other.stop), ..self }
    }

    fn negated(self) -> Self {
        Self { test: self.stop, stop: self.test, ..self }
    }

    fn stepping(self, step: String) -> Self {
        Self { steps: vec![step], ..self }
    }

    fn counting(self, start: impl ToString, update: String) -> Self {
        Self { count: Some((start.to_string(), update)), ..self }
    }
}

impl Writer<'_> {
    /// An idiom, and its kind.
    pub fn idiom(&mut self) -> (&'static str, Idiom) {
        match self.rng.u8(..20) {
            0..=6 => ("shift", self.shift()),
            7..=9 => ("decimal", self.decimal()),
            10 | 11 => ("signed varint", self.signed_varint()),
            12 | 13 => ("capped", self.capped()),
            14 | 15 => ("shift by the counter", self.shift_by_counter()),
            16 | 17 => ("growing threshold", self.growing_threshold()),
            _ => ("bit width", self.bit_width()),
        }
    }

    pub fn group_bits(&mut self) -> u32 {
        let bits = self.pick([1, 2, 3, 4, 4, 5, 6, 7, 7, 7, 7, 8, 8, 10, 13, 16]);
        if 3 * bits > self.value.width + 5 { self.group_bits() } else { bits }
    }

    fn assignment(&mut self, name: &str, operator: &str, amount: &str) -> String {
        if self.one_in(5) {
            format!("{name} = {name} {operator} {amount}")
        } else {
            format!("{name} {operator}= {amount}")
        }
    }

    fn shrink(&mut self, bits: u32) -> String {
        let (operator, amount) =
            if self.one_in(5) { ("/", self.number(1 << bits)) } else { (">>", self.amount(bits)) };
        self.assignment("v", operator, &amount)
    }

    fn is_not_zero(&mut self, value: &str) -> Idiom {
        let idiom = Idiom::new(value, self.pick(["!=", "!=", ">"]), "0");
        if self.is_rust() || !self.one_in(3) {
            return idiom;
        }
        Idiom { test: value.to_owned(), stop: format!("!{value}"), ..idiom }
    }

    pub fn reaches(&mut self, threshold: u64) -> Idiom {
        match self.rng.u8(..5) {
            0 | 1 => Idiom::new("v", ">", &self.number(threshold - 1)),
            2 => Idiom::new(&self.number(threshold), "<=", "v"),
            _ => Idiom::new("v", ">=", &self.number(threshold)),
        }
    }

    fn shift_by(&mut self, bits: u32) -> Idiom {
        let idiom = match self.rng.u8(..12) {
            0..=3 => self.is_not_zero("v"),
            4..=7 => self.reaches(1 << bits),
            8 => {
                let mask = self.number((1 << bits) - 1);
                self.is_not_zero(&format!("(v & {}{mask})", self.either('~', '!')))
            }
            9 => self.is_not_zero(&format!("(v >> {bits})")),
            10 => {
                let shifted = format!("(v >> {})", self.rng.u32(1..=bits));
                Idiom::new(&shifted, ">", &self.pick([1, 2, 3, 7]).to_string())
            }
            _ => {
                let threshold = self.pick([2, 3, 4, 6, 16, 64, 96, 101, 102]);
                self.reaches(threshold)
            }
        };
        idiom.stepping(self.shrink(bits))
    }

    fn shift(&mut self) -> Idiom {
        let bits = self.group_bits();
        self.shift_by(bits)
    }

    fn decimal(&mut self) -> Idiom {
        let base = self.pick([10, 10, 10, 10, 100, 1000]);
        let idiom = match self.rng.u8(..8) {
            0..=3 => self.is_not_zero("v"),
            4 if self.value.signed => {
                let below = Idiom::new("v", "<", &base.to_string());
                below.and(Idiom::new("v", ">", &format!("-{base}"))).negated()
            }
            5 => self.is_not_zero(&format!("(v / {base})")),
            _ => self.reaches(base),
        };
        idiom.stepping(self.assignment("v", "/", &base.to_string()))
    }

    fn signed_varint(&mut self) -> Idiom {
        self.value = self.type_where(|ty| ty.signed && ty.width > 8);
        let bits = self.pick([7, 7, 7, 8, 4]);
        let half = 1 << (bits - 1);
        let idiom = if self.one_in(3) {
            Idiom::new("v", "!=", "0").and(Idiom::new("v", "!=", "-1"))
        } else {
            let above = Idiom::new("v", ">=", &format!("-{half}"));
            above.and(Idiom::new("v", "<", &half.to_string())).negated()
        };
        idiom.stepping(format!("v >>= {bits}"))
    }

    fn capped(&mut self) -> Idiom {
        let (n, cap) = (self.n, self.rng.u8(3..10).to_string());
        let idiom = if self.one_in(4) { self.decimal() } else { self.shift() };
        idiom.and(Idiom::new(n, "<", &cap)).counting(self.rng.u8(..2), format!("{n} += 1"))
    }

    fn shift_by_counter(&mut self) -> Idiom {
        let (n, width, bits) = (self.n, self.value.width, self.group_bits());
        let groups = width.div_ceil(bits);
        let (amount, stride) =
            if self.rng.bool() { (n.into(), bits) } else { (format!("({n} * {bits})"), 1) };
        let has_more = self.is_not_zero(&format!("(v >> {amount})"));
        match self.rng.u8(..5) {
            0 | 1 => (Idiom::new(n, ">", "0").and(has_more.negated()))
                .counting((groups - 1) * stride, format!("{n} -= {stride}")),
            // Shifts too far for large values.
            2 => has_more.counting(stride, format!("{n} += {stride}")),
            _ => (Idiom::new(n, "<", &(groups * stride).to_string()).and(has_more))
                .counting(self.rng.u32(..2) * stride, format!("{n} += {stride}")),
        }
    }

    fn growing_threshold(&mut self) -> Idiom {
        let bits = self.group_bits();
        let (base, step) = match self.rng.bool() {
            true => (10, self.assignment("limit", "*", "10")),
            false => (1 << bits, self.assignment("limit", "<<", &bits.to_string())),
        };
        let is_wide = self.rng.bool() && self.value.width < 64;
        let ty = if is_wide { "u64" } else { self.value.name };
        let start = self.pick([1, base]);
        self.declare(ty, "limit", &start.to_string());
        if self.one_in(4) {
            self.live.push("limit".into());
        }
        let value = if is_wide && self.is_rust() { "(v as u64)" } else { "v" };
        Idiom::new(value, self.pick([">=", ">=", ">"]), "limit").stepping(step)
    }

    fn bit_width(&mut self) -> Idiom {
        let n = self.n;
        match self.rng.u8(..5) {
            0 => {
                let one = format!("({})", self.cast("1", self.value.name));
                let operator = self.pick(["<", "<="]);
                Idiom::new(&format!("({one} << {n})"), operator, "v")
                    .counting(self.rng.u8(..3), format!("{n} += 1"))
            }
            1 => {
                self.counter = self.value;
                Idiom::new(n, "<", "v").counting(self.pick([1, 1, 16]), format!("{n} <<= 1"))
            }
            2 => {
                self.value = self.type_where(|ty| !ty.signed && ty.width <= 64);
                let top = self.number(1 << (self.value.width - 1));
                Idiom::new(&format!("(v & {top})"), "==", "0").stepping("v <<= 1".into())
            }
            _ => self.shift_by(1),
        }
    }
}

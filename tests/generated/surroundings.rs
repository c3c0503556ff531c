//! Code around a loop that bounds its input, or reads and writes its variables in unobvious ways.

use shiftlint_lint::Language;

use crate::writer::{Writer, block};

impl Writer<'_> {
    /// A statement that says something of `v`, or takes it back.
    pub fn guard(&mut self) {
        let zero_or_less = if self.value.signed { "v <= 0" } else { "v == 0" };
        let statement = match self.rng.u8(..11) {
            0 | 1 => self.when(zero_or_less, "return 1;"),
            2 | 3 => self.when("v < 0", "return 0;"),
            4 => {
                let bound = self.pick([100, 1000, 0xffff, 1_000_000_000]);
                self.when(&format!("v > {bound}"), "return 9;")
            }
            5 => format!("v &= {};", self.pick(["0x7f", "0x3fff", "0xfffffff"])),
            6 => "v |= 1;".into(),
            7 if self.value.signed => {
                let positive = self.pick(["v = -v;", "v = 0;", self.either("v = ~v;", "v = !v;")]);
                self.when("v < 0", positive)
            }
            8 => self.when(&format!("{zero_or_less} && b > 1"), "return 2;"),
            9 => self.when("b == 7", "v = 0;"),
            _ => self.pick(["v -= 1;", "v >>= 1;", "v += 1;"]).into(),
        };
        self.before.push(statement);
    }

    /// Another way to reach `v` or the counter.
    pub fn alias(&mut self) {
        let (name, ty) = self.pick([("v", self.value.name), (self.n, self.counter.name)]);
        let (hidden, change) = (format!("HIDDEN_{}", self.part), self.pick(["= 0", "= 3", "^= 1"]));
        let is_odd = "(b & 1) != 0";
        // How it is set up, a write through it, and a read through it.
        let (setup, write, read) = match (self.rng.u8(..7), self.language) {
            (0, _) => {
                (self.declaration(ty, "kept", name), format!("{name} {change}"), "kept".into())
            }
            (1 | 2, Language::Rust) => (
                format!("macro_rules! hidden {{ () => {{ {name} }}; }}"),
                format!("hidden!() {change}"),
                "hidden!()".into(),
            ),
            (3, Language::Rust) => (
                format!("let alias = &raw mut {name};"),
                format!("unsafe {{ *alias {change} }}"),
                "(unsafe { *alias })".into(),
            ),
            (4, Language::Rust) => {
                (String::new(), format!("(|| {name} {change})()"), format!("(|| {name})()"))
            }
            (_, Language::Rust) => (String::new(), format!("clear(&mut {name})"), name.into()),
            (1, _) => {
                self.items.push(format!("#define {hidden} {name}"));
                (String::new(), format!("{hidden} {change}"), hidden)
            }
            (2, _) => (
                String::new(),
                format!("\n#ifdef OTHER_BUILD\n{name} {change};\n#endif\n"),
                format!("\n#ifdef OTHER_BUILD\n{name}\n#else\n0\n#endif\n"),
            ),
            (3, Language::Cpp) => {
                (format!("auto &alias = {name};"), format!("alias {change}"), "alias".into())
            }
            (4, Language::Cpp) => (
                format!(
                    "auto peek = [&] {{ return {name}; }};\nauto poke = [&] {{ {name} {change}; }};"
                ),
                "poke()".into(),
                "peek()".into(),
            ),
            (5, Language::Cpp) => (String::new(), format!("clear({name})"), name.into()),
            _ => (format!("{ty} *alias = &{name};"), format!("*alias {change}"), "*alias".into()),
        };
        self.before.push(setup);
        if self.one_in(3) {
            self.guard();
        }
        if self.rng.bool() {
            let write = format!("{write};");
            let statement = if self.rng.bool() { self.when(is_odd, &write) } else { write };
            self.before.push(statement);
        }
        if !self.one_in(3) {
            self.live.push(read);
        }
    }

    /// `code` inside another statement.
    pub fn nest(&mut self, code: &str, always_returns: bool) -> String {
        let (n, value) = (self.n, self.value.name);
        let refill = format!("v {} {};", self.pick(["=", "^="]), self.cast("b", value));
        let is_one_statement = !code.contains("return");
        match (self.rng.u8(..12), self.language) {
            // What follows a loop that always returns must not be dead.
            (choice, _) if choice < 2 || (always_returns && choice < 5) => {
                let condition = self.pick(["v != 0", "v > 0", "v >= 0", "b != 7", "v < 100"]);
                self.when(condition, code)
            }
            (2, _) => {
                let body = self.pick([
                    format!("{code}\n{refill}"),
                    format!("{n} ^= {};\n{code}", self.cast("v", self.counter.name)),
                ]);
                let head = self.either("for (int turn = 0; turn < 3; turn++)", "for _ in 0..3");
                format!("{head} {}", block(&body))
            }
            (3, _) => {
                block(&format!("{}\n{code}", self.declaration(value, "v", &self.cast("b", value))))
            }
            (4, _) => {
                let lookalike = self.pick(["bits", "digits", "count", "trips", "size", "width"]);
                let declaration = self.declaration("u64", lookalike, "b");
                format!(
                    "{declaration}\n{code}\n{n} ^= {};",
                    self.cast(lookalike, self.counter.name)
                )
            }
            (5 | 6, Language::Rust) => {
                format!("match b & 3 {{ 0 => {n} = 0, _ => {} }}", block(code))
            }
            (7, Language::Rust) if is_one_statement => {
                format!("let mut run = || {};\nrun();\nrun();", block(code))
            }
            (_, Language::Rust) => format!("'skip: {{ if b == 7 {{ break 'skip; }}\n{code} }}"),
            (5, _) if is_one_statement => format!("if (b != 7)\n    {code}\nelse\n    {n} = 0;"),
            (6, _) => format!(
                "switch (b & 3) {{\ncase 0:\n{refill}\n/* fall through */\ncase 1:\n{code}\nbreak;\ndefault:\nbreak;\n}}"
            ),
            (7, Language::Cpp) if is_one_statement => {
                format!("auto run = [&] {};\nrun();\nrun();", block(code))
            }
            (8, _) => format!(
                "if (b == 7) goto counting;\nif (v <= 0) return 1;\n{n} = 1;\ncounting:\n{code}"
            ),
            (9, _) => format!("again:\n{code}\nif (b != 0) {{ {refill} b = 0; goto again; }}"),
            (10, _) => format!("if (b == 7) goto done;\n{code}\ndone:;"),
            _ => format!("#ifndef OTHER_BUILD\nif (v <= 0) return 1;\n#endif\n{code}"),
        }
    }
}

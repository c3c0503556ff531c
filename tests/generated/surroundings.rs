//! Code around a loop that bounds its input, or reads and writes its variables in unobvious ways.

use shiftlint_lint::Language;

use crate::templates::*;
use crate::writer::Writer;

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
        self.needs_own_type = true;
        let aliases = match self.language {
            Language::C => C_ALIASES.to_vec(),
            Language::Cpp => [C_ALIASES, CPP_ALIASES].concat(),
            Language::Rust => RUST_ALIASES.to_vec(),
        };
        let (value, hidden) = (self.pick(["0", "0", "3"]), format!("HIDDEN_{}", self.part));
        let [setup, write, read] = self.pick(aliases).map(|text| {
            text.replace('@', name)
                .replace('$', value)
                .replace("TYPE", ty)
                .replace("HIDDEN", &hidden)
                .replace("#place", "$place")
        });
        // A macro is as often defined far from its use.
        let is_far = setup.starts_with("#define") && self.rng.bool();
        if is_far { &mut self.items } else { &mut self.before }.push(setup);
        if self.one_in(3) {
            self.guard();
        }
        if self.rng.bool() {
            let write = format!("{write};");
            let statement = if self.rng.bool() { self.when("(b & 1) != 0", &write) } else { write };
            self.before.push(statement);
        }
        if !self.one_in(3) {
            self.live.push(read);
        }
    }

    /// `code` inside another statement.
    pub fn nest(&mut self, code: &str, always_returns: bool) -> String {
        // What follows a loop that always returns must not be dead.
        if always_returns || self.one_in(6) {
            let condition =
                self.pick(["v != 0", "v > 0", "v >= 0", "b != 7", "v < 100", "v > 0 || b > 1"]);
            return self.when(condition, code);
        }
        let nests = match self.language {
            Language::C => C_NESTS.to_vec(),
            Language::Cpp => [C_NESTS, CPP_NESTS].concat(),
            Language::Rust => RUST_NESTS.to_vec(),
        };
        let suits = |nest: &&str| !code.contains("return") || !nest.contains("ALONE");
        let nest = self.pick(nests.into_iter().filter(suits).collect::<Vec<_>>());
        let (n, value, counter) = (self.n, self.value.name, self.counter.name);
        let meanings = [
            ("REFILL", format!("v {} FRESH", self.pick(["=", "^="]))),
            ("READ", format!("{n} ^= {}", self.cast("v", counter))),
            ("FRESH", self.cast("b", value)),
            ("TEMPORARY", self.pick(["bits", "digits", "steps", "size", "high"]).into()),
            ("HIDDEN", format!("AROUND_{}", self.part)),
            ("JUMP", self.pick(["continue", "break"]).into()),
            ("VALUE", value.into()),
            ("COUNTER", counter.into()),
            ("@", n.into()),
            ("ALONE", code.into()),
            ("LOOP", code.into()),
        ];
        meanings
            .iter()
            .fold(nest.into(), |text: String, (word, meaning)| text.replace(word, meaning))
    }
}

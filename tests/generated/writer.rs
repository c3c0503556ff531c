//! The state of one generated function, and the spellings that differ between the languages.

use fastrand::Rng;
use shiftlint_lint::Language;

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub name: &'static str,
    pub width: u32,
    pub signed: bool,
}

/// Names and widths, negative for a signed type. The common types stand here more than once.
#[rustfmt::skip]
const C_TYPES: [(&str, i32); 26] = [
    ("uint8_t", 8), ("uint16_t", 16), ("uint32_t", 32), ("uint32_t", 32), ("uint64_t", 64),
    ("uint64_t", 64), ("uint64_t", 64), ("size_t", 64), ("size_t", 64), ("unsigned", 32),
    ("unsigned", 32), ("unsigned char", 8), ("unsigned short", 16), ("unsigned long", 64),
    ("unsigned long long", 64), ("uint128", 128), ("word", 32), ("int8_t", -8), ("short", -16),
    ("char", -8), ("int", -32), ("int", -32), ("long", -64), ("int64_t", -64), ("long long", -64),
    ("int128", -128),
];
#[rustfmt::skip]
const RUST_TYPES: [(&str, i32); 18] = [
    ("u8", 8), ("u16", 16), ("u32", 32), ("u32", 32), ("u32", 32), ("u64", 64), ("u64", 64),
    ("u64", 64), ("usize", 64), ("usize", 64), ("u128", 128), ("Word", 32), ("i8", -8),
    ("i16", -16), ("i32", -32), ("i64", -64), ("isize", -64), ("i128", -128),
];

/// The function takes the value as `v` and a second argument as `b`.
pub struct Writer<'a> {
    pub rng: &'a mut Rng,
    pub language: Language,
    /// Tells this function's items from those of the others.
    pub part: usize,
    pub value: Type,
    pub counter: Type,
    /// The counter as an expression.
    pub n: &'static str,
    /// What stands before the function.
    pub items: Vec<String>,
    /// The statements before the loop.
    pub before: Vec<String>,
    /// The expressions, besides the counter, that go into the result.
    pub live: Vec<String>,
    /// The body names the type of `v`, so it cannot be a template.
    pub needs_own_type: bool,
}

impl<'a> Writer<'a> {
    pub fn new(rng: &'a mut Rng, language: Language, part: usize) -> Self {
        let [value, counter] = [(); 2].map(|()| random_type(rng, language, |_| true));
        let (items, before, live, needs_own_type) = Default::default();
        Self { rng, language, part, value, counter, n: "n", items, before, live, needs_own_type }
    }

    pub fn is_rust(&self) -> bool {
        self.language == Language::Rust
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> T {
        self.rng.choice(items).unwrap()
    }

    pub fn either<T>(&self, in_c: T, in_rust: T) -> T {
        if self.is_rust() { in_rust } else { in_c }
    }

    pub fn type_where(&mut self, is_wanted: impl Fn(&Type) -> bool) -> Type {
        random_type(self.rng, self.language, is_wanted)
    }

    pub fn number(&mut self, value: u64) -> String {
        let suffix = if value >> 31 == 0 { "" } else { self.either("ull", "") };
        match self.rng.u8(..6) {
            0 | 1 if value > 9 => format!("{value:#x}{suffix}"),
            2 if value > 9 && value.is_power_of_two() => {
                format!("(1{suffix} << {})", value.ilog2())
            }
            3 if suffix.is_empty() && !self.is_rust() && !self.value.signed => format!("{value}u"),
            _ => format!("{value}{suffix}"),
        }
    }

    /// A shift amount, sometimes by a name that the other build may define otherwise.
    pub fn amount(&mut self, bits: u32) -> String {
        let name = format!("STEP_{}", self.part);
        let define = |bits: u32| format!("#define {name} {bits}");
        let constant = |bits: u32| format!("const {name}: u32 = {bits};");
        match (self.rng.u8(..24), self.is_rust()) {
            (0, false) => self.items.push(define(bits)),
            (1, false) => self.items.push(format!("enum {{ {name} = {bits} }};")),
            (2, false) => self.before.push(format!("const int {name} = {bits};")),
            (3, false) => {
                let (other, own) = (define(bits + 1), define(bits));
                self.items.push(format!("#ifdef OTHER_BUILD\n{other}\n#else\n{own}\n#endif"));
            }
            (0, true) => self.items.push(constant(bits)),
            (1, true) => self.before.push(constant(bits)),
            (2, true) => self.items.extend([
                format!("#[cfg(other_build)]\n{}", constant(bits + 1)),
                format!("#[cfg(not(other_build))]\n{}", constant(bits)),
            ]),
            _ => return bits.to_string(),
        }
        name
    }

    pub fn cast(&self, value: &str, to: &str) -> String {
        match self.language {
            Language::C => format!("({to}){value}"),
            Language::Cpp => format!("static_cast<{to}>({value})"),
            Language::Rust => format!("{value} as {to}"),
        }
    }

    pub fn declaration(&self, ty: &str, name: &str, start: &str) -> String {
        self.either(format!("{ty} {name} = {start};"), format!("let mut {name}: {ty} = {start};"))
    }

    pub fn declare(&mut self, ty: &str, name: &str, start: &str) {
        self.before.push(self.declaration(ty, name, start));
    }

    /// `if` or `while`, with a body of whole statements. C sometimes goes without braces.
    pub fn headed(&mut self, keyword: &str, condition: &str, body: &str) -> String {
        let is_single = body.matches(';').count() == 1 && !body.contains(['{', '\n']);
        if self.is_rust() {
            format!("{keyword} {condition} {}", block(body))
        } else if is_single && self.rng.bool() {
            format!("{keyword} ({condition}) {body}")
        } else {
            format!("{keyword} ({condition}) {}", block(body))
        }
    }

    pub fn when(&mut self, condition: &str, body: &str) -> String {
        self.headed("if", condition, body)
    }

    pub fn forever(&mut self, body: &str) -> String {
        let head = self.pick(["for (;;)", "while (1)"]);
        format!("{} {}", self.either(head, "loop"), block(body))
    }

    /// The function's result, where the count is `count`.
    pub fn result(&self, count: &str) -> String {
        if self.live.is_empty() {
            return count.to_owned();
        }
        let count = if count.contains(' ') { format!("({count})") } else { count.to_owned() };
        let mix = |digest, live: &String| format!("mix({digest}, {})", self.cast(live, "u64"));
        self.live.iter().fold(self.cast(&count, "u64"), mix)
    }
}

fn random_type(rng: &mut Rng, language: Language, is_wanted: impl Fn(&Type) -> bool) -> Type {
    let names = if language == Language::Rust { &RUST_TYPES[..] } else { &C_TYPES };
    let types = names.iter().map(|&(name, width)| Type {
        name,
        width: width.unsigned_abs(),
        signed: width < 0,
    });
    rng.choice(types.filter(is_wanted).collect::<Vec<_>>()).unwrap()
}

pub fn block(body: &str) -> String {
    let indent =
        |line: &str| format!("{}{line}\n", if line.starts_with('#') { "" } else { "    " });
    format!("{{\n{}}}", body.lines().map(indent).collect::<String>())
}

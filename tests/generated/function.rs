//! One function with one loop, and the probe that calls it.

use itertools::Itertools;
use shiftlint_lint::Language;

use crate::forms::Form;
use crate::writer::{Writer, block};

pub struct Function {
    pub kind: &'static str,
    pub text: String,
}

impl Writer<'_> {
    pub fn function(mut self) -> Function {
        if !self.one_in(3) {
            self.counter = self.type_where(|ty| ty.width == 32 || ty.name.contains("size"));
        }
        if self.one_in(12) {
            self.n = self.pick(["sizes[1]", "tally.n", "(*out)"]);
        }
        let (mut kind, Form { mut code, mut returns }) = match self.rng.u8(..12) {
            0 => {
                self.counter = self.type_where(|ty| ty.width >= 32);
                let ladder = self.ladder();
                self.declare_counter("0", true);
                ("ladder", ladder)
            }
            1 if self.one_in(3) => {
                self.declare_counter("1", true);
                ("decimal", self.unrolled())
            }
            2 | 3 if self.n == "n" => self.plain_loop(),
            _ => self.counting_loop(),
        };
        let is_nested = kind == "surroundings";
        if !is_nested && self.one_in(5) {
            (kind, code) = ("near miss", self.near_miss(&code));
        }
        if !is_nested && self.one_in(4) {
            (returns, code) = (false, self.nest(&code, returns));
        }
        let result = self.result(self.n);
        let end = (!returns).then(|| self.either(format!("return {result};"), result));
        let statements = self.before.iter().chain([&code]).chain(&end);
        let body = block(&statements.filter(|it| !it.is_empty()).join("\n"));
        Function { kind, text: self.definition(&body) }
    }

    /// A loop that is sure to be fixed, and wrongly if its surroundings are misread.
    fn plain_loop(&mut self) -> (&'static str, Form) {
        self.value = self.type_where(|ty| !ty.signed && ty.width == 64);
        let idiom = self.reaches(128);
        self.declare_counter("1", true);
        if !self.one_in(3) {
            let guard = self.when("v == 0", "return 1;");
            self.before.push(guard);
        }
        let has_alias = self.rng.bool();
        if has_alias {
            self.alias();
        }
        let Form { code, returns } = self.form(&idiom, &["v >>= 7".into(), "n += 1".into()]);
        let form = if has_alias {
            Form { code, returns }
        } else {
            Form { code: self.nest(&code, returns), returns: false }
        };
        ("surroundings", form)
    }

    fn counting_loop(&mut self) -> (&'static str, Form) {
        let (kind, idiom) = self.idiom();
        let is_plain = self.rng.bool();
        let (start, update) = idiom.count.clone().unwrap_or_else(|| self.count(is_plain));
        let mut steps = [idiom.steps.clone(), vec![update]].concat();
        let has_alias = self.one_in(8);
        let is_annotated = !is_plain || has_alias || idiom.count.is_some() || self.rng.bool();
        self.declare_counter(&start, is_annotated);
        if self.one_in(8) {
            steps.push(self.other_state());
        }
        if has_alias {
            self.alias();
        }
        for _ in
            0..self.pick([0, 0, 0, 0, 1, 1, 2]) + u8::from(self.value.signed && self.rng.bool())
        {
            self.guard();
        }
        if self.one_in(4) {
            self.live.push("v".into());
        }
        self.rng.shuffle(&mut steps);
        (kind, self.form(&idiom, &steps))
    }

    /// A counter's start and its update.
    fn count(&mut self, is_plain: bool) -> (String, String) {
        let (n, ty) = (self.n, self.counter);
        let increment = self.pick([format!("{n}++"), format!("++{n}"), format!("{n} += 1")]);
        let increment = self.either(increment, format!("{n} += 1"));
        if is_plain {
            return (self.rng.u8(..2).to_string(), increment);
        }
        let start = match self.rng.u8(..8) {
            0..=2 => self.cast("b", ty.name),
            3 if ty.signed || !self.is_rust() => "-1".into(),
            4 => self.cast("(v < 0)", ty.name),
            _ => self.pick([0, 1, 2, 64, 120]).to_string(),
        };
        let stride = self.pick([1, 2, 3, 7, 8]);
        let update = match self.rng.u8(..10) {
            0 | 1 => format!("{n} += {stride}"),
            2 | 3 => format!("{n} -= {stride}"),
            4 => format!("{n} = {n} + {stride}"),
            5 if self.is_rust() => {
                let method = self.pick(["wrapping_add", "wrapping_sub", "saturating_add"]);
                format!("{n} = {n}.{method}({stride})")
            }
            6 => format!("{n} {}", self.pick(["<<= 1", "*= 10", ">>= 1"])),
            _ => increment,
        };
        (start, update)
    }

    fn declare_counter(&mut self, start: &str, is_annotated: bool) {
        let (ty, is_rust) = (self.counter.name, self.is_rust());
        let tally = format!("Tally{}", self.part);
        if self.n == "tally.n" {
            let item = self.either(
                format!("struct {tally} {{ {ty} n; }};"),
                format!("struct {tally} {{ n: {ty} }}"),
            );
            self.items.push(item);
        }
        let is_split = self.one_in(10);
        let declaration = match (self.n, is_rust) {
            ("n", true) if !is_annotated => format!("let mut n = {start};"),
            ("n", false) if start.len() == 1 && is_split => self.pick([
                format!("{ty} spare_n = 2, n = {start};"),
                format!("{ty} n;\nn = {start};"),
            ]),
            ("n", _) => self.declaration(ty, "n", start),
            ("tally.n", true) => format!("let mut tally = {tally} {{ n: {start} }};"),
            ("tally.n", false) => format!("struct {tally} tally;\ntally.n = {start};"),
            ("sizes[1]", true) => format!("let mut sizes: [{ty}; 2] = [0, {start}];"),
            ("sizes[1]", false) => format!("{ty} sizes[2];\nsizes[1] = {start};"),
            (_, true) => format!("let out: &mut {ty} = &mut ({start});"),
            (_, false) if self.counter == self.value => {
                self.needs_own_type = true;
                format!("{ty} cell = {start};\n{ty} *out = b == 7 ? &v : &cell;")
            }
            (_, false) => format!("{ty} cell = {start};\n{ty} *out = &cell;"),
        };
        self.before.push(declaration);
    }

    /// Declares something more for the loop to carry, and gives its update.
    fn other_state(&mut self) -> String {
        let (float, integer) = (self.either("float", "f32"), self.type_where(|_| true).name);
        let digit = self.cast("(v & 1)", "u64");
        let (ty, start, update) = self.pick([
            (float, self.cast("(b >> 8)", float), "other = other + 0.7".into()),
            (integer, self.cast("b", integer), "other += 3".into()),
            (integer, "100".into(), "other -= 1".into()),
            ("u64", "1".into(), "other <<= 4".into()),
            ("u64", "b".into(), "other >>= 7".into()),
            ("u64", "0".into(), format!("other += {digit}")),
            ("u64", "0".into(), format!("other = {}", self.cast(self.n, "u64"))),
        ]);
        self.declare(ty, "other", &start);
        self.live.push("other".into());
        update
    }

    fn definition(&mut self, body: &str) -> String {
        let (part, value) = (self.part, self.value);
        let converts = !self.is_rust() && self.one_in(4);
        let plain = if converts { self.type_where(|_| true) } else { self.counter };
        let result = if self.live.is_empty() { plain.name } else { "u64" };
        let call = |ty: &str, width| {
            let argument = self.cast(if width == 128 { "join(a, b)" } else { "a" }, ty);
            self.cast(&format!("count_{part}({argument}, b)"), "u64")
        };
        let (mut calls, second) = (call(value.name, value.width), call("uint16_t", 16));
        let is_template = self.one_in(10) && !self.needs_own_type;
        let head = match self.language {
            Language::Rust => format!("fn count_{part}(mut v: {}, b: u64) -> {result}", value.name),
            Language::Cpp if is_template => {
                calls = format!("mix({calls}, {second})");
                format!("template <class T>\n{result} count_{part}(T v, u64 b)")
            }
            _ => format!("static {result} count_{part}({} v, u64 b)", value.name),
        };
        let probe = self.either(
            format!("EXPORT u64 probe_{part}(u64 a, u64 b) {{ return {calls}; }}"),
            format!("#[no_mangle]\npub extern \"C\" fn probe_{part}(a: u64, b: u64) -> u64 {{ {calls} }}"),
        );
        let definition = format!("{head} {body}\n");
        self.items.iter().chain([&definition, &probe]).join("\n")
    }
}

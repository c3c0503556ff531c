//! The ways to write an idiom down, and the slips that make it something else.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::idioms::Idiom;
use crate::writer::{Writer, block};

/// One statement, or a few.
pub struct Form {
    pub code: String,
    /// Whether it leaves by `return` on every path.
    pub returns: bool,
}

impl Writer<'_> {
    /// `steps` are the expressions of a round, in order.
    pub fn form(&mut self, idiom: &Idiom, steps: &[String]) -> Form {
        let Idiom { test, stop, .. } = idiom;
        let mut statements = steps.iter().map(|step| format!("{step};")).collect_vec();
        if self.one_in(15) {
            statements[0] += self.pick([" // one more", " /* a group */"]);
        }
        let (body, list) = (statements.join("\n"), steps.join(", "));
        let code = match (self.rng.u8(..12), self.is_rust()) {
            (0..=3, _) => self.headed("while", test, &body),
            (4 | 5, false) => format!("do {} while ({test});", block(&body)),
            (6, false) => {
                format!("for (; {test}; {}) {}", steps[0], block(&statements[1..].join("\n")))
            }
            (7, false) => format!("for (; {test}; {list}){}", self.pick([" {}", "\n    ;"])),
            (8, false) => self.in_condition(idiom, steps),
            _ => {
                let returns = self.one_in(if self.live.is_empty() { 2 } else { 12 });
                let count = self.n.to_owned() + self.pick(["", "", "", " + 1"]);
                let exit = if returns {
                    format!("return {};", self.result(&count))
                } else {
                    "break;".into()
                };
                let position = self.rng.usize(..=statements.len());
                statements.insert(position, self.when(stop, &exit));
                return Form { code: self.forever(&statements.join("\n")), returns };
            }
        };
        Form { code, returns: false }
    }

    /// `while ((v >>= 7) != 0) n++;` or `while (n++, v >>= 7, v != 0) {}`.
    fn in_condition(&mut self, idiom: &Idiom, steps: &[String]) -> String {
        match (&idiom.steps[..], idiom.test.strip_prefix('v')) {
            ([step], Some(rest)) if step.starts_with('v') => {
                let others = steps.iter().filter(|other| *other != step);
                let body = others.map(|other| format!("{other};")).join("\n");
                self.headed("while", &format!("({step}){rest}"), &body)
            }
            _ => format!("while ({}, {}) {{}}", steps.join(", "), idiom.test),
        }
    }

    /// Decimal digits, four a round.
    pub fn unrolled(&mut self) -> Form {
        let (n, mut statements) = (self.n, Vec::new());
        for digits in 1..=4 {
            let stop = self.reaches(10u64.pow(digits)).stop;
            let count = if digits == 1 { n.to_owned() } else { format!("{n} + {}", digits - 1) };
            statements.push(self.when(&stop, &format!("return {};", self.result(&count))));
        }
        statements.push(format!("v /= 10000;\n{n} += 4;"));
        Form { code: self.forever(&statements.join("\n")), returns: true }
    }

    pub fn ladder(&mut self) -> Form {
        self.value = self.type_where(|ty| ty.width >= 32);
        let base: u64 = self.pick([128, 128, 256, 16, 10]);
        let largest = u64::MAX >> (64 - self.value.width.min(64) + u32::from(self.value.signed));
        let rungs = (largest.ilog(base) - self.rng.u32(..3) / 2).min(10);
        let mut rungs = (1..=rungs).map(|size| (base.pow(size), size)).collect_vec();
        let (n, mut last) = (self.n, rungs.len() as u32 + 1);
        if self.is_rust() && !self.value.signed && self.one_in(3) {
            let start = |size: u32| if size == 1 { 0 } else { base.pow(size - 1) };
            let arms = rungs
                .iter()
                .map(|&(end, size)| format!("{}..={} => {size},", start(size), end - 1));
            let code = format!("{n} = match v {{ {} _ => {last} }};", { arms }.join(" "));
            return Form { code, returns: false };
        }
        let descends = self.one_in(4);
        if descends {
            rungs = rungs.into_iter().rev().map(|(start, size)| (start, size + 1)).collect();
            last = 1;
        }
        let mut test = |threshold| {
            let reaches = self.reaches(threshold);
            if descends { reaches.test } else { reaches.stop }
        };
        let rungs =
            rungs.into_iter().map(|(threshold, size)| (test(threshold), size)).collect_vec();
        let style = self.rng.u8(..4);
        let suffix = self.pick(["", "", "u"]);
        let rung = |(test, size): &(String, u32)| match style {
            0 => self.when(test, &format!("return {size};")) + "\n",
            1 => self.when(test, &format!("{n} = {size};")) + " else ",
            _ => self.either(
                format!("{test} ? {size}{suffix} : "),
                format!("if {test} {{ {size} }} else "),
            ),
        };
        let chain: String = rungs.iter().map(rung).collect();
        let code = match style {
            0 => format!("{chain}return {last};"),
            1 => chain + &block(&format!("{n} = {last};")),
            // The type of the rungs shows in the result.
            2 if !self.is_rust() => format!(
                "{n} = {};",
                self.cast(&format!("(({chain}{last}{suffix}) - 3 > 1)"), self.counter.name)
            ),
            _ => {
                format!("{n} = {chain}{};", self.either(last.to_string(), format!("{{ {last} }}")))
            }
        };
        Form { code, returns: style == 0 }
    }

    /// `code` with one token changed, so that it still compiles.
    pub fn near_miss(&mut self, code: &str) -> String {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\b\d+\b| (?:[<>=!&|+\-/*]+) ").unwrap());
        let tokens = TOKEN.find_iter(code).filter(|it| !code[..it.start()].ends_with("while ("));
        let Some(token) = self.rng.choice(tokens.collect_vec()) else { return code.to_owned() };
        let alike = [
            &[" < ", " <= ", " > ", " >= ", " == ", " != "][..],
            &[" >>= ", " /= ", " <<= ", " &= "],
            &[" += ", " -= ", " |= ", " = "],
            &[" && ", " || "],
            &[" >> ", " / ", " & "],
        ];
        // Rust lets the two sides differ in type only in a shift.
        let is_typed = self.is_rust() && !code[token.end()..].starts_with(char::is_numeric);
        if is_typed && token.as_str().contains(">>") {
            return code.to_owned();
        }
        let other = match token.as_str().parse::<u64>() {
            Ok(number) if number > 1 && self.rng.bool() => (number - 1).to_string(),
            Ok(number) => (number + 1).to_string(),
            Err(_) => match alike.iter().find(|kind| kind.contains(&token.as_str())) {
                Some(kind) if token.as_str() != " = " => self.pick(*kind).to_string(),
                _ => return code.to_owned(),
            },
        };
        [&code[..token.start()], &other, &code[token.end()..]].concat()
    }
}

//! Writes a region, or its replacement, as a function that stands alone.

use itertools::Itertools;
use shiftlint_syntax::{LastRung, PRIMITIVES, Text, Token, Tokens, tokenize};

use crate::site::{Site, Type, Variable, Yield};
use crate::variants::Variant;

/// The code under test.
#[derive(Clone, Debug)]
pub struct Subject {
    pub code: String,
    pub return_type: Option<Type>,
    pub yields: Option<Yield>,
    /// A slot whose scope ends with the code.
    pub ended: Option<usize>,
}

impl Site<'_> {
    pub fn subject(&self) -> Subject {
        Subject {
            code: self.code_with_stand_ins(),
            return_type: self.return_type.clone(),
            yields: self.yields.clone(),
            ended: None,
        }
    }

    /// The probe for the matcher, which is not shown the inputs that pass the last rung.
    pub fn probe_to_match(&self, variant: &Variant) -> String {
        let Some(LastRung { test, .. }) = self.candidate.form.last_rung() else {
            return self.probe(variant, &self.subject());
        };
        let facts =
            format!("{}if (!({})) {{ return; }}\n", self.facts, self.with_places_named(test));
        Self { facts, ..self.clone() }.probe(variant, &self.subject())
    }

    pub fn probe(&self, variant: &Variant, subject: &Subject) -> String {
        let language = self.language;
        let chosen = self
            .environment
            .names
            .iter()
            .zip(variant)
            .map(|(name, &choice)| (&*name.name, &name.alternatives[choice]));
        let definitions = chosen.clone().map(|it| it.1.clone()).filter(|line| !line.is_empty());
        let declare = |it: &Variable| {
            language.variable(&it.probe_name, &it.ty.in_probe, &language.any_value(&it.ty.in_probe))
        };
        let inputs = self
            .variables
            .iter()
            .enumerate()
            .map(|(slot, it)| language.input(slot, &it.probe_name));
        let code = self.with_marked_returns(
            &self.with_places_named(&subject.code),
            subject.return_type.as_ref(),
        );
        let code = match &subject.yields {
            Some(Yield { ty, is_function_result: true }) => self.returning(&code, ty),
            Some(Yield { ty, .. }) => self.result(&code, ty, self.value_slot()),
            None => code + ";",
        };
        let outputs =
            self.outputs(|slot| self.variables[slot].is_live && subject.ended != Some(slot));
        let lines = definitions
            .chain(self.variables.iter().map(declare))
            .chain(self.facts.lines().map(String::from))
            .chain(inputs);
        let lines = lines.chain(["{".to_owned(), code.trim().to_owned(), outputs, "}".to_owned()]);
        let body = self.flattened(&lines.map(|line| format!("    {line}\n")).join(""));
        language.function(
            &body,
            &chosen.filter(|it| it.1.starts_with('#')).map(|it| it.0).collect_vec(),
        )
    }

    fn result(&self, value: &str, ty: &Type, slot: usize) -> String {
        const NAME: &str = "shiftlint_result";
        let value = match self.body.has_block_values() {
            true if matches!(&*ty.in_source, "f32" | "f64") && ty.in_probe != ty.in_source => {
                format!("({{ {value} }}) as {}", ty.in_probe)
            }
            true => format!("{{ {value} }}"),
            // A rewrite may have statements before its value.
            false if value.contains(';') => format!("({{ {value}; }})"),
            false => format!("({value})"),
        };
        format!(
            "{} {}",
            self.language.variable(NAME, &ty.in_probe, &value),
            self.language.output(slot, NAME)
        )
    }

    fn outputs(&self, is_wanted: impl Fn(usize) -> bool) -> String {
        (0..self.variables.len())
            .filter(|&slot| is_wanted(slot))
            .map(|slot| self.language.output(slot, &self.variables[slot].probe_name))
            .join(" ")
    }

    /// Marks the value, and the variables that outlive the function, and leaves.
    fn returning(&self, value: &str, ty: &Type) -> String {
        format!(
            "{{ {} {} return; }}",
            self.result(value, ty, self.return_slot()),
            self.outputs(|slot| self.variables[slot].escapes)
        )
    }

    fn with_marked_returns(&self, code: &str, return_type: Option<&Type>) -> String {
        let Some(ty) = return_type else { return code.to_owned() };
        let tokens = tokenize(code, 0, self.body.language);
        // Where `return` is an expression, it may end an arm, and the `;` is no part of it.
        let is_expression = self.body.has_block_values();
        let (mut marked, mut copied) = (String::new(), 0);
        for keyword in (0..tokens.len()).filter(|&index| tokens.text(index) == "return") {
            let rest = &tokens[keyword + 1..];
            let is_end = |&index: &usize| {
                matches!(rest.text(index), ";" | "}") || (is_expression && rest.text(index) == ",")
            };
            let end = keyword + 1 + rest.outermost().find(is_end).unwrap_or(rest.len());
            if tokens[keyword].start >= copied {
                marked += &code[copied..tokens[keyword].start];
                marked += &self.returning(&code[tokens[keyword + 1..end].span()], ty);
                copied =
                    tokens[end - usize::from(is_expression || tokens.text(end) != ";")].span().end;
            }
        }
        marked + &code[copied..]
    }

    /// Masks the code, and gives each member, element and dereference its plain name.
    fn with_places_named(&self, code: &str) -> String {
        let text = Text::new(code.as_bytes(), self.body.language);
        let tokens = text.tokens(&(0..code.len()));
        let places = self.variables.iter().filter(|variable| variable.probe_name != variable.text);
        let places =
            places.map(|variable| (self.body.tokens_in(&variable.span), &variable.probe_name));
        let places = places.sorted_by_key(|place| std::cmp::Reverse(place.0.len())).collect_vec();
        let (mut named, mut index) = (String::new(), 0);
        while index < tokens.len() {
            let is_here = |place: &&(&[Token], &String)| {
                !matches!(tokens.before(index), "." | "->" | "::")
                    && place
                        .0
                        .iter()
                        .enumerate()
                        .all(|(offset, part)| tokens.text(index + offset) == part.text)
            };
            let (length, word) = places
                .iter()
                .find(is_here)
                .map_or((1, tokens[index].text), |place| (place.0.len(), place.1));
            // Spacing and line ends must not make a new question for the cache.
            let is_apart = index > 0 && tokens[index - 1].span().end < tokens[index].start;
            named += if is_apart { " " } else { "" };
            named += word;
            index += length;
        }
        named
    }

    /// Drops the qualifiers of the names that the probe defines itself.
    fn flattened(&self, code: &str) -> String {
        let tokens = tokenize(code, 0, self.body.language);
        let (mut flat, mut copied) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let is_own = self.environment.get(token.text).is_some()
                || (token.text.ends_with("_t") && self.environment.is_built_in(token.text));
            // `u32::BITS` is not the project's `BITS`.
            let owner = if tokens.before(index) == "::" { tokens.before(index - 1) } else { "" };
            let is_own =
                is_own && !PRIMITIVES.contains(&owner) && self.environment.get(owner).is_none();
            let mut first = index;
            while is_own && tokens.before(first) == "::" {
                first -= 1 + usize::from(
                    first >= 2
                        && tokens[first - 2].is_name()
                        && !self.environment.is_built_in(tokens.text(first - 2)),
                );
            }
            let suffix = token
                .text
                .len()
                .checked_sub("usize".len())
                .filter(|_| token.is_number() && token.text.ends_with("size"));
            let replacement = match suffix {
                Some(start) => format!("({} as {})", &token.text[..start], &token.text[start..]),
                None => token.text.replace('$', "meta_"),
            };
            if first < index || replacement != token.text {
                flat += &code[copied.min(tokens[first].start)..tokens[first].start];
                flat += &replacement;
                copied = token.span().end;
            }
        }
        flat + &code[copied..]
    }
}

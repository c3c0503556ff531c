//! Writes a region, or its replacement, as a function that stands alone.

use std::fmt::Write;

use itertools::Itertools;
use shiftlint_syntax::{Text, Token, Tokens, tokenize};

use crate::site::{Site, Type, Yield};
use crate::variants::Variant;

/// What a probe calls its function.
const NAME: &str = "SHIFTLINT_PROBE";

/// The code under test.
#[derive(Clone, Debug)]
pub struct Subject {
    pub code: String,
    pub return_type: Option<Type>,
    pub yields: Option<Yield>,
    /// A slot whose scope ends with the code.
    pub ended: Option<usize>,
}

pub(crate) fn any_value(is_rust: bool, type_name: &str) -> String {
    if is_rust { format!("<{type_name}>::any()") } else { format!("SHIFTLINT_ANY({type_name})") }
}

pub(crate) fn declaration(is_rust: bool, name: &str, type_name: &str) -> String {
    let value = any_value(is_rust, type_name);
    if is_rust {
        format!("let mut {name} = {value};")
    } else {
        format!("{type_name} {name} = {value};")
    }
}

impl Site<'_> {
    pub fn subject(&self) -> Subject {
        Subject {
            code: self.code.clone(),
            return_type: self.return_type.clone(),
            yields: self.yields.clone(),
            ended: None,
        }
    }

    pub fn probe(&self, variant: &Variant, subject: &Subject) -> String {
        let is_rust = self.body.is_rust();
        let chosen = self
            .environment
            .names
            .iter()
            .zip(variant)
            .map(|(name, &choice)| (name, name.alternatives[choice].as_str()));
        let mut inside = String::new();
        for (_, definition) in chosen.clone().filter(|(_, definition)| !definition.is_empty()) {
            _ = writeln!(inside, "    {definition}");
        }
        for variable in &self.variables {
            _ = writeln!(
                inside,
                "    {}",
                declaration(is_rust, &variable.probe_name, &variable.ty.in_probe)
            );
        }
        inside += &self.facts;
        for (slot, name) in self.variables.iter().map(|variable| &variable.probe_name).enumerate() {
            _ = if is_rust {
                writeln!(inside, "    {name} = {name}.enter({slot});")
            } else {
                writeln!(inside, "    SHIFTLINT_IN({slot}, {name});")
            };
        }
        let mut code = self.with_marked_returns(
            &self.with_places_named(&subject.code),
            subject.return_type.as_ref(),
        );
        match &subject.yields {
            Some(Yield { ty, is_function_result: true }) => {
                code = self.returning(&format!("{{ {code} }}"), ty)
            }
            Some(Yield { ty, .. }) => {
                code = self.result(
                    &if is_rust { format!("{{ {code} }}") } else { code },
                    ty,
                    self.value_slot(),
                )
            }
            None => code.push(';'),
        }
        let outputs =
            self.outputs(|slot| self.variables[slot].is_live && subject.ended != Some(slot));
        _ = write!(inside, "    {{\n    {}\n    {outputs}\n    }}\n", code.trim());
        let inside = self.flattened(&inside);
        if is_rust {
            return format!(
                "#[no_mangle]\npub fn {NAME}() {{\n    use core::{{self as std, cmp, mem}};\n{inside}}}"
            );
        }
        let macros = chosen
            .filter(|(_, definition)| definition.starts_with('#'))
            .map(|(name, _)| format!("\n#undef {}", name.name));
        format!("SHIFTLINT_EXPORT void {NAME}(void) {{\n{inside}}}{}", macros.collect::<String>())
    }

    fn output(&self, slot: usize, name: &str) -> String {
        if self.body.is_rust() {
            format!("{name}.leave({slot});")
        } else {
            format!("SHIFTLINT_OUT({slot}, {name});")
        }
    }

    fn outputs(&self, is_wanted: impl Fn(usize) -> bool) -> String {
        (0..self.variables.len())
            .filter(|&slot| is_wanted(slot))
            .map(|slot| self.output(slot, &self.variables[slot].probe_name))
            .join(" ")
    }

    fn result(&self, value: &str, ty: &Type, slot: usize) -> String {
        let type_name = &ty.in_probe;
        let declaration = match self.body.is_rust() {
            true => format!("let shiftlint_result: {type_name} = {value};"),
            false => format!("{type_name} shiftlint_result = ({value});"),
        };
        format!("{declaration} {}", self.output(slot, "shiftlint_result"))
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
        let (mut marked, mut copied) = (String::new(), 0);
        for keyword in (0..tokens.len()).filter(|&index| tokens.text(index) == "return") {
            let rest = &tokens[keyword + 1..];
            let is_end = |&index: &usize| {
                matches!(rest.text(index), ";" | "}")
                    || (self.body.is_rust() && rest.text(index) == ",")
            };
            let end = keyword + 1 + rest.outermost().find(is_end).unwrap_or(rest.len());
            if tokens[keyword].start >= copied {
                marked += &code[copied..tokens[keyword].start];
                marked += &self.returning(&code[tokens[keyword + 1..end].span()], ty);
                copied = tokens[end - usize::from(self.body.is_rust() || tokens.text(end) != ";")]
                    .span()
                    .end;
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
        let is_rust = self.body.is_rust();
        let tokens = tokenize(code, 0, self.body.language);
        let (mut flat, mut copied) = (String::new(), 0);
        for (index, token) in tokens.iter().enumerate() {
            let is_own = self.environment.get(token.text).is_some()
                || (!is_rust
                    && token.text.ends_with("_t")
                    && self.environment.is_built_in(token.text));
            // `u32::BITS` is not the project's `BITS`.
            let owner = if tokens.before(index) == "::" { tokens.before(index - 1) } else { "" };
            let is_own = is_own
                && !(is_rust
                    && (self.environment.is_built_in(owner)
                        || self.environment.get(owner).is_some()));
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
                .filter(|_| is_rust && token.is_number() && token.text.ends_with("size"));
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

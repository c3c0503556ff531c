//! The names in a Rust probe, and how it is written.

use shiftlint_project::SymbolKind;
use shiftlint_syntax::{PRIMITIVES, RUST_WORDS, Token};

use crate::environment::{Environment, NameUse, PROBE_NAME, Parameter, ProbeLanguage, Variation};
use crate::reason::{NotInteger, Unresolved};

pub struct Rust;

impl ProbeLanguage for Rust {
    fn is_built_in(&self, word: &str) -> bool {
        RUST_WORDS.contains(&word) || PRIMITIVES.contains(&word)
    }

    fn parameter(&self, environment: &Environment, name: &str) -> Option<Parameter> {
        let text = environment.body.text;
        let is_constant = |run: &[Token]| {
            matches!(run[0].text, "<" | ",") && run[1].text == "const" && run[2].text == name
        };
        let mut headers = text.braces_around(environment.offset()).map(|it| text.header_of(it));
        if name.starts_with('$') && environment.step_name.as_deref() != Some(name) {
            let types = PRIMITIVES
                .into_iter()
                .filter(|it| it.starts_with(['u', 'i']) && !it.ends_with("size"));
            return Some(Parameter::Type { types: types.collect(), is_confined: false });
        }
        (name.starts_with('$') || headers.any(|header| header.windows(3).any(is_constant)))
            .then_some(Parameter::Value { is_int: false })
    }

    fn require(&self, environment: &mut Environment, used: &NameUse) -> Result<(), Unresolved> {
        let root = used.root();
        let is_alias = || {
            let found = environment.symbols.lookup(root, environment.offset());
            root.starts_with('$') || found.iter().any(|it| matches!(it.kind, SymbolKind::Type(_)))
        };
        if ["Some", "None", "Ok", "Err"].contains(&root) {
            Err(NotInteger::Name(root.to_owned()).into())
        } else if PRIMITIVES.contains(&root) || (root != "Self" && is_alias()) {
            // What follows it, such as `::BITS`, comes with the type.
            environment.resolve(root, "", false)
        } else if used.next == "::"
            || used.follows_arguments()
            || matches!(root, "std" | "core" | "mem" | "cmp")
        {
            Ok(())
        } else {
            environment.resolve(used.name(), used.qualifier(), used.next == "(")
        }
    }

    fn resolve_built_in(
        &self,
        environment: &mut Environment,
        name: &str,
        _: bool,
    ) -> Result<(), Unresolved> {
        let found = || environment.symbols.lookup(name, environment.offset());
        if PRIMITIVES.contains(&name) && found().iter().any(|it| !it.item.contains("fn ")) {
            return Err(NotInteger::Redefined(name.to_owned()).into());
        }
        if matches!(name, "usize" | "isize") && environment.get("usize").is_none() {
            let narrow = "type usize = u32; type isize = i32;".to_owned();
            environment.define("usize", vec![String::new(), narrow], Variation::PointerWidth);
        }
        Ok(())
    }

    fn count_type(&self) -> &'static str {
        "u32"
    }

    fn alias(&self, name: &str, type_name: &str) -> String {
        format!("type {name} = {type_name};")
    }

    fn constant(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("const {name}: {type_name} = {value};")
    }

    fn step(&self, name: &str, amount: &str) -> String {
        self.constant(name, "u32", amount)
    }

    fn variable(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("let mut {name}: {type_name} = {value};")
    }

    fn any_value(&self, type_name: &str) -> String {
        format!("<{type_name}>::any()")
    }

    fn input(&self, slot: usize, name: &str) -> String {
        format!("{name} = {name}.enter({slot});")
    }

    fn output(&self, slot: usize, name: &str) -> String {
        format!("{name}.leave({slot});")
    }

    fn function(&self, body: &str, _: &[&str]) -> String {
        format!(
            "#[no_mangle]\npub fn {PROBE_NAME}() {{\n    use core::{{self as std, cmp, mem}};\n{body}}}"
        )
    }
}

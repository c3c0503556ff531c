//! The names in a C or C++ probe, and how it is written.

use itertools::Itertools;
use shiftlint_project::SymbolKind;
use shiftlint_syntax::{C_WORDS, TYPE_WORDS, Tokens, is_standard};

use super::generics::{Signs, TemplateParameter, template_parameter};
use crate::environment::{Environment, NameUse, PROBE_NAME, Parameter, ProbeLanguage, Variation};
use crate::reason::{NotInteger, Unresolved};

pub struct CFamily;

/// In the order in which they are tried. An open template gets the first five of each.
const UNSIGNED_TYPES: [&str; 7] = [
    "unsigned long long",
    "unsigned __int128",
    "unsigned",
    "unsigned short",
    "unsigned char",
    "unsigned long",
    "bool",
];
const SIGNED_TYPES: [&str; 6] = ["long long", "__int128", "int", "short", "signed char", "long"];

/// What a type parameter may be, given the signs that it is confined to.
pub fn type_parameter(signs: Option<Signs>) -> Parameter {
    let types = match signs {
        Some(Signs::Unsigned) => UNSIGNED_TYPES.to_vec(),
        Some(Signs::Signed) => SIGNED_TYPES.to_vec(),
        Some(Signs::Both) => [&UNSIGNED_TYPES[..], &SIGNED_TYPES].concat(),
        None => [&UNSIGNED_TYPES[..5], &SIGNED_TYPES[..5]].concat(),
    };
    Parameter::Type { types, is_confined: signs.is_some() }
}

fn own_parameter(environment: &Environment, name: &str) -> Option<TemplateParameter> {
    template_parameter(environment.body, environment.at, name, |word| {
        let found = || environment.symbols.lookup(word, environment.offset());
        !matches!(word, "typename" | "class")
            && found().iter().any(|it| matches!(it.kind, SymbolKind::Type(_)))
    })
}

impl ProbeLanguage for CFamily {
    fn is_built_in(&self, word: &str) -> bool {
        C_WORDS.contains(&word) || TYPE_WORDS.contains(&word) || is_standard(word)
    }

    fn parameter(&self, environment: &Environment, name: &str) -> Option<Parameter> {
        let body = environment.body;
        if body.function.is_macro && body.header.get(2..).is_some_and(|list| list.has(name)) {
            let is_step = environment.step_name.as_deref() == Some(name);
            return Some(if is_step {
                Parameter::Value { is_int: false }
            } else {
                type_parameter(None)
            });
        }
        Some(match own_parameter(environment, name)? {
            TemplateParameter::Type(signs) => type_parameter(signs),
            TemplateParameter::Value { is_int } => Parameter::Value { is_int },
        })
    }

    fn require(&self, environment: &mut Environment, used: &NameUse) -> Result<(), Unresolved> {
        let name = used.name();
        let unknown = || Err(Unresolved::Unknown(used.path.joined()));
        let is_dependent = || {
            used.follows_arguments()
                || (used.path.len() > 1 && own_parameter(environment, used.root()).is_some())
        };
        if used.next == "::" || (used.follows_arguments() && used.all.has("numeric_limits")) {
            Ok(())
        } else if used.root() == "std" && !name.contains("_fast") {
            match name {
                _ if name.ends_with("_type") => unknown(),
                _ if is_standard(name) => environment.resolve(name, "", false),
                "numeric_limits" | "min" | "max" | "make_unsigned" | "make_unsigned_t" => Ok(()),
                _ => Err(NotInteger::Library(name.to_owned()).into()),
            }
        } else if is_dependent() {
            if used.all.has("make_unsigned") { Ok(()) } else { unknown() }
        } else if let Some((sign, bits)) =
            name.strip_suffix("_t").and_then(|it| it.split_once("int_fast"))
        {
            let widths = ["8", "16", "32", "64"].into_iter().skip_while(|width| *width != bits);
            if environment.get(name).is_none() {
                let types = widths.map(|width| format!("#define {name} {sign}int{width}_t"));
                environment.define(name, types.collect(), Variation::Fixed);
            }
            Ok(())
        } else {
            environment.resolve(name, used.qualifier(), used.next == "(")
        }
    }

    fn resolve_built_in(
        &self,
        environment: &mut Environment,
        name: &str,
        is_called: bool,
    ) -> Result<(), Unresolved> {
        if matches!(name, "likely" | "unlikely") && is_called {
            return environment.look_up(name, Vec::new(), true);
        }
        let is_type = name == "bool" || name.ends_with("_t");
        let own = if is_type {
            environment.symbols.own_symbols(name, environment.offset())
        } else {
            Vec::new()
        };
        if own.iter().any(|it| matches!(it.kind, SymbolKind::Macro { .. })) {
            return Err(NotInteger::Redefined(name.to_owned()).into());
        }
        if own.iter().any(|it| matches!(it.kind, SymbolKind::Type(_)))
            && !environment.is_resolving(name)
        {
            environment.look_up(name, environment.classes.clone(), false)?;
            // The file's own typedef may be for other compilers, or in another scope.
            let known = environment.names.last_mut().expect("just defined");
            known.aliased = None;
            known.alternatives.push(String::new());
        }
        Ok(())
    }

    fn count_type(&self) -> &'static str {
        "int"
    }

    fn alias(&self, name: &str, type_name: &str) -> String {
        format!("typedef {type_name} {name};")
    }

    fn constant(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("const {type_name} {name} = {value};")
    }

    fn step(&self, name: &str, amount: &str) -> String {
        format!("#define {name} {amount}")
    }

    fn variable(&self, name: &str, type_name: &str, value: &str) -> String {
        format!("{type_name} {name} = {value};")
    }

    fn any_value(&self, type_name: &str) -> String {
        format!("SHIFTLINT_ANY({type_name})")
    }

    fn input(&self, slot: usize, name: &str) -> String {
        format!("SHIFTLINT_IN({slot}, {name});")
    }

    fn output(&self, slot: usize, name: &str) -> String {
        format!("SHIFTLINT_OUT({slot}, {name});")
    }

    fn function(&self, body: &str, macros: &[&str]) -> String {
        let undefined = macros.iter().map(|name| format!("\n#undef {name}")).join("");
        format!("SHIFTLINT_EXPORT void {PROBE_NAME}(void) {{\n{body}}}{undefined}")
    }
}

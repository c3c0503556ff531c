//! Confines a template's loop to the types that a closed form can serve.

use shiftlint_syntax::Language;

use super::generics::Signs;
use super::names::type_parameter;
use crate::environment::{Parameter, Variation};
use crate::site::{Site, TypeTest};

impl Site<'_> {
    /// The same loop for the built-in types of up to 64 bits that the variable in `slot` may have.
    /// `None` unless its type is the template's only parameter that the loop uses.
    pub fn behind_type_test(&self, slot: usize, allows_signed: bool) -> Option<Self> {
        let is_type = |it: Variation| matches!(it, Variation::OpenType | Variation::ConfinedType);
        let mut site = self.clone();
        let mut generics = site.environment.names.iter_mut().filter(|it| is_type(it.variation));
        let name = generics.next().filter(|it| it.name == self.underlying_type(slot))?;
        if generics.next().is_some() || self.body.language != Language::Cpp {
            return None;
        }
        let signs = if allows_signed { Signs::Both } else { Signs::Unsigned };
        let Parameter::Type { types, .. } = type_parameter(Some(signs)) else { return None };
        let mut allowed: Vec<_> =
            types.iter().map(|it| self.language.alias(&name.name, it)).collect();
        let is_open = name.variation == Variation::OpenType;
        let needs_trait = is_open || name.alternatives.iter().any(|it| !allowed.contains(it));
        allowed
            .retain(|it| !it.contains("__int128") && (is_open || name.alternatives.contains(it)));
        if allowed.is_empty() {
            return None;
        }
        (name.alternatives, name.variation) = (allowed, Variation::ConfinedType);
        let standard_trait = if allows_signed { "is_integral" } else { "is_unsigned" };
        site.type_test = Some(TypeTest {
            type_name: self.variables[slot].ty.in_source.clone(),
            standard_trait: needs_trait.then_some(standard_trait),
            is_open,
        });
        Some(site)
    }
}

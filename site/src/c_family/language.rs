//! What is particular to a site in C or C++.

use shiftlint_project::SymbolKind;
use shiftlint_syntax::{
    BindingId, Body, Branch, Edit, ExprId, ExprKind, Language, NodeKind, Span, Token, Tokens,
    find_word, without_templates,
};

use super::names::CFamily;
use super::stand_ins;
use super::types::{type_assigned_to, type_of_local, type_of_place};
use crate::environment::Environment;
use crate::reason::{Obstacle, Unresolved};
use crate::site::{Answers, Site, SiteLanguage, Type, Variable};
use crate::types::is_int_literal;

impl SiteLanguage for CFamily {
    /// No macro is defined, so `#ifndef` and `#else` are the sides that count.
    fn absent_parts(&self, body: &Body, region: &Span) -> Vec<Span> {
        let text = body.text;
        let is_absent = |branch: &&Branch| {
            let test = text.directives[text.branches[branch.group].directive].tokens();
            let is_negated = test.text(0) == "ifndef" || test.text(1) == "!";
            (text.directives[branch.directive].name() == "else") == is_negated
        };
        let absent = text.branches_in(region).iter().filter(is_absent);
        absent.map(|branch| branch.span.start..branch.span.end.min(region.end)).collect()
    }

    fn is_outer_variable(&self, site: &Site, name: &str) -> bool {
        let is_in_header = site.body.header.has(name);
        if site.body.function.is_macro && is_in_header {
            return site.environment.step_name.as_deref() != Some(name)
                && !name.starts_with(char::is_uppercase);
        }
        // With no definition at hand, `kBase`, `BASE` and `word_t` are taken for what they look like.
        let looks_constant = name.ends_with("_t") || name.chars().take(2).any(char::is_uppercase);
        !is_in_header
            && match &site.symbols.lookup(name, site.candidate.region.start)[..] {
                [] => !looks_constant,
                all => all.iter().any(|symbol| matches!(symbol.kind, SymbolKind::Variable(_))),
            }
    }

    fn type_of_local(
        &self,
        environment: &mut Environment,
        id: BindingId,
    ) -> Result<Type, Unresolved> {
        type_of_local(environment, id)
    }

    fn type_of_place(
        &self,
        site: &mut Site,
        variable: &mut Variable,
        place: ExprId,
    ) -> Result<Type, Unresolved> {
        type_of_place(site, variable, place)
    }

    fn guessed_type(&self) -> &'static str {
        "unsigned long long"
    }

    /// The answer is one build's. In another, the same name may be wider or narrower.
    fn supposed_types(
        &self,
        _: &mut Environment,
        answered: &[&str],
    ) -> Result<&'static [&'static str], Unresolved> {
        Ok(match answered[0].starts_with("unsigned") {
            true => &["unsigned long long", "unsigned int"],
            false => &["long long", "int"],
        })
    }

    fn spelt_type(&self, body: &Body, expression: &str, _: &str) -> String {
        format!(
            "{}({expression})",
            if body.language == Language::Cpp { "decltype" } else { "__typeof__" }
        )
    }

    fn leading_result<'t, 'a>(&self, body: &'t Body<'a>) -> Option<&'t [Token<'a>]> {
        let before_name = without_templates(&body.header[..body.parameter_list()?.checked_sub(1)?]);
        let qualifiers = before_name.rchunks(2).take_while(|run| run.text(1) == "::").count();
        Some(&before_name[..before_name.len() - 2 * qualifiers])
    }

    fn literal_type(&self) -> Option<&'static str> {
        Some("int")
    }

    fn yielded_type(&self, site: &mut Site, _: &Answers) -> Result<Option<Type>, Unresolved> {
        let is_expression = site.body.nodes[site.candidate.first].kind == NodeKind::Ternary;
        Ok(is_expression
            .then(|| Type { in_probe: "long long".to_owned(), in_source: type_assigned_to(site) }))
    }

    fn as_loop(&self, site: &Site, call: ExprId, result_type: &str) -> Vec<Edit> {
        stand_ins::as_loop(site, call, result_type)
    }

    fn library_calls(&self, site: &Site) -> Result<Vec<Edit>, Unresolved> {
        stand_ins::library_calls(site)
    }

    fn length_type(&self, callee: &str) -> &'static str {
        if callee.ends_with("snprintf") { "int" } else { "std::size_t" }
    }

    fn obstacle(&self, site: &Site) -> Option<Obstacle> {
        let (body, region, symbols) = (site.body, &site.candidate.region, site.symbols);
        let index = body.index_at(region.start);
        let gap =
            body.tokens[..index].last().map_or(region.start, |it| it.span().end)..region.start;
        let next_macros = symbols.macro_texts(body.tokens.text(body.index_at(region.end)));
        let is_macro_call = |open: usize| {
            body.tokens.text(open) == "(" && symbols.is_macro(body.tokens.before(open))
        };
        let is_typed_rung = |id: ExprId| matches!(body.parts(id), (ExprKind::Choice, &[_, then, _]) if !is_int_literal(body, then));
        Some(match () {
            () if body.function.is_macro => Obstacle::InMacro,
            () if next_macros
                .iter()
                .any(|it| find_word(it.as_bytes(), "else").next().is_some()) =>
            {
                Obstacle::HiddenElse
            }
            () if body.brackets_around(index).any(is_macro_call) => Obstacle::MacroArgument,
            () if !body.text.directives_in(region).is_empty() => Obstacle::Directive,
            () if body.text.directives_in(&gap).iter().any(|it| it.name() == "pragma") => {
                Obstacle::Pragma
            }
            () if site.yields.is_some() && body.exprs_in(region).any(is_typed_rung) => {
                Obstacle::TypedRungs
            }
            () => return None,
        })
    }

    fn may_overlap(&self, body: &Body, left: &Variable, right: &Variable) -> bool {
        let is_reference =
            |it: &Variable| it.binding.is_some_and(|id| body.bindings[id].declared.is_shared);
        let is_indirect = |it: &Variable| it.binding.is_none() || is_reference(it);
        // `a.x` and `a.y` are apart, and so are two plain names of members or globals.
        let object = |it: &Variable| match body.parts(it.expr) {
            _ if it.is_in_union || is_reference(it) => None,
            (ExprKind::Member(_), &[object]) if body.last_name(object) != Some("this") => {
                Some(body.tokens_of(object).joined())
            }
            (ExprKind::Member(_) | ExprKind::Name, _) => Some(String::new()),
            _ => None,
        };
        match (is_indirect(left), is_indirect(right)) {
            (true, true) => object(left).is_none() || object(left) != object(right),
            (false, false) => false,
            _ => left.escapes && right.escapes,
        }
    }
}

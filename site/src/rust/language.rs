//! What is particular to a site in Rust.

use shiftlint_syntax::{
    BindingId, Body, Edit, ExprId, ExprKind, Node, NodeKind, Span, Token, Tokens,
};

use super::inference::OWN_VALUE;
use super::names::Rust;
use super::stand_ins;
use crate::environment::Environment;
use crate::reason::{Obstacle, Unresolved};
use crate::site::{Answers, Site, SiteLanguage, Type, Variable};
use crate::types::written_type;

impl SiteLanguage for Rust {
    /// Each attribute, and the statement under a `cfg` that is off by default.
    fn absent_parts(&self, body: &Body, region: &Span) -> Vec<Span> {
        let attributes = body.nodes_in(region).filter(|node| node.kind == NodeKind::Attribute);
        let absent = |attribute: &Node| {
            let words = body.tokens_in(&attribute.span);
            let gated = body
                .nodes_in(&(attribute.span.end..region.end))
                .next()
                .filter(|_| words.has("cfg") && !words.has("not"));
            attribute.span.start..gated.unwrap_or(attribute).span.end
        };
        attributes.map(absent).collect()
    }

    fn wrappers(&self) -> &'static [&'static str] {
        &["Ok", "Some"]
    }

    fn is_outer_variable(&self, _: &Site, name: &str) -> bool {
        name == "self"
    }

    fn type_of_local(
        &self,
        environment: &mut Environment,
        id: BindingId,
    ) -> Result<Type, Unresolved> {
        let local = &environment.body.bindings[id];
        written_type(environment, &local.declared, 0, local.name.text)
    }

    fn type_of_place(
        &self,
        site: &mut Site,
        variable: &mut Variable,
        place: ExprId,
    ) -> Result<Type, Unresolved> {
        let body = site.body;
        match body.parts(place) {
            (ExprKind::Dereference, &[reference]) if let Some(id) = body.local(reference) => {
                written_type(&mut site.environment, &body.bindings[id].declared, 1, &variable.text)
            }
            _ => Err(Unresolved::Unknown(variable.text.clone())),
        }
    }

    fn guessed_type(&self) -> &'static str {
        "u64"
    }

    fn supposed_types(
        &self,
        environment: &mut Environment,
        answered: &[&str],
    ) -> Result<&'static [&'static str], Unresolved> {
        environment.require_text(answered[0]).map(|()| &[][..])
    }

    fn spelt_type(&self, _: &Body, _: &str, answered: &str) -> String {
        answered.to_owned()
    }

    fn leading_result<'t, 'a>(&self, _: &'t Body<'a>) -> Option<&'t [Token<'a>]> {
        None
    }

    fn literal_type(&self) -> Option<&'static str> {
        None
    }

    fn yielded_type(&self, site: &mut Site, answers: &Answers) -> Result<Option<Type>, Unresolved> {
        let (body, region) = (site.body, &site.candidate.region);
        let has_operand =
            |jump: &Node| jump.kind == NodeKind::Jump && body.exprs_in(&jump.span).next().is_some();
        let has_value = match site.candidate.form.is_ladder() {
            true => {
                !body.returns_in(region)
                    && body.exprs_in(region).all(|id| body.target(id).is_none())
            }
            false => body.nodes_in(region).any(has_operand),
        };
        has_value.then(|| site.answered_type(OWN_VALUE, None, OWN_VALUE, answers)).transpose()
    }

    fn as_loop(&self, site: &Site, call: ExprId, result_type: &str) -> Vec<Edit> {
        stand_ins::as_loop(site, call, result_type)
    }

    fn library_calls(&self, site: &Site) -> Result<Vec<Edit>, Unresolved> {
        stand_ins::require_library(site)?;
        Ok(stand_ins::library_calls(site))
    }

    fn length_type(&self, _: &str) -> &'static str {
        "usize"
    }

    fn obstacle(&self, site: &Site) -> Option<Obstacle> {
        let (body, region) = (site.body, &site.candidate.region);
        let tokens = body.tokens_in(region);
        let mut words = tokens
            .iter()
            .map(|it| it.text)
            .chain(site.variables.iter().map(|it| &*it.ty.in_source));
        if words.any(|word| word.starts_with('$')) {
            return Some(Obstacle::InMacro);
        }
        if tokens.has("#") || body.tokens.before(body.index_at(region.start)) == "]" {
            return Some(Obstacle::Attribute);
        }
        let mut headers =
            body.text.braces_around(body.function.body.start).map(|it| body.text.header_of(it));
        headers.find_map(|header| match header[..] {
            [.., name, bang] if bang.text == "!" && name.text.starts_with("quote") => {
                Some(Obstacle::Quoted(name.text.to_owned()))
            }
            _ => None,
        })
    }

    /// The borrow checker keeps all else apart.
    fn may_overlap(&self, _: &Body, left: &Variable, right: &Variable) -> bool {
        left.text.contains('[') && left.text.split('[').next() == right.text.split('[').next()
    }
}

//! The types that the text of C and C++ gives to locals, members and globals.

use itertools::Itertools;
use shiftlint_project::SymbolKind;
use shiftlint_syntax::{
    BindingId, Body, Declared, ExprId, ExprKind, Scope, Token, Tokens, tokenize, type_tokens,
};

use super::generics::concept_signs;
use super::names::type_parameter;
use crate::environment::Environment;
use crate::reason::{Guess, Obstacle, Unresolved};
use crate::site::{Site, Type, Variable};
use crate::types::{is_int_literal, written_type};

pub fn type_of_local(environment: &mut Environment, id: BindingId) -> Result<Type, Unresolved> {
    let body = environment.body;
    let local = &body.bindings[id];
    let (name, written) = (local.name.text, &local.declared.type_name);
    let unknown = || Unresolved::Unknown(name.to_owned());
    let of_itself = |in_probe: String| Type { in_probe, in_source: format!("decltype({name})") };
    if written.ends_with("auto") {
        // The variable of a range-based `for` is no parameter.
        if local.name.start > body.function.body.start
            && body.tokens.text(body.index_at(local.name.start) + 1) == ":"
        {
            return Err(unknown());
        }
        let generic = format!("type_of_{name}");
        if environment.get(&generic).is_none() {
            let signs = concept_signs(&tokenize(written, 0, body.language));
            environment.define_parameter(&generic, type_parameter(signs))?;
        }
        return Ok(of_itself(generic));
    }
    let is_deduced = written.is_empty() && local.declared.indirections == 0;
    let Some(init) = local.init.as_ref().filter(|_| is_deduced).and_then(|it| body.sole_expr(it))
    else {
        return written_type(environment, &local.declared, 0, name);
    };
    if let Some(source) = body.local(init) {
        return type_of_local(environment, source);
    }
    if let ExprKind::Cast(to) = &body.exprs[init].kind
        && !body.code(to).contains(['*', '&'])
    {
        let type_name = type_tokens(&tokenize(body.code(to), 0, body.language)).joined();
        return written_type(environment, &Declared { type_name, ..Declared::default() }, 0, name);
    }
    if is_int_literal(body, init) {
        return Ok(Type::named("int"));
    }
    let is_arithmetic = |id: ExprId| {
        use ExprKind::*;
        matches!(
            body.exprs[id].kind,
            Name | Number | Parenthesized | Unary | Binary(_) | Cast(_) | Call
        )
    };
    if !body.exprs_in(&body.exprs[init].span).all(is_arithmetic) {
        return Err(unknown());
    }
    // The same arithmetic on zeros of the locals' types has the same type.
    let tokens = body.tokens_of(init);
    let word = |token: &Token| match body.binding_at(token.start) {
        Some(source) => type_of_local(environment, source).map(|ty| format!("({})0", ty.in_probe)),
        None => Ok(token.text.to_owned()),
    };
    let words: Vec<String> = tokens.iter().map(word).try_collect().map_err(|_| unknown())?;
    let is_local = |index: usize| body.binding_at(tokens[index].start).is_some();
    environment.attempt(|it| it.require(tokens, &is_local)).map_err(|_| unknown())?;
    Ok(of_itself(format!("__typeof__({})", words.join(" "))))
}

/// A pointee, an element, a field, a member of the function's class, or a global.
pub fn type_of_place(
    site: &mut Site,
    variable: &mut Variable,
    place: ExprId,
) -> Result<Type, Unresolved> {
    let body = site.body;
    let (named, indirections) = through_pointers(body, place);
    if let Some(id) = body.local(named) {
        return written_type(
            &mut site.environment,
            &body.bindings[id].declared,
            indirections,
            &variable.text,
        );
    }
    let unknown = || Unresolved::Unknown(variable.text.clone());
    let name = body.last_name(named).filter(|_| !body.function.is_macro).ok_or_else(unknown)?;
    let object =
        body.exprs[named].operands.first().filter(|&&it| body.last_name(it) != Some("this"));
    let owners = match object.map(|&it| body.local(it)) {
        Some(Some(id)) => {
            body.bindings[id].declared.type_name.split([' ', ':', '<']).map(String::from).collect()
        }
        Some(None) => Vec::new(),
        None => site.environment.classes.clone(),
    };
    let symbols =
        [site.symbols.own_symbols(name, variable.span.start), site.symbols.foreign_symbols(name)]
            .concat();
    let variables = symbols.iter().filter_map(|symbol| match &symbol.kind {
        SymbolKind::Variable(declared) => Some((declared, &symbol.owner)),
        _ => None,
    });
    let is_member = |owner: &Scope| matches!(owner, Scope::Class { .. });
    let is_meant = |owner: &Scope| match object.is_none() && owners.is_empty() {
        true => !is_member(owner),
        false => owner.names().iter().any(|name| owners.contains(name)),
    };
    let is_certain = variables.clone().any(|(_, owner)| is_meant(owner));
    let may_be_meant = |owner: &Scope| {
        if is_certain { is_meant(owner) } else { is_member(owner) || object.is_none() }
    };
    let found = variables.filter(|(_, owner)| may_be_meant(owner)).collect_vec();
    let types = site.environment.attempt(|environment| {
        let type_of = |(declared, _): &(&Declared, _)| {
            written_type(environment, declared, indirections, &variable.text)
        };
        found.iter().map(type_of).collect::<Result<Vec<Type>, _>>()
    });
    let types = match types {
        Err(cause) if is_certain => return Err(cause),
        Ok(types) if !types.is_empty() => types,
        _ => return Err(unknown()),
    };
    variable.is_in_union =
        found.iter().any(|(_, owner)| matches!(owner, Scope::Class { is_union: true, .. }));
    if !is_certain {
        site.environment
            .assume(Guess::MemberType { place: variable.text.clone(), member: name.to_owned() });
    }
    let names = types.iter().map(|found| found.in_probe.as_str()).unique().collect_vec();
    Ok(site.type_with_alternatives(&variable.text, None, &names))
}

/// The name or member under the `*`s and `[]`s of a place, and how many of those there are.
fn through_pointers(body: &Body, place: ExprId) -> (ExprId, usize) {
    match body.parts(place) {
        (ExprKind::Dereference | ExprKind::Index, &[pointer, ..]) => {
            let (named, depth) = through_pointers(body, body.unparenthesized(pointer));
            (named, depth + 1)
        }
        _ => (place, 0),
    }
}

/// The type of the local that a chain of `?:` is stored in, or else `int`. Its literals converted
/// without a warning, but a formula needs a cast.
pub fn type_assigned_to(site: &mut Site) -> String {
    let body = site.body;
    let Some(own) = body.sole_expr(&site.candidate.region) else { return "int".to_owned() };
    let is_last_rung = |&(inner, outer): &(ExprId, ExprId)| matches!(body.parts(outer), (ExprKind::Choice, &[_, _, last]) if last == inner);
    let outwards = std::iter::successors(Some(own), |&id| body.exprs[id].parent);
    let chain = outwards.tuple_windows().take_while(is_last_rung).last().map_or(own, |step| step.1);
    let (named, indirections) = match body.exprs[chain].parent.map(|it| body.parts(it)) {
        Some((ExprKind::Assign("=" | "+=" | "-="), &[target, _])) => {
            let (named, depth) = through_pointers(body, target);
            (body.local(named).filter(|_| body.exprs[target].kind != ExprKind::Index), depth)
        }
        _ => match body
            .bindings
            .iter()
            .position(|it| it.init.as_ref() == Some(&body.exprs[chain].span))
        {
            None => return "int".to_owned(),
            declared => (declared, 0),
        },
    };
    let Some(local) = named else {
        site.obstacle = (chain != own).then_some(Obstacle::StoredType).or(site.obstacle.take());
        // An element or a member: this type converts silently to whichever it has.
        return "unsigned char".to_owned();
    };
    written_type(&mut site.environment, &body.bindings[local].declared, indirections, "")
        .map_or_else(|_| "int".to_owned(), |ty| ty.in_source)
}

//! The types of a region's variables and results: from the text, else from a compiler's answer.

use itertools::Itertools;
use shiftlint_project::SymbolKind;
use shiftlint_syntax::{
    BindingId, Body, Declared, Language, NodeKind, Scope, Token, Tokens, is_name_byte,
    parameter_list, type_tokens, without_templates,
};

use crate::environment::{Environment, Unresolved, Variation};
use crate::inference::{DEPENDS_ON_CFG, OWN_VALUE};
use crate::site::{Answers, Site, Type, Variable, Yield};

impl Type {
    pub fn named(name: &str) -> Self {
        Self { in_probe: name.to_owned(), in_source: name.to_owned() }
    }
}

fn plain_type(
    declared: &Declared,
    indirections: usize,
    what: &str,
    environment: &mut Environment,
) -> Result<Type, Unresolved> {
    if declared.is_bit_field {
        return Err(Unresolved::NotInteger(format!("`{what}` is a bit-field")));
    }
    if declared.indirections > indirections {
        return Err(Unresolved::NotInteger(format!("`{what}` is a pointer or a reference")));
    }
    if declared.type_name.starts_with(['[', '(', '*', '&']) {
        return Err(Unresolved::NotInteger(format!("`{what}` is no plain integer")));
    }
    if declared.indirections < indirections
        || declared.type_name.is_empty()
        || declared.type_name.contains("decltype")
    {
        return Err(Unresolved::Unknown(what.to_owned()));
    }
    let mut attempt = environment.clone();
    attempt.require_text(&declared.type_name)?;
    *environment = attempt;
    Ok(Type::named(&declared.type_name))
}

/// The type of a local, as far as the text tells it.
pub(crate) fn type_of_local(
    body: &Body,
    id: BindingId,
    environment: &mut Environment,
) -> Result<Type, Unresolved> {
    let local = &body.bindings[id];
    let (name, written) = (local.name.text, &local.declared.type_name);
    let of_itself = |in_probe: String| Type { in_probe, in_source: format!("decltype({name})") };
    if !body.is_rust() && written.ends_with("auto") {
        // The variable of a range-based `for` is no parameter.
        if written == "auto" && body.tokens.text(body.index_at(local.name.start) + 1) == ":" {
            return Err(Unresolved::Unknown(name.to_owned()));
        }
        let generic = format!("type_of_{name}");
        if environment.get(&generic).is_none() {
            environment.define_auto(&generic, written);
        }
        return Ok(of_itself(generic));
    }
    let init = local
        .init
        .as_ref()
        .map(|init| body.tokens_in(init))
        .filter(|_| written.is_empty() && !body.is_rust());
    let Some(init) = init.filter(|init| local.declared.indirections == 0 && !init.is_empty())
    else {
        return plain_type(&local.declared, 0, name, environment);
    };
    let target = init.closing_angle(1);
    if init.text(0) == "static_cast" && init.closing(target + 1) + 1 == init.len() {
        let inner_end = init.text(target).strip_prefix('>').unwrap_or_default();
        let type_name = type_tokens(&init[2..target]).joined() + inner_end;
        let declared = Declared { type_name, ..Declared::default() };
        return plain_type(&declared, 0, name, environment);
    }
    let unknown = || Unresolved::Unknown(name.to_owned());
    if [".", "->", "[", "\"", "&", "?"].iter().any(|access| init.has(access)) {
        return Err(unknown());
    }
    let mut expression = Vec::new();
    for token in init {
        expression.push(match body.binding_at(token.start) {
            Some(source) if init.len() == 1 => return type_of_local(body, source, environment),
            Some(source) => format!(
                "({})0",
                type_of_local(body, source, environment).map_err(|_| unknown())?.in_probe
            ),
            None => token.text.to_owned(),
        });
    }
    let mut attempt = environment.clone();
    attempt
        .require(init, &|index| body.binding_at(init[index].start).is_some())
        .map_err(|_| unknown())?;
    *environment = attempt;
    let is_int = matches!(init, [only] if only.text.parse::<i16>().is_ok());
    Ok(if is_int {
        Type::named("int")
    } else {
        of_itself(format!("__typeof__({})", expression.join(" ")))
    })
}

impl Site<'_> {
    pub(crate) fn find_type(
        &mut self,
        variable: &mut Variable,
        chain: &[Token],
        answers: &Answers,
    ) -> Result<(), Unresolved> {
        let body = self.body;
        let head = chain[usize::from(chain.text(0) == "*")];
        let base = body.binding_at(head.start);
        let member = chain
            .outermost()
            .filter(|&index| chain[index].is_name() || chain[index].is_number())
            .last()
            .unwrap_or(0);
        let indirections =
            chain.outermost().filter(|&index| index > member && chain.text(index) == "[").count()
                + usize::from(chain.text(0) == "*");
        if let Some(id) = variable
            .binding
            .filter(|&id| body.is_conditional(&body.bindings[id].name.span(), chain[0].start))
        {
            self.environment
                .assume(format!("every build declares `{}` alike", body.bindings[id].name.text));
        }
        let from_text = match base {
            Some(id) if chain.len() == 1 => type_of_local(body, id, &mut self.environment),
            Some(id) if chain[member] == head && !(body.is_rust() && chain.has("[")) => plain_type(
                &body.bindings[id].declared,
                indirections,
                &variable.text,
                &mut self.environment,
            ),
            _ if body.is_rust() || body.function.is_macro => {
                Err(Unresolved::Unknown(variable.text.clone()))
            }
            _ => self.type_of_member(variable, chain, member, indirections),
        };
        let declared = variable
            .binding
            .map(|id| body.bindings[id].declared.type_name.as_str())
            .filter(|name| !name.is_empty());
        variable.ty = match from_text {
            Err(Unresolved::Unknown(name)) => {
                variable.is_answered = true;
                self.answered_type(&variable.text, declared, &name, answers)?
            }
            known => known?,
        };
        Ok(())
    }

    /// A field, a member of the function's class, or a global.
    fn type_of_member(
        &mut self,
        variable: &mut Variable,
        chain: &[Token],
        member: usize,
        indirections: usize,
    ) -> Result<Type, Unresolved> {
        let (name, offset) = (chain.text(member), chain[0].start);
        let is_field =
            matches!(chain.before(member), "." | "->") && chain.before(member - 1) != "this";
        let owners = match self.body.binding_at(chain[member.saturating_sub(2)].start) {
            Some(id) if is_field => self.body.bindings[id]
                .declared
                .type_name
                .split([' ', ':', '<'])
                .map(String::from)
                .collect(),
            _ if is_field => Vec::new(),
            _ => self.environment.classes.clone(),
        };
        let found =
            [self.symbols.own_symbols(name, offset), self.symbols.foreign_symbols(name)].concat();
        let variables = found.iter().filter_map(|symbol| match &symbol.kind {
            SymbolKind::Variable(declared) => Some((declared, &symbol.owner)),
            _ => None,
        });
        let is_member = |owner: &Scope| matches!(owner, Scope::Class { .. });
        let is_owned = |owner: &Scope| owner.names().iter().any(|name| owners.contains(name));
        let mut found = variables.clone().filter(|(_, owner)| is_owned(owner)).collect_vec();
        if found.is_empty() && !is_field && owners.is_empty() {
            found = variables.clone().filter(|(_, owner)| !is_member(owner)).collect();
        }
        let is_certain = !found.is_empty();
        if !is_certain {
            found = variables.filter(|(_, owner)| is_member(owner) || !is_field).collect();
        }
        variable.is_in_union =
            found.iter().any(|(_, owner)| matches!(owner, Scope::Class { is_union: true, .. }));
        let mut attempt = self.environment.clone();
        let types: Result<Vec<Type>, _> = found
            .iter()
            .map(|(declared, _)| plain_type(declared, indirections, &variable.text, &mut attempt))
            .collect();
        let types = match types {
            Err(cause) if is_certain => return Err(cause),
            Ok(types) if !types.is_empty() => types,
            _ => return Err(Unresolved::Unknown(variable.text.clone())),
        };
        self.environment = attempt;
        if !is_certain {
            self.environment.assume(format!(
                "`{}` has the type of the members named `{name}` in the headers at hand",
                variable.text
            ));
        }
        let names = types.iter().map(|found| found.in_probe.as_str()).unique().collect_vec();
        Ok(self.type_with_alternatives(&variable.text, None, &names, Variation::Fixed))
    }

    fn type_with_alternatives(
        &mut self,
        expression: &str,
        declared: Option<&str>,
        types: &[&str],
        variation: Variation,
    ) -> Type {
        if let ([only], None) = (types, declared) {
            return Type::named(only);
        }
        let own_name = declared
            .and_then(|name| name.rsplit("::").next())
            .filter(|name| name.bytes().all(is_name_byte));
        let in_probe =
            own_name.map_or_else(|| format!("type{}", self.environment.names.len()), String::from);
        if self.environment.get(&in_probe).is_none() {
            self.environment.define_type(&in_probe, types, variation);
        }
        let operator = if self.body.language == Language::Cpp { "decltype" } else { "__typeof__" };
        let in_source = match declared {
            Some(name) if own_name.is_some() => name.to_owned(),
            _ if self.body.is_rust() => types[0].to_owned(),
            _ => format!("{operator}({expression})"),
        };
        Type { in_probe, in_source }
    }

    /// The compiler's answer, or else a guess that only tells whether the question is worth asking.
    pub(crate) fn answered_type(
        &mut self,
        expression: &str,
        declared: Option<&str>,
        unknown: &str,
        answers: &Answers,
    ) -> Result<Type, Unresolved> {
        let is_rust = self.body.is_rust();
        if self.body.function.is_macro {
            let name = format!("type{}", self.environment.names.len());
            self.environment.define_type(&name, &["unsigned long long"], Variation::OpenType);
            return Ok(Type::named(&name));
        }
        let Some(Ok(found)) = answers.get(expression) else {
            let cause = answers.get(expression).and_then(|answer| answer.clone().err());
            self.open.push((
                expression.to_owned(),
                cause.unwrap_or_else(|| format!("no definition of `{unknown}` is at hand")),
            ));
            return Ok(self.type_with_alternatives(
                expression,
                declared,
                &[if is_rust { "u64" } else { "unsigned long long" }],
                Variation::Fixed,
            ));
        };
        if found.iter().any(|name| name == "class") {
            return Err(Unresolved::NotInteger(format!("`{expression}` is no plain integer")));
        }
        if found.iter().any(|name| name == DEPENDS_ON_CFG) {
            // A rewrite would name one build's type, and not compile in the others.
            self.obstacle = Some(format!("the type of `{expression}` may depend on a `cfg`"));
        }
        let mut types: Vec<&str> =
            found.iter().map(String::as_str).filter(|name| *name != DEPENDS_ON_CFG).collect();
        let (answered, defined) = (types.iter().unique().count(), self.environment.names.len());
        if is_rust {
            self.environment.require_text(types[0])?;
        } else if types.iter().all(|name| !name.contains("float") && !name.contains("double")) {
            // The answer is one build's. In another, the same name may be wider or narrower.
            types.extend(if types[0].starts_with("unsigned") {
                ["unsigned long long", "unsigned int"]
            } else {
                ["long long", "int"]
            });
        }
        let types = types.into_iter().unique().collect_vec();
        let found = self.type_with_alternatives(expression, declared, &types, Variation::Fixed);
        if let Some(name) = self.environment.names.get_mut(defined) {
            name.supposed = types.len() - answered;
        }
        Ok(found)
    }

    /// What the function around the region returns, if that is a plain integer.
    fn declared_return_type(&mut self) -> Option<Type> {
        let body = self.body;
        let lambda = body
            .ancestors(self.candidate.first)
            .map(|id| &body.nodes[id])
            .find(|node| node.kind == NodeKind::Lambda);
        let header = match lambda {
            Some(node) => body.tokens_in(&(node.span.start..body.nodes[node.then?].span.start)),
            None => without_templates(&body.header),
        };
        let written = match header.outermost().filter(|&index| header.text(index) == "->").last() {
            Some(arrow) => header[arrow + 1..]
                .split(|token| matches!(token.text, "where" | "requires" | "override" | "final"))
                .next()?,
            None if body.is_rust() || lambda.is_some() => return None,
            None => {
                let before = &header[..parameter_list(header, Language::C)?.checked_sub(1)?];
                &before[..before.len()
                    - before.rchunks(2).take_while(|run| run.text(1) == "::").count() * 2]
            }
        };
        let inner =
            written.iter().position(|token| token.text == "<").filter(|_| self.wrapper.is_some());
        let written = inner
            .and_then(|open| {
                written[open + 1..].split(|token| matches!(token.text, "," | ">")).next()
            })
            .unwrap_or(written);
        let mut words = type_tokens(written);
        let is_decoration = |token: &Token| {
            !token.text.contains(char::is_lowercase)
                && !matches!(token.text, "::" | "*" | "&" | "<" | ">")
        };
        if words.iter().any(|token| token.text.contains(char::is_lowercase)) {
            words.retain(|token| !is_decoration(token) || token.text.ends_with("_t"));
        }
        let declared = Declared { type_name: words.joined(), ..Declared::default() };
        let is_value = !["*", "&", "&&", "auto", "(", "!"].iter().any(|word| words.has(word));
        is_value.then(|| plain_type(&declared, 0, "", &mut self.environment).ok())?
    }

    /// The type of the local that a chain of `?:` is stored in, or else `int`. Its literals
    /// converted without a warning, but a formula needs a cast.
    fn type_assigned_to(&mut self) -> String {
        let (body, first) = (self.body, self.candidate.first);
        let end = body.nodes[first].span.end;
        let chain = std::iter::once(first).chain(body.ancestors(first)).map(|id| &body.nodes[id]);
        let whole = chain.take_while(|node| node.kind == NodeKind::Ternary && node.span.end == end);
        let before =
            whole.last().map_or(&[][..], |node| &body.tokens[..body.index_at(node.span.start)]);
        let local = match before {
            [.., name, operator] if matches!(operator.text, "=" | "+=" | "-=") => (body
                .binding_at(name.start))
            .or_else(|| body.bindings.iter().position(|local| local.name == *name)),
            _ => return "int".to_owned(),
        };
        let is_inner =
            body.nodes[first].parent.is_some_and(|id| body.nodes[id].kind == NodeKind::Ternary);
        if local.is_none() && is_inner {
            self.obstacle = Some("the type that its value is stored in is not known".to_owned());
        }
        // An element or a member: this type converts silently to whichever it has.
        let Some(local) = local else { return "unsigned char".to_owned() };
        let is_pointee = before.before(before.len().saturating_sub(2)) == "*";
        plain_type(&body.bindings[local].declared, is_pointee.into(), "", &mut self.environment)
            .map_or_else(|_| "int".to_owned(), |ty| ty.in_source)
    }

    pub(crate) fn find_result_types(&mut self, answers: &Answers) -> Result<(), Unresolved> {
        let (body, candidate) = (self.body, self.candidate.clone());
        let tokens = body.tokens_in(&candidate.region);
        let is_function_result = body.is_function_result(candidate.last);
        let next = body.siblings(candidate.last).1.first().map(|&next| body.nodes[next].kind);
        if is_function_result || tokens.has("return") || next == Some(NodeKind::Return) {
            self.return_type = self.declared_return_type();
        }
        if self.return_type.is_none() && (is_function_result || tokens.has("return")) {
            // Returning the same value in the same type is right for any return type.
            let returned = tokens
                .split(|token| token.text == "return")
                .skip(1)
                .map(|rest| rest.split_at_each(";")[0])
                .collect_vec();
            let counter = self
                .variables
                .iter()
                .find(|variable| returned.iter().any(|value| value.has(&variable.text)));
            let is_exact = |value: &&[Token]| {
                counter
                    .map_or(value.len() == 1 && value.text(0).parse::<i16>().is_ok(), |counter| {
                        value.joined() == counter.text
                    })
            };
            if !returned.iter().all(is_exact) || (body.is_rust() && counter.is_none()) {
                self.obstacle = Some("the function's return type is not known".to_owned());
            }
            self.return_type = Some(
                counter
                    .map_or(Type::named(if body.is_rust() { "i64" } else { "int" }), |counter| {
                        counter.ty.clone()
                    }),
            );
        }
        let has_value = match body.nodes[candidate.first].kind {
            NodeKind::Ternary => true,
            _ if !body.is_rust() => false,
            _ if !candidate.is_ladder => (0..tokens.len()).any(|index| {
                let value = index + 1 + usize::from(tokens.text(index + 1).starts_with('\''));
                tokens.text(index) == "break" && !matches!(tokens.text(value), ";" | "}" | ",")
            }),
            _ => !["=", "+=", "-=", "return"].iter().any(|word| tokens.has(word)),
        };
        let ty = match &self.return_type {
            Some(ty) if is_function_result => ty.clone(),
            _ if !has_value => return Ok(()),
            _ if body.is_rust() => self.answered_type(OWN_VALUE, None, OWN_VALUE, answers)?,
            _ => Type { in_probe: "long long".to_owned(), in_source: self.type_assigned_to() },
        };
        self.yields = Some(Yield { ty, is_function_result });
        Ok(())
    }
}

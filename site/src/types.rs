//! The types of a region's variables and results: from the text, else from a compiler's answer.

use itertools::Itertools;
use shiftlint_syntax::{
    Body, Declared, ExprId, Form, NodeKind, ResultType, Token, Tokens, covers, is_name_byte,
    type_tokens, without_templates,
};

use crate::environment::{Environment, Variation};
use crate::reason::{Guess, NotInteger, Obstacle, Unresolved};
use crate::site::{Answers, DEPENDS_ON_CFG, Site, Type, Variable, Yield};

/// The type that `indirections` pointers or subscripts lead to from a declaration. `what` is for messages.
pub(crate) fn written_type(
    environment: &mut Environment,
    declared: &Declared,
    indirections: usize,
    what: &str,
) -> Result<Type, Unresolved> {
    let (name, what) = (&declared.type_name, what.to_owned());
    if declared.is_bit_field {
        Err(NotInteger::BitField(what).into())
    } else if declared.indirections > indirections {
        Err(NotInteger::Pointer(what).into())
    } else if name.starts_with(['[', '(', '*', '&']) {
        Err(NotInteger::Variable(what).into())
    } else if declared.indirections < indirections || name.is_empty() || name.contains("decltype") {
        Err(Unresolved::Unknown(what))
    } else {
        environment.attempt(|it| it.require_text(name)).map(|()| Type::named(name))
    }
}

/// Whether it is a decimal literal that has the type `int` in every data model.
pub(crate) fn is_int_literal(body: &Body, id: ExprId) -> bool {
    body.code(&body.exprs[id].span).parse::<u16>().is_ok_and(|value| value <= i16::MAX as u16)
}

impl Site<'_> {
    pub(crate) fn find_type(
        &mut self,
        variable: &mut Variable,
        answers: &Answers,
    ) -> Result<(), Unresolved> {
        let (body, language) = (self.body, self.language);
        let local = variable.binding.map(|id| &body.bindings[id]);
        if local.is_some_and(|it| body.is_conditional(&it.name.span(), variable.span.start)) {
            self.environment.assume(Guess::Declaration(variable.text.clone()));
        }
        let from_text = match variable.binding {
            Some(id) => language.type_of_local(&mut self.environment, id),
            None => language.type_of_place(self, variable, variable.expr),
        };
        variable.ty = match from_text {
            Err(Unresolved::Unknown(name)) => {
                variable.is_answered = true;
                let declared = local.map(|it| &*it.declared.type_name).filter(|it| !it.is_empty());
                self.answered_type(&variable.text, declared, &name, answers)?
            }
            known => known?,
        };
        Ok(())
    }

    /// A type that is one of `types` in each build. `declared` is its name in the source.
    pub(crate) fn type_with_alternatives(
        &mut self,
        expression: &str,
        declared: Option<&str>,
        types: &[&str],
    ) -> Type {
        if let ([only], None) = (types, declared) {
            return Type::named(only);
        }
        let own_name = declared
            .and_then(|name| name.rsplit("::").next())
            .filter(|name| name.bytes().all(is_name_byte));
        let in_probe = own_name.map_or_else(|| self.environment.fresh_type_name(), String::from);
        if self.environment.get(&in_probe).is_none() {
            self.environment.define_type(&in_probe, types, Variation::Fixed);
        }
        let spelt = || self.language.spelt_type(self.body, expression, types[0]);
        Type { in_probe, in_source: own_name.and(declared).map_or_else(spelt, String::from) }
    }

    /// The compiler's answer, or else a guess that only tells whether the question is worth asking.
    /// `unknown` is the name that the text lacks.
    pub(crate) fn answered_type(
        &mut self,
        expression: &str,
        declared: Option<&str>,
        unknown: &str,
        answers: &Answers,
    ) -> Result<Type, Unresolved> {
        let guess = [self.language.guessed_type()];
        if self.body.function.is_macro {
            let name = self.environment.fresh_type_name();
            self.environment.define_type(&name, &guess, Variation::OpenType);
            return Ok(Type::named(&name));
        }
        let found = match answers.get(expression) {
            Some(Ok(found)) => found,
            failure => {
                let cause = failure.and_then(|answer| answer.clone().err());
                let cause =
                    cause.unwrap_or_else(|| format!("no definition of `{unknown}` is at hand"));
                self.open.push((expression.to_owned(), cause));
                return Ok(self.type_with_alternatives(expression, declared, &guess));
            }
        };
        if found.iter().any(|name| name == "class") {
            return Err(NotInteger::Variable(expression.to_owned()).into());
        }
        if found.iter().any(|name| name == DEPENDS_ON_CFG) {
            // A rewrite would name one build's type, and not compile in the others.
            self.obstacle = Some(Obstacle::TypeByCfg(expression.to_owned()));
        }
        let answered = found
            .iter()
            .map(String::as_str)
            .filter(|it| *it != DEPENDS_ON_CFG)
            .unique()
            .collect_vec();
        let supposed = self.language.supposed_types(&mut self.environment, &answered)?;
        let types = answered.iter().chain(supposed).copied().unique().collect_vec();
        let defined = self.environment.names.len();
        let found = self.type_with_alternatives(expression, declared, &types);
        if let Some(name) = self.environment.names.get_mut(defined) {
            name.supposed = types.len() - answered.len();
        }
        Ok(found)
    }

    /// What the function or the lambda around the region returns, if that is a plain integer.
    pub(crate) fn declared_return_type(&mut self) -> Option<Type> {
        let body = self.body;
        let mut outer = body.ancestors(self.candidate.first).map(|id| &body.nodes[id]);
        let lambda = outer.find(|node| node.kind == NodeKind::Lambda);
        let header = match lambda {
            Some(node) => body.tokens_in(&(node.span.start..body.nodes[node.then?].span.start)),
            None => without_templates(&body.header),
        };
        let is_specifier =
            |token: &Token| matches!(token.text, "where" | "requires" | "override" | "final");
        let mut written = match header.outermost().filter(|&it| header.text(it) == "->").last() {
            Some(arrow) => header[arrow + 1..].split(is_specifier).next()?,
            None => self.language.leading_result(body).filter(|_| lambda.is_none())?,
        };
        if let Some(open) = self.wrapper.and(written.iter().position(|it| it.text == "<")) {
            written = written[open + 1..].split(|it| matches!(it.text, "," | ">")).next()?;
        }
        let mut words = type_tokens(written);
        // Beside a type in small letters, a word in capitals is a macro such as `EXPORT`.
        if words.iter().any(|it| it.text.contains(char::is_lowercase)) {
            words.retain(|it| {
                it.text.contains(char::is_lowercase)
                    || matches!(it.text, "::" | "*" | "&" | "<" | ">")
            });
        }
        let declared = Declared { type_name: words.joined(), ..Declared::default() };
        let is_value = !["*", "&", "&&", "auto", "(", "!"].iter().any(|word| words.has(word));
        is_value.then(|| written_type(&mut self.environment, &declared, 0, "").ok())?
    }

    /// To return the same value in the same type is right for any return type.
    fn type_of_returned_values(&mut self) -> Type {
        let (body, region) = (self.body, &self.candidate.region);
        let returns = (0..body.nodes.len()).filter(|&id| {
            body.nodes[id].kind == NodeKind::Return && covers(region, &body.nodes[id].span)
        });
        let values = returns.map(|id| body.value_of(id)).collect_vec();
        let is_in_a_value = |it: &&Variable| {
            values.iter().flatten().any(|&value| body.tokens_of(value).has(&it.text))
        };
        let (counter, literal) =
            (self.variables.iter().find(is_in_a_value), self.language.literal_type());
        let is_exact = |value: ExprId| match counter {
            Some(counter) => body.tokens_of(value).joined() == counter.text,
            None => is_int_literal(body, value),
        };
        let own = counter.map(|it| it.ty.clone()).or(literal.map(Type::named));
        if own.is_none() || !values.iter().all(|value| value.is_some_and(is_exact)) {
            self.obstacle = Some(Obstacle::ReturnType);
        }
        own.unwrap_or_else(|| Type::named(self.language.guessed_type()))
    }

    /// That of a candidate that is an expression.
    fn expression_type(&mut self) -> Result<Type, Unresolved> {
        let name = match &self.candidate.form {
            Form::Logarithm { result: ResultType::Named(name), .. } => name.clone(),
            Form::Logarithm { result: ResultType::Returned, .. } => {
                let unknown = NotInteger::Name(self.body.name().to_owned());
                return Ok(self.declared_return_type().ok_or(unknown)?);
            }
            Form::Logarithm { result: ResultType::Whole(name), .. } => {
                let in_probe = if self.body.has_block_values() { "i64" } else { "long long" };
                return Ok(Type { in_probe: in_probe.to_owned(), in_source: (*name).to_owned() });
            }
            _ => {
                let call = self.body.code(&self.candidate.region).split('(').next();
                self.language.length_type(call.unwrap_or_default().trim_end()).to_owned()
            }
        };
        written_type(
            &mut self.environment,
            &Declared { type_name: name, ..Declared::default() },
            0,
            "its result",
        )
    }

    pub(crate) fn find_result_types(&mut self, answers: &Answers) -> Result<(), Unresolved> {
        if self.candidate.form.is_expression() {
            self.yields = Some(Yield { ty: self.expression_type()?, is_function_result: false });
            return Ok(());
        }
        let (body, last) = (self.body, self.candidate.last);
        let is_function_result = body.is_function_result(last);
        let returns = is_function_result || body.returns_in(&self.candidate.region);
        if returns
            || body
                .siblings(last)
                .1
                .first()
                .is_some_and(|&next| body.nodes[next].kind == NodeKind::Return)
        {
            self.return_type = self
                .declared_return_type()
                .or_else(|| returns.then(|| self.type_of_returned_values()));
        }
        let language = self.language;
        let ty = if is_function_result {
            self.return_type.clone()
        } else {
            language.yielded_type(self, answers)?
        };
        self.yields = ty.map(|ty| Yield { ty, is_function_result });
        Ok(())
    }
}

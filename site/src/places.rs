//! Finds the variables of a region, and defines its other names.

use shiftlint_project::SymbolKind;
use shiftlint_syntax::{Lexeme, Token, Tokens, tokenize, written_names};

use crate::environment::Unresolved;
use crate::site::{Answers, Site, Type, Variable};

/// Slots are bits of a word, and real loops have a handful.
const MAX_VARIABLES: usize = 16;

/// The end of the members, subscripts and qualified names that follow the name at `start`.
fn chain_end(tokens: &[Token], start: usize) -> usize {
    let mut end = start + 1;
    loop {
        end = match tokens.text(end) {
            "." | "->" if !matches!(tokens.text(end + 2), "(" | "::") => end + 2,
            "::" if tokens.get(end + 1).is_some_and(Token::is_name) => end + 2,
            "[" if tokens.text(end + 1) != "[" => tokens.closing(end) + 1,
            _ => return end.min(tokens.len()),
        };
    }
}

impl Site<'_> {
    pub(crate) fn find_variables(&mut self, answers: &Answers) -> Result<(), Unresolved> {
        let (body, code) = (self.body, self.code.clone());
        let tokens = tokenize(&code, self.candidate.region.start, body.language);
        if tokens.iter().any(|token| token.lexeme == Lexeme::Literal) {
            return Err(Unresolved::NotInteger("it handles text".to_owned()));
        }
        let written = written_names(&tokens);
        let init = body.nodes[self.candidate.first].init.clone().unwrap_or_default();
        let is_inner = |name: usize| self.candidate.region.contains(&name) && !init.contains(&name);
        let mut is_bound: Vec<bool> = (tokens.iter())
            .map(|token| {
                let declares = body
                    .bindings
                    .iter()
                    .rev()
                    .take_while(|local| local.scope.start > self.candidate.region.start)
                    .any(|local| local.name.start == token.start);
                declares
                    || body
                        .binding_at(token.start)
                        .is_some_and(|id| is_inner(body.bindings[id].name.start))
            })
            .collect();
        let mut start = self.add_scrutinee(&tokens, answers)?;
        is_bound[..start].fill(true);
        while start < tokens.len() {
            let token = tokens[start];
            let is_head = token.is_name()
                && !is_bound[start]
                && !matches!(tokens.before(start), "." | "->" | "::");
            let end = if is_head { chain_end(&tokens, start) } else { start + 1 };
            let is_dereferenced = tokens.before(start) == "*"
                && !body.ends_operand(body.index_at(tokens[start - 1].start));
            let chain = &tokens[start - usize::from(is_dereferenced)..end];
            let is_template_call = tokens.text(end) == "<"
                && tokens.text(tokens.closing_angle(end) + 1) == "("
                && !token.text.ends_with("_cast")
                && !body.is_rust();
            if is_head
                && is_template_call
                && body.binding_at(tokens[end - 1].start).is_none()
                && !tokens.has("numeric_limits")
            {
                return Err(Unresolved::NotInteger(format!("it calls `{}`", tokens.before(end))));
            }
            if is_head && self.is_variable(&tokens[start..end], tokens.text(end), &written) {
                is_bound[start..end].fill(true);
                self.add_variable(chain, &written, answers)?;
            }
            start = end;
        }
        if self.variables.len() > MAX_VARIABLES {
            return Err(Unresolved::NotInteger("it has too many variables".to_owned()));
        }
        let is_label = |index: usize| {
            !body.is_rust()
                && tokens.text(index + 1) == ":"
                && matches!(tokens.before(index), ";" | "{" | "}")
        };
        self.environment.require(&tokens, &|index| is_bound[index] || is_label(index))
    }

    /// Makes the whole of `match v.len() as u32` one variable, and says where it ends.
    fn add_scrutinee(&mut self, tokens: &[Token], answers: &Answers) -> Result<usize, Unresolved> {
        let end = tokens
            .outermost()
            .find(|&index| tokens.text(index) == "{")
            .filter(|_| tokens.text(0) == "match");
        let Some(end) = end.filter(|&end| end > chain_end(tokens, 1) && tokens.text(1) != "*")
        else {
            return Ok(0);
        };
        let span = tokens[1..end].span();
        let text = self.body.spelling(&span);
        let ty = self.answered_type(&text, None, &text, answers)?;
        let probe_name = "scrutinee".to_owned();
        self.variables.push(Variable {
            span,
            text,
            probe_name,
            ty,
            is_computed: true,
            ..Variable::default()
        });
        Ok(end)
    }

    fn is_variable(&self, chain: &[Token], next: &str, written: &[&str]) -> bool {
        let (first, last) = (chain[0], chain[chain.len() - 1]);
        if self.body.binding_at(first.start).is_some()
            || [".", "->", "["].iter().any(|access| chain.has(access))
        {
            return true;
        }
        if self.environment.is_built_in(last.text)
            || matches!(next, "(" | "!" | ":")
            || matches!(first.text, "std" | "core")
        {
            return false;
        }
        let is_step = self.environment.step_name.as_deref() == Some(last.text);
        if written.contains(&last.text) || first.text == "self" {
            return true;
        }
        if self.body.is_rust() {
            return false;
        }
        if self.body.function.is_macro && self.body.header.has(last.text) {
            return !is_step && !last.text.starts_with(char::is_uppercase);
        }
        let found = self.symbols.lookup(last.text, first.start);
        let looks_constant = last.text.ends_with("_t")
            || last.text.chars().take(2).any(char::is_uppercase)
            || self.body.header.has(last.text);
        match &found[..] {
            [] => !looks_constant,
            all => {
                all.iter().any(|symbol| matches!(symbol.kind, SymbolKind::Variable(_)))
                    && !self.body.header.has(last.text)
            }
        }
    }

    fn add_variable(
        &mut self,
        chain: &[Token],
        written: &[&str],
        answers: &Answers,
    ) -> Result<(), Unresolved> {
        let body = self.body;
        let binding = body.binding_at(chain[0].start).filter(|_| chain.len() == 1);
        let is_same = |known: &Variable| body.tokens_in(&known.span).joined() == chain.joined();
        if self.variables.iter().any(is_same) {
            return Ok(());
        }
        let subscript =
            &chain[chain.iter().position(|token| token.text == "[").unwrap_or(chain.len())..];
        let moves = |index: usize| {
            let name = subscript[index].text;
            written.contains(&name)
                || (subscript[index].is_name() && subscript.text(index + 1) == "(")
        };
        if (0..subscript.len()).any(|index| moves(index) && subscript.enclosing(index).is_some()) {
            return Err(Unresolved::NotInteger(
                "its subscript changes from round to round".to_owned(),
            ));
        }
        let is_plain = binding.is_some() && chain[0].text != "self";
        let mut variable = Variable {
            span: chain.span(),
            text: body.spelling(&chain.span()),
            probe_name: if is_plain {
                chain[0].text.to_owned()
            } else {
                format!("place{}", self.variables.len())
            },
            ty: Type::default(),
            binding,
            escapes: true,
            is_written: chain.outermost().any(|index| written.contains(&chain.text(index))),
            is_live: true,
            is_in_union: false,
            is_answered: false,
            is_computed: false,
        };
        self.find_type(&mut variable, chain, answers)?;
        self.variables.push(variable);
        Ok(())
    }
}

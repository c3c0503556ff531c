//! How a variable is used: where it may change, and whether it is read again.

use std::collections::HashSet;

use crate::body::{BindingId, Body, NodeId, NodeKind};
use crate::declaration::names_integer;
use crate::edit::{Span, covers};
use crate::language::Language;
use crate::lexer::Lexeme;
use crate::steps::ASSIGNMENTS;
use crate::text::find_word;
use crate::tokens::{Token, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    /// `v = ...`.
    Overwritten,
    /// It is, or may be, read and changed.
    Modified,
    /// Something may keep a pointer or a reference to it.
    Lent,
}

/// The macros that only read their arguments.
const READING_MACROS: [&str; 18] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "format",
    "format_args",
    "print",
    "println",
    "eprint",
    "eprintln",
    "write",
    "writeln",
    "panic",
    "vec",
    "matches",
    "unreachable",
];

/// What turns a Rust borrow into a pointer, which the borrow checker does not follow.
const POINTER_WORDS: [&str; 7] =
    ["raw", "*", "ptr", "from_mut", "from_ref", "NonNull", "transmute"];

impl Body<'_> {
    /// What the mention at this token index does.
    pub fn use_at(&self, index: usize) -> Use {
        *self.uses[index].get_or_init(|| self.classify(index))
    }

    fn classify(&self, index: usize) -> Use {
        let tokens = &self.tokens[..];
        let (mut first, mut last) = (index, index);
        while tokens.before(first) == "("
            && tokens.text(last + 1) == ")"
            && !self.opens_arguments(first - 1)
        {
            (first, last) = (first - 1, last + 1);
        }
        let (before, after) = (tokens.before(first), tokens.text(last + 1));
        let through_pointer = before == "*" && !self.ends_operand(first - 1);
        match (before, after) {
            _ if self.language == Language::Cpp && self.may_bind_reference(index) => Use::Lent,
            _ if self.is_rust() && through_pointer => Use::Read,
            (_, "=") if !through_pointer => Use::Overwritten,
            ("++" | "--", _) | (_, "++" | "--") => Use::Modified,
            _ if ASSIGNMENTS.contains(&after) => Use::Modified,
            _ if self.is_rust() => self.rust_use(first, last),
            ("&", _) if !self.ends_operand(first - 1) || tokens.before(first - 1) == ")" => {
                Use::Lent
            }
            // `stream >> v`.
            (">>", ";" | ">>" | ")") if self.language == Language::Cpp => Use::Modified,
            ("(" | "," | "{" | "?" | ":" | "=", ")" | "," | "}" | ":" | ";") => {
                self.bare_use(first)
            }
            _ => Use::Read,
        }
    }

    /// Whether this parenthesis may follow a function, a macro, a template or a lambda.
    fn opens_arguments(&self, open: usize) -> bool {
        match (self.tokens.before(open), self.language) {
            ("!", Language::Rust) => self.ends_operand(open - 1),
            (">" | ">>" | "}", Language::Cpp) => true,
            _ => self.ends_operand(open),
        }
    }

    /// Whether the token before `index` ends an operand.
    pub fn ends_operand(&self, index: usize) -> bool {
        index.checked_sub(1).map(|before| self.tokens[before]).is_some_and(|token| {
            let is_keyword = matches!(
                token.text,
                "return" | "else" | "do" | "if" | "while" | "match" | "in" | "break" | "mut"
            );
            // A string stands before each operand of `asm`.
            let is_literal = token.is_number() || token.lexeme == Lexeme::Literal;
            (token.is_name() && !is_keyword) || is_literal || matches!(token.text, ")" | "]")
        })
    }

    /// Whether the mention is cast to a reference, or initialises what may be one.
    fn may_bind_reference(&self, index: usize) -> bool {
        let start = self.tokens[index].start;
        let statement = self.tokens_in(&self.text.lead_up_to(start));
        let is_reference = |run: &[Token]| {
            matches!(run[0].text, "&" | "&&")
                && (matches!(run[1].text, ">" | ")") || (run[1].is_name() && run[2].text == "="))
        };
        let so_far = &self.tokens[index - statement.len().min(index)..=index];
        let type_of = |id: BindingId| self.bindings[id].declared.type_name.as_str();
        // `Ref other = v;` with a type that is not known to be an integer.
        let other = match statement {
            [.., name, equals] if equals.text == "=" && self.tokens.text(index + 1) == ";" => {
                self.bindings.iter().position(|local| local.name.start == name.start)
            }
            _ => None,
        };
        let is_opaque = other.map(type_of).is_some_and(|name| {
            let is_integer = name.is_empty() || name.split(' ').all(names_integer);
            !is_integer && self.binding_at(start).map(type_of) != Some(name)
        });
        let is_index =
            self.brackets_around(index).next().is_some_and(|open| self.tokens.text(open) == "[");
        is_opaque || (!is_index && so_far.windows(3).any(is_reference))
    }

    /// A variable alone, as an argument or an initialiser, may bind to a reference.
    fn bare_use(&self, index: usize) -> Use {
        let tokens = &self.tokens[..];
        let is_cpp = self.language == Language::Cpp;
        let statement = self.tokens_in(&self.text.lead_up_to(tokens[index].start));
        let callee = self
            .brackets_around(index)
            .next()
            .filter(|&open| matches!(tokens.text(open), "(" | "{"))
            .map(|open| (open, tokens.before(open)));
        let is_value = |word: &str| {
            names_integer(word)
                || matches!(
                    word,
                    "if" | "while" | "for" | "switch" | "sizeof" | "decltype" | "assert" | "return"
                )
        };
        let is_cast = |open: usize| {
            tokens[open.saturating_sub(8)..open].has("static_cast") && tokens.before(open) == ">"
        };
        let is_extreme = |open: usize| {
            matches!(&*tokens[open.saturating_sub(3)..open].joined(), "std::min" | "std::max")
        };
        match callee {
            _ if is_cpp && statement.has("decltype") => Use::Lent,
            Some((open, _))
                if tokens.text(open) == "{" && tokens[open].start < statement.span().start =>
            {
                Use::Read
            }
            Some((open, word)) if is_value(word) || is_cast(open) || is_extreme(open) => Use::Read,
            _ if is_cpp => Use::Lent,
            // A macro that is not at hand, or an operand of `asm`.
            _ => Use::Modified,
        }
    }

    fn rust_use(&self, first: usize, last: usize) -> Use {
        let tokens = &self.tokens[..];
        let statement = self.tokens_in(&self.text.lead_up_to(tokens[first].start));
        let openers = self.brackets_around(first);
        let mut openers =
            openers.take_while(|&open| tokens.text(open) != "{" || tokens.before(open) == "!");
        let method = if tokens.text(last + 1) == "." { tokens.text(last + 2) } else { "" };
        let takes_mut_self = || {
            let code = self.text.code.as_bytes();
            find_word(code, method)
                .any(|start| code[start + method.len()..].starts_with(b"(&mut self"))
        };
        let is_borrowed = tokens.before(first) == "mut";
        let is_shared = tokens.before(first) == "const"
            || (tokens.before(first) == "&" && !self.ends_operand(first - 1));
        let becomes_pointer = tokens[last..].iter().take(3).any(|token| token.text == "as")
            || POINTER_WORDS.iter().any(|word| statement.has(word));
        if ((is_borrowed || is_shared) && becomes_pointer)
            || statement.has("addr_of_mut")
            || statement.has("addr_of")
        {
            return Use::Lent;
        }
        let arms = (tokens.text(last + 1) == "{" && statement.has("match"))
            .then(|| &tokens[last + 1..=tokens.closing(last + 1)]);
        let patterns = [statement, arms.unwrap_or_default()];
        let is_changed = is_borrowed
            || patterns
                .iter()
                .flat_map(|tokens| tokens.windows(2))
                .any(|run| run[0].text == "ref" && run[1].text == "mut")
            || (!method.is_empty()
                && (method.ends_with("_assign") || method == "clone_from" || takes_mut_self()))
            || openers.any(|open| {
                let is_macro = tokens.before(open) == "!"
                    && self.ends_operand(open - 1)
                    && !READING_MACROS.contains(&tokens.before(open - 1));
                is_macro
                    || (!self.ends_operand(open) && tokens.text(tokens.closing(open) + 1) == "=")
            });
        if is_changed { Use::Modified } else { Use::Read }
    }

    /// The names in the Rust macros that the function defines for itself.
    pub fn local_macro_names(&self) -> HashSet<String> {
        let definitions = (0..self.tokens.len()).filter(|&index| {
            self.tokens.text(index) == "macro_rules" && index + 3 < self.tokens.len()
        });
        let tokens =
            definitions.flat_map(|index| &self.tokens[index..=self.tokens.closing(index + 3)]);
        tokens.filter(|token| token.is_name()).map(|token| token.text.to_owned()).collect()
    }

    pub fn may_change(&self, binding: BindingId, span: &Span) -> bool {
        !self.bindings[binding].declared.is_const
            && self.mentions_in(binding, span).iter().any(|&index| self.use_at(index) != Use::Read)
    }

    fn lambda_around(&self, offset: usize) -> Option<NodeId> {
        self.nodes_around(offset).find(|&id| self.nodes[id].kind == NodeKind::Lambda)
    }

    /// Whether code that does not name the variable may read or change it while `region` is near.
    pub fn escapes(&self, binding: BindingId, region: &Span) -> bool {
        let variable = &self.bindings[binding];
        if variable.declared.is_const {
            return false;
        }
        let home = self.lambda_around(variable.name.start);
        let outer_loops = self.nodes_around(region.start).map(|id| &self.nodes[id]);
        let outer_loops = outer_loops.filter(|node| {
            node.kind == NodeKind::Loop
                && node.span.start < region.start
                && covers(&variable.scope, &node.span)
        });
        let reach = outer_loops.last().map_or(region.start, |node| node.span.end);
        let earlier = self
            .mentions_in(binding, &(0..if self.labels.is_empty() { reach } else { usize::MAX }));
        variable.declared.is_shared
            || home != self.lambda_around(region.start)
            || earlier.iter().filter(|&&index| !region.contains(&self.tokens[index].start)).any(
                |&index| {
                    self.use_at(index) == Use::Lent
                        || (!self.is_rust() && self.lambda_around(self.tokens[index].start) != home)
                },
            )
    }

    /// Whether `span` names the variable, in a format string too.
    pub fn is_named_in(&self, binding: BindingId, span: &Span) -> bool {
        let variable = &self.bindings[binding];
        let span = span.start.max(variable.scope.start)..span.end.min(variable.scope.end);
        let in_format_string = || {
            let (source, name) = (&self.source[span.clone()], self.spelling(&variable.name.span()));
            let is_placeholder = |start: usize| {
                let next = source.get(start + name.len());
                next == Some(&b'$')
                    || (source[..start].ends_with(b"{") && matches!(next, Some(b'}' | b':')))
            };
            memchr::memmem::find_iter(source, &name).any(is_placeholder)
        };
        !span.is_empty()
            && (!self.mentions_in(binding, &span).is_empty()
                || (self.is_rust() && in_format_string()))
    }

    /// Whether the statement gives the variable a new value in every build, without reading it.
    fn overwrites(&self, binding: BindingId, statement: NodeId, user: usize) -> bool {
        let node = &self.nodes[statement];
        let first = self.index_at(node.span.start);
        node.kind == NodeKind::Simple
            && self.mentions_in(binding, &node.span) == [first]
            && self.use_at(first) == Use::Overwritten
            && !self.is_conditional(&node.span, user)
    }

    /// Whether control may leave `span` for another place in the function: by a jump, by a macro
    /// that holds one, or by an exception.
    fn may_jump(&self, span: &Span) -> bool {
        let tokens = self.tokens_in(span);
        let is_macro = |index: usize| {
            let name = tokens[index].text;
            tokens[index].is_name()
                && match self.is_rust() {
                    true => tokens.text(index + 1) == "!" && !READING_MACROS.contains(&name),
                    false => !name.contains(char::is_lowercase),
                }
        };
        self.nodes_in(span).any(|inner| matches!(inner.kind, NodeKind::Jump | NodeKind::Broken))
            || (0..tokens.len()).any(is_macro)
            || (self.language == Language::Cpp && self.tokens.has("try"))
    }

    /// Whether the value that the variable has after `last`, a statement, may be read.
    pub fn is_live_after(&self, binding: BindingId, last: NodeId) -> bool {
        let (scope, user) = (&self.bindings[binding].scope, self.nodes[last].span.start);
        // The `goto` itself may be in a macro.
        let is_case =
            |&label: &usize| matches!(self.tokens.text(self.index_at(label)), "case" | "default");
        if !self.labels.iter().all(is_case) {
            return scope.end > self.nodes[last].span.end;
        }
        // Past a jump or a throw, a later overwrite or return may be bypassed.
        let mut is_certain = !self.may_jump(&(user..user));
        let mut is_reset = false;
        for (child, parent) in self.steps_up(last) {
            let (inner, outer) = (&self.nodes[child], &self.nodes[parent]);
            if scope.end <= inner.span.end {
                return false;
            }
            let (earlier, later) = self.siblings(child);
            match outer.kind {
                NodeKind::Block | NodeKind::Label
                    if is_certain && self.is_named_in(binding, &(inner.span.end..scope.end)) =>
                {
                    for &next in later {
                        let node = &self.nodes[next];
                        if is_certain && self.overwrites(binding, next, user) {
                            return false;
                        }
                        if self.is_named_in(binding, &node.span) {
                            return true;
                        }
                        is_certain &= !self.may_jump(&node.span);
                        if is_certain
                            && node.kind == NodeKind::Return
                            && !self.is_conditional(&node.span, user)
                        {
                            return false;
                        }
                    }
                }
                NodeKind::If if outer.then == Some(child) || outer.otherwise == Some(child) => {}
                NodeKind::Match if inner.kind == NodeKind::Arm => {}
                NodeKind::Loop if !is_reset || outer.then != Some(child) => return true,
                NodeKind::Loop => {
                    let header =
                        [outer.span.start..inner.span.start, inner.span.end..outer.span.end];
                    if header.iter().any(|span| self.is_named_in(binding, span)) {
                        return true;
                    }
                }
                _ if self.is_named_in(binding, &(inner.span.end..outer.span.end)) => return true,
                _ => {}
            }
            // The next turn of an outer loop reads nothing old if it starts by overwriting.
            let first_use = earlier
                .iter()
                .find(|&&statement| self.is_named_in(binding, &self.nodes[statement].span));
            if outer.kind == NodeKind::Block && scope.start < outer.span.start {
                is_reset = first_use
                    .map_or(is_reset, |&statement| self.overwrites(binding, statement, user));
            } else if outer.kind != NodeKind::Loop
                && [outer.span.start..inner.span.start, inner.span.end..outer.span.end]
                    .iter()
                    .any(|span| self.is_named_in(binding, span))
            {
                is_reset = false;
            }
        }
        false
    }
}

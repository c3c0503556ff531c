//! From a hit to the statements that a rewrite would replace.

use crate::body::Body;
use crate::edit::Span;
use crate::lexer::Lexeme;
use crate::prefilter::Hit;
use crate::tokens::{Token, Tokens};
use crate::tree::{ExprId, NodeId, NodeKind};

#[derive(Clone, Debug)]
pub struct Candidate {
    pub form: Form,
    /// Neighbours in one block, or the same node. Of an expression, the node that holds it.
    pub first: NodeId,
    pub last: NodeId,
    pub region: Span,
    /// From the keyword, or from the first test.
    pub shown: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Loop,
    /// `last_rung` is there if what follows that is no rung, such as the return of an error.
    Ladder {
        last_rung: Option<LastRung>,
    },
    Smear,
    /// The whole body of a function.
    Recursion {
        call: ExprId,
    },
    Successors {
        callee: ExprId,
    },
    Logarithm {
        operand: Operand,
        result: ResultType,
    },
    Formatting {
        operand: Operand,
        format: Format,
    },
}

/// It stays, and gives the count of all the rungs.
#[derive(Clone, Debug, PartialEq)]
pub struct LastRung {
    /// What holds if some rung is taken.
    pub test: String,
    /// The parts of the ladder that stay before the result.
    pub lead: [Span; 2],
    pub result: Span,
}

/// The integer that an expression counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    /// For Rust's `"{n}"`, the string.
    pub expr: ExprId,
    pub span: Span,
}

/// What takes the value of an expression that goes through floating point.
#[derive(Clone, Debug, PartialEq)]
pub enum ResultType {
    /// The type that it is cast to or stored in.
    Named(String),
    Returned,
    /// It is a whole number, and stays in this floating-point type.
    Whole(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Format {
    pub radix: u32,
    /// `None` if the operand's own type decides.
    pub is_signed: Option<bool>,
    /// The length of the text around the number.
    pub padding: usize,
}

impl Form {
    /// Whether the region is an expression, and no statement.
    pub fn is_expression(&self) -> bool {
        self.operand().is_some() || matches!(self, Self::Successors { .. })
    }

    pub fn is_ladder(&self) -> bool {
        matches!(self, Self::Ladder { .. })
    }

    pub fn operand(&self) -> Option<&Operand> {
        match self {
            Self::Logarithm { operand, .. } | Self::Formatting { operand, .. } => Some(operand),
            _ => None,
        }
    }

    pub fn last_rung(&self) -> Option<&LastRung> {
        match self {
            Self::Ladder { last_rung } => last_rung.as_ref(),
            _ => None,
        }
    }
}

pub enum Found {
    Candidate(Candidate),
    /// A loop that the parser could not read.
    Unreadable(Span),
}

impl Body<'_> {
    pub fn candidate_at(&self, hit: &Hit) -> Option<Found> {
        let start = hit.start();
        let token = self
            .tokens
            .get(self.index_at(start))
            .filter(|token| token.start == start && token.lexeme != Lexeme::Literal)?;
        let found = match hit {
            Hit::Loop(extent) => return self.loop_at(token, extent),
            Hit::Ladder(_) => self.ladder_at(token),
            Hit::Smear(_) => self.smear_at(start),
            Hit::Recursion(_) => self.recursion_at(start),
            Hit::Successors(_) => self.successors_at(start),
            Hit::Logarithm(_) => self.logarithm_at(start),
            Hit::Formatting(_) => self.formatting_at(start),
        };
        found.map(Found::Candidate)
    }

    fn loop_at(&self, token: &Token, extent: &Span) -> Option<Found> {
        let start = token.start;
        let innermost = self.nodes_around(start).next()?;
        let node = &self.nodes[innermost];
        let keyword = self.tokens_in(&node.span).iter().find(|token| token.is_name());
        if node.kind == NodeKind::Loop && keyword != Some(token) {
            // The tail of a do-while.
            return None;
        }
        if node.kind != NodeKind::Loop
            || (node.has_error && self.text.directives_in(&node.span).is_empty())
        {
            let mut brackets = self.brackets_around(self.index_at(start));
            let is_quoted = brackets.any(|open| {
                matches!(
                    self.tokens.before(open.max(1) - 1),
                    "stringify" | "quote" | "quote_spanned"
                )
            });
            let is_tail = token.text == "while"
                && self.tokens.before(self.index_at(start)) == "}"
                && self.source[extent.end - 1] == b';';
            return (!is_quoted && !is_tail)
                .then(|| Found::Unreadable(start..extent.end.min(self.function.body.end)));
        }
        // A loop that returns is one staircase with the return that follows it.
        let next = self
            .siblings(innermost)
            .1
            .first()
            .filter(|_| self.is_in_block(innermost) && self.returns_in(&node.span));
        let last = next.copied().filter(|&next| self.is_plain_result(next)).unwrap_or(innermost);
        let region = node.span.start..self.nodes[last].span.end;
        Some(Found::Candidate(Candidate {
            form: Form::Loop,
            first: innermost,
            last,
            region,
            shown: start..node.span.end,
        }))
    }

    pub fn returns_in(&self, span: &Span) -> bool {
        self.nodes_in(span).any(|node| node.kind == NodeKind::Return)
    }

    /// `return` of a short expression, or Rust's last expression of a function.
    pub(crate) fn is_plain_result(&self, id: NodeId) -> bool {
        let tokens = self.tokens_in(&self.nodes[id].span);
        (self.nodes[id].kind == NodeKind::Return
            || (self.nodes[id].kind == NodeKind::Simple && self.is_function_result(id)))
            && tokens.len() <= 8
    }

    /// Whether it is Rust's last expression in a block, an arm or a branch.
    pub fn is_tail(&self, id: NodeId) -> bool {
        let is_last = !self.is_in_block(id) || self.siblings(id).1.is_empty();
        self.grammar.has_block_values()
            && is_last
            && !self.code(&self.nodes[id].span).ends_with(';')
    }

    /// Whether its value is what the Rust function returns.
    pub fn is_function_result(&self, id: NodeId) -> bool {
        let passes_up = |(child, parent): (NodeId, NodeId)| match self.nodes[parent].kind {
            NodeKind::Block => self.is_tail(child),
            NodeKind::If | NodeKind::Arm => {
                [self.nodes[parent].then, self.nodes[parent].otherwise].contains(&Some(child))
            }
            NodeKind::Match => self.nodes[child].kind == NodeKind::Arm,
            _ => false,
        };
        let mut path = self.steps_up(id);
        match path.find(|&step| !passes_up(step)) {
            _ if !self.grammar.has_block_values() => false,
            None => self.header.has("->"),
            // A closure has no signature to tell that it has a result.
            Some((_, outer)) => {
                self.nodes[outer].kind == NodeKind::Lambda
                    && self.code(&self.nodes[id].span).starts_with("loop")
                    && self.returns_in(&self.nodes[id].span)
            }
        }
    }

    /// The expression that starts with the name at `offset`, or whose last name that is.
    pub(crate) fn name_at(&self, offset: usize) -> Option<ExprId> {
        let end = self.tokens.get(self.index_at(offset))?.span().end;
        let earlier = self.exprs.partition_point(|it| it.span.start <= offset);
        (0..earlier)
            .rev()
            .take(64)
            .find(|&id| self.exprs[id].span.end == end && self.last_name(id).is_some())
    }

    /// A candidate that is the `region` of an expression, of which `part` is a part.
    pub(crate) fn in_expression(
        &self,
        form: Form,
        part: ExprId,
        region: Span,
    ) -> Option<Candidate> {
        let holder = self.exprs[part].node;
        let is_read = !self.function.is_macro && self.is_understood(part);
        is_read.then(|| Candidate {
            form,
            first: holder,
            last: holder,
            shown: region.clone(),
            region,
        })
    }

    /// A candidate that is the statements from `first` to `last`.
    pub(crate) fn of_statements(&self, form: Form, first: NodeId, last: NodeId) -> Candidate {
        let region = self.nodes[first].span.start..self.nodes[last].span.end;
        Candidate { form, first, last, shown: region.clone(), region }
    }
}

//! `(int)floor(log10(v)) + 1`, `ceil(log(v + 1) / log(2))` and `(n as f32).log10() as usize`.

use crate::body::Body;
use crate::candidate::{Candidate, Form, Operand, ResultType};
use crate::declaration::names_integer;
use crate::tokens::Tokens;
use crate::tree::{ExprId, ExprKind, NodeKind};

const REAL_TYPES: [&str; 5] = ["float", "double", "long double", "f32", "f64"];

/// What is known of the value so far, on the way out from the logarithm.
#[derive(Clone, PartialEq)]
enum Number {
    Real,
    /// Rounded, but still in floating point.
    Whole,
    /// Cast to this type.
    Integer(String),
}

impl Body<'_> {
    /// Takes in all that leads from the logarithm to a whole number.
    pub(crate) fn logarithm_at(&self, offset: usize) -> Option<Candidate> {
        let call = self.call_of(self.name_at(offset)?)?;
        let operand = self.counted_in(self.function_call(call)?.1);
        let outwards = |(inner, number): &(ExprId, Number)| self.next_step(*inner, number);
        let steps: Vec<_> = std::iter::successors(Some((call, Number::Real)), outwards).collect();
        let result_of = |(id, number): &(ExprId, Number)| {
            let result = match (number, self.destination(*id)) {
                (Number::Integer(name), _) => ResultType::Named(name.clone()),
                (Number::Real, destination) => destination?,
                (Number::Whole, Some(ResultType::Named(name))) if is_integer(&name) => {
                    ResultType::Named(name)
                }
                (Number::Whole, Some(ResultType::Returned)) if self.returns_integer() => {
                    ResultType::Returned
                }
                (Number::Whole, _) => ResultType::Whole(self.real_type(*id)),
            };
            Some((self.unparenthesized(*id), result))
        };
        let (whole, result) =
            steps.iter().rev().find_map(result_of).filter(|_| !self.is_constant(operand))?;
        let operand = Operand { expr: operand, span: self.exprs[operand].span.clone() };
        self.in_expression(
            Form::Logarithm { operand, result },
            whole,
            self.exprs[whole].span.clone(),
        )
    }

    /// The name and the first argument of `f(x)` or of `x.f()`, if any others are constants.
    fn function_call(&self, call: ExprId) -> Option<(&str, ExprId)> {
        let (ExprKind::Call, [callee, arguments @ ..]) = self.parts(call) else { return None };
        let receiver = &self.exprs[*callee].operands;
        let all = receiver.iter().chain(arguments).copied();
        let mut varying = all.clone().filter(|&it| !self.is_constant(it));
        let argument = varying.next().or(all.clone().next())?;
        let is_free = receiver.is_empty() || self.has_block_values();
        (is_free && varying.next().is_none()).then_some((self.last_name(*callee)?, argument))
    }

    /// What is left of an operand without its casts, its magnitude and its arithmetic with constants.
    fn counted_in(&self, id: ExprId) -> ExprId {
        let inner = match self.parts(id) {
            (ExprKind::Parenthesized | ExprKind::Cast(_), &[inner]) => inner,
            (ExprKind::Binary(_), &[inner, other] | &[other, inner])
                if self.is_constant(other) && !self.is_constant(inner) =>
            {
                inner
            }
            _ => match self.function_call(id) {
                Some((
                    "abs" | "labs" | "llabs" | "fabs" | "fabsf" | "unsigned_abs" | "max" | "from",
                    inner,
                )) => inner,
                _ => return id,
            },
        };
        self.counted_in(inner)
    }

    /// Whether it names nothing but constants, types and the maths library.
    pub(crate) fn is_constant(&self, id: ExprId) -> bool {
        let tokens = self.tokens_of(id);
        tokens.iter().enumerate().filter(|(_, token)| token.is_name()).all(|(index, token)| {
            let name = token.text;
            let is_call = tokens.text(index + 1) == "(";
            let looks_constant = match is_call {
                true => name.starts_with("log") || matches!(name, "ln" | "sizeof"),
                false => {
                    name.chars().take(2).any(char::is_uppercase)
                        && !matches!(tokens.before(index), "." | "->")
                }
            };
            let is_type = names_integer(name)
                || REAL_TYPES.contains(&name)
                || matches!(name, "as" | "static_cast");
            self.binding_at(token.start).is_none()
                && (looks_constant || is_type || tokens.text(index + 1) == "::")
        })
    }

    /// The expression that carries `inner` on, and what its value is then.
    fn next_step(&self, inner: ExprId, number: &Number) -> Option<(ExprId, Number)> {
        let parent = self.exprs[inner].parent?;
        let is_integer_now = matches!(number, Number::Integer(_));
        let next = match self.parts(parent) {
            (ExprKind::Parenthesized, _) => number.clone(),
            _ if is_integer_now && !matches!(self.exprs[parent].kind, ExprKind::Binary(_)) => {
                return None;
            }
            (ExprKind::Cast(to), _) => match self.tokens_in(to).joined() {
                name if REAL_TYPES.contains(&&*name) => number.clone(),
                // Only a real number needs a type that may be unknown.
                name if *number == Number::Real || is_integer(&name) => Number::Integer(name),
                _ => return None,
            },
            (ExprKind::Binary(operator), &[left, right]) => {
                let other = if left == inner { right } else { left };
                let literal = self.code(&self.exprs[other].span);
                let size = literal.trim_end_matches(['f', 'F']).parse::<f64>().ok();
                let is_small = size.is_some_and(|it| it.fract() == 0.0 && it <= 64.0);
                match (*operator, number) {
                    ("-" | "/", _) if left != inner => return None,
                    // No integer type wraps or changes on these.
                    ("+" | "/", Number::Integer(_)) if is_small && !literal.contains('.') => {
                        number.clone()
                    }
                    ("+" | "-", Number::Whole) if is_small => Number::Whole,
                    ("+" | "-" | "*" | "/", Number::Real) if self.is_constant(other) => {
                        Number::Real
                    }
                    ("/", Number::Whole) if is_small => Number::Real,
                    _ => return None,
                }
            }
            _ => {
                let call = self.method_on(inner).map_or(parent, |method| method.1);
                let is_rounding = matches!(
                    self.function_call(call)?.0,
                    "floor" | "floorf" | "ceil" | "ceilf" | "trunc" | "truncf"
                );
                return is_rounding.then_some((call, Number::Whole));
            }
        };
        Some((parent, next))
    }

    /// What C converts the expression to without a cast.
    fn destination(&self, id: ExprId) -> Option<ResultType> {
        let expr = &self.exprs[id];
        let local = match expr.parent.map(|parent| self.parts(parent)) {
            _ if self.has_block_values() => return None,
            Some((ExprKind::Assign("="), &[target, _])) => &self.bindings[self.local(target)?],
            Some(_) => return None,
            None if self.nodes[expr.node].kind == NodeKind::Return => {
                return Some(ResultType::Returned);
            }
            None => self.bindings.iter().find(|it| it.init.as_ref() == Some(&expr.span))?,
        };
        let name = &local.declared.type_name;
        (!name.is_empty() && !REAL_TYPES.contains(&&**name))
            .then(|| ResultType::Named(name.clone()))
    }

    fn returns_integer(&self) -> bool {
        let before_name = &self.header[..self.parameter_list().unwrap_or(0)];
        before_name.iter().any(|it| is_integer(it.text))
    }

    fn real_type(&self, id: ExprId) -> &'static str {
        let tokens = self.tokens_of(id);
        match self.has_block_values() {
            true if tokens
                .iter()
                .rfind(|it| REAL_TYPES.contains(&it.text))
                .is_some_and(|it| it.text == "f32") =>
            {
                "f32"
            }
            true => "f64",
            false if ["floorf", "ceilf", "truncf"].iter().any(|it| tokens.has(it)) => "float",
            false => "double",
        }
    }
}

fn is_integer(type_name: &str) -> bool {
    let last = type_name.rsplit([' ', ':']).next().unwrap_or_default();
    (names_integer(last) || crate::words::PRIMITIVES.contains(&last)) && !REAL_TYPES.contains(&last)
}

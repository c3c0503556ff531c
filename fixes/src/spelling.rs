//! What differs between the languages, and the one printer of statements.

use shiftlint_recurrence::{Count, Int};

use crate::expression::Expression;
use crate::layout::Line;
use crate::plan::Update;
use crate::statement::Statement;

/// Why a plan cannot be written.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Inexpressible {
    #[error("its threshold needs a 128-bit literal")]
    WideLiteral,
    #[error("a table of 128-bit powers of ten has no portable spelling")]
    WideTable,
    #[error("its value does not fit the helper")]
    NarrowHelper,
    #[error("its threshold does not follow its step")]
    ThresholdOffStep,
    #[error("part of its state has no closed form")]
    Stepwise,
    #[error("its result is a power that it never stores")]
    UnstoredPower,
    #[error("shifting its signed value left in one step could be undefined")]
    SignedShift,
}

pub(crate) type Written<T> = Result<T, Inexpressible>;

/// The statements so far. An expression adds those that must come before it.
pub(crate) type Out = Vec<Statement>;

/// The number of digits of an operand, in a form that a constant can be worked into.
pub(crate) enum Digits {
    /// This width, less the leading zeros.
    Zeros(u32, Expression),
    /// One more than this logarithm.
    Log(Expression),
    Count(Expression),
}

impl Digits {
    pub fn plus(&self, amount: i128) -> Expression {
        match self {
            Self::Zeros(width, zeros) => {
                let width = Expression::atom(i128::from(*width) + amount.min(0));
                width.binary("-", zeros).plus(amount.max(0))
            }
            Self::Log(log) => log.clone().plus(amount + 1),
            Self::Count(count) => count.clone().plus(amount),
        }
    }
}

/// A count has the type `int` or `u32`. The defaults are for a language without C's conversions.
pub(crate) trait Spelling {
    /// The number of digits of the count's operand.
    fn digits(&self, count: &Count, out: &mut Out) -> Written<Digits>;
    /// The width and the leading zeros of the count's operand, if one call gives them.
    fn zeros(&self, count: &Count) -> Option<(u32, Expression)>;
    /// `ceil(dividend / divisor)`, if the dialect has a word for it.
    fn div_ceil(&self, dividend: &Expression, divisor: &Expression) -> Option<Expression>;
    /// Puts the count's lower and upper limits around its formula.
    fn limited(&self, formula: Expression, count: &Count, out: &mut Out) -> Expression;
    /// `then` for the sizes from `from` on, and the lowest count below.
    fn tested(&self, from: u128, then: &Expression, count: &Count, out: &Out) -> Expression;
    fn next_power_of_two(&self, update: &Update) -> Option<Expression>;
    fn power_of_ten(&self, exponent: &Expression, update: &Update, out: &mut Out) -> Expression;
    fn power_of_two(&self, exponent: &Expression, update: &Update) -> Expression;
    /// Whether arithmetic on the variable is done in a wider type.
    fn is_promoted(&self, _: &Update) -> bool {
        false
    }
    /// Whether one left shift may be undefined where the loop's shifts are not.
    fn may_shift_a_sign(&self, _: &Update) -> bool {
        false
    }
    /// What a count is cast to before it is added to the variable.
    fn addend_type<'u>(&self, update: &'u Update) -> Option<&'u str> {
        update.type_name.as_deref()
    }
    fn cast(&self, code: Expression, type_name: &str) -> Expression;
    /// Converts a small value on its way into the update's variable.
    fn convert(&self, code: Expression, type_name: &str, _: &Update) -> Expression {
        self.cast(code, type_name)
    }
    fn count_type(&self) -> &'static str;
    /// Whether arithmetic on counts can hold these values.
    fn count_holds(&self, least: i128, greatest: i128) -> bool;
    fn constant(&self, value: Int, update: &Update) -> Expression;
    /// Whether the language's formatter would leave the statement's lines whole.
    fn fits(&self, statement: &Statement) -> bool;

    /// A temporary's declaration, up to the `=`.
    fn temporary(&self, name: &str, type_name: &str) -> String;
    /// Those around a table's elements.
    fn brackets(&self) -> [&'static str; 2];
    fn discard(&self, value: &Expression) -> String;
    fn discard_type(&self, type_name: &Expression) -> String;
    fn comment(&self, text: &str) -> String;

    fn print(&self, statement: &Statement) -> Vec<Line> {
        let braced = |opening: &str, inner: &[Statement]| {
            let inner = inner.iter().flat_map(|statement| self.print(statement));
            let inner = inner.map(|line| Line { depth: line.depth + 1, ..line });
            Line::all_of(opening).into_iter().chain(inner).chain([Line::new("}")]).collect()
        };
        Line::all_of(&match statement {
            Statement::Temporary { name, type_name, value } => {
                format!(
                    "{} = {value};",
                    self.temporary(name, type_name.as_deref().unwrap_or(self.count_type()))
                )
            }
            Statement::Table { declarator, rows } => {
                let [open, close] = self.brackets();
                let elements = match &rows[..] {
                    [row] => row.clone(),
                    _ => format!("\n\t{},\n", rows.join(",\n\t")),
                };
                format!("{declarator} = {open}{elements}{close};")
            }
            Statement::Declaration { head, value, .. } => format!("{head} = {value};"),
            Statement::Assignment { target, operator, value } => {
                format!("{target} {operator}= {value};")
            }
            Statement::Return(value) => format!("return {value};"),
            Statement::Tail(value) => value.to_string(),
            Statement::Discard(value) => self.discard(value),
            Statement::DiscardType(type_name) => self.discard_type(type_name),
            Statement::Comment(text) => self.comment(text),
            Statement::SourceComment(bytes) => return vec![Line::new(&bytes[..])],
            Statement::Init(bytes) => {
                return vec![Line { is_init: true, ..Line::new([bytes, &b";"[..]].concat()) }];
            }
            Statement::If { test, then } => return braced(&format!("if ({test}) {{"), then),
            Statement::Block(inner) => return braced("{", inner),
        })
    }
}

/// Gives `value` a name.
pub(crate) fn bind(name: &str, value: Expression, out: &mut Out) -> Expression {
    out.push(Statement::Temporary { name: name.to_owned(), type_name: None, value });
    Expression::atom(name)
}

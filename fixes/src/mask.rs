//! What a smear adds to its value: all bits below the highest.

use shiftlint_syntax::PRIMITIVES;

use crate::expression::Expression;
use crate::plan::{Dialect, Plan, Update};
use crate::spelling::Spelling;

/// `(1 << log) - 1`, which never shifts by the width. For zero, `log` is 0 and nothing is added.
pub(crate) fn lower_bits(
    plan: &Plan,
    spelling: &dyn Spelling,
    log: &Expression,
    update: &Update,
) -> Expression {
    let own = update.type_name.as_deref().unwrap_or(spelling.count_type());
    if !plan.value.may_be_signed {
        return spelling.power_of_two(log, update).plus(-1);
    }
    // The sign bit less one would overflow.
    let one = match plan.dialect {
        Dialect::Rust { .. } if PRIMITIVES.contains(&own) => {
            format!("1{}", own.replacen('i', "u", 1))
        }
        Dialect::Rust { .. } => "1u128".to_owned(),
        _ => "1ull".to_owned(),
    };
    spelling.cast(Expression::atom(one).binary("<<", log).plus(-1), own)
}

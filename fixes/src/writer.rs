//! Turns a plan into statements, for any dialect.

use itertools::Itertools;
use shiftlint_recurrence::{Affine, Count, Int, IntType, Operand, Outcome, Radix, Sign};

use crate::expression::Expression;
use crate::mask::lower_bits;
use crate::plan::{Destination, Dialect, Plan, Update};
use crate::spelling::{Digits, Inexpressible, Out, Spelling, Written, bind};
use crate::statement::Statement;

/// The widest argument of `wrapping_add` that rustfmt surely leaves on the line of its call.
const SHORT_ARGUMENT: usize = 29;

/// How an update depends on the level: what is added or assigned, or the exponent.
fn dependence(update: &Update) -> Option<Affine> {
    match update.outcome {
        Outcome::Counter { of: None, start: Some(start), amount }
            if matches!(update.destination, Destination::Modified(_)) =>
        {
            let base = IntType { signed: true, ..update.ty }.wrap(Int::from(amount.base) - start);
            let exact = Int::from(amount.base) - start;
            let is_short = exact.abs() < Int::ONE << (update.ty.width - 1).max(8);
            Some(Affine { base: if is_short { exact } else { base }.as_i128(), ..amount })
        }
        Outcome::Counter { amount, .. }
        | Outcome::Divided(amount)
        | Outcome::Multiplied(amount) => Some(amount),
        Outcome::Smeared => Some(Affine { base: 0, stride: 1 }),
        Outcome::Unchanged | Outcome::Constant(_) | Outcome::Stepwise => None,
    }
}

/// The value of the count on level 0, chosen so that a lone update needs nothing added to it.
pub(crate) fn lowest_count(plan: &Plan) -> u32 {
    let dependences: Vec<Affine> = plan.updates.iter().filter_map(dependence).collect();
    match dependences[..] {
        [Affine { base, stride }]
            if base.checked_rem(stride) == Some(0) && (0..256).contains(&(base / stride)) =>
        {
            (base / stride) as u32
        }
        [_] => 0,
        _ => plan.fewest_trips,
    }
}

pub(crate) fn write(
    plan: &Plan,
    count: &Count,
    spelling: &dyn Spelling,
) -> Written<Vec<Statement>> {
    let writer = || Writer { plan, count, spelling, out: Vec::new(), has_long_call: false };
    let compact = writer().write(false)?;
    let fits = !compact.has_long_call && compact.out.iter().all(|it| spelling.fits(it));
    Ok(if fits { compact.out } else { writer().write(true)?.out })
}

struct Writer<'a> {
    plan: &'a Plan,
    count: &'a Count,
    spelling: &'a dyn Spelling,
    out: Out,
    has_long_call: bool,
}

impl Writer<'_> {
    /// With `names_steps`, the count gets a statement of its own even if it is used once.
    fn write(mut self, names_steps: bool) -> Written<Self> {
        let plan = self.plan;
        if let [update] = &plan.updates[..]
            && let Some(value) = self.next_power_of_two(update).or_else(|| self.by_zeros(update))
        {
            self.store(update, "", value);
            return Ok(self);
        }
        let mut steps = self.count()?;
        let uses = |update: &Update| {
            usize::from(dependence(update).is_some()) + usize::from(self.overshifts(update))
        };
        if names_steps || plan.updates.iter().map(uses).sum::<usize>() > 1 {
            steps = bind(&plan.names.steps, steps, &mut self.out);
        }
        // A constant may overwrite the counted value, so it comes last.
        for update in plan.updates.iter().sorted_by_key(|update| dependence(update).is_none()) {
            self.update(update, &steps)?;
        }
        self.out.sort_by_key(|statement| matches!(statement, Statement::Tail(_)));
        Ok(self)
    }

    fn next_power_of_two(&self, update: &Update) -> Option<Expression> {
        let levels = &self.plan.levels;
        let rounds_up =
            (levels.radix, levels.step, levels.factor, levels.strict) == (Radix::Two, 1, 1, true);
        let is_plain =
            levels.exponent == 0 && levels.sign == Sign::NeverNegative && self.count.cap.is_none();
        let from_one = update.start == Some(Int::ONE)
            && update.outcome == Outcome::Multiplied(Affine { base: 0, stride: 1 });
        (rounds_up && is_plain && from_one).then(|| self.spelling.next_power_of_two(update))?
    }

    fn step(&self) -> Option<Expression> {
        let step = self.plan.step.as_ref()?;
        let mut name = Expression::quoted(&step.text);
        // Other casts have parentheses of their own, or no macros.
        if step.may_be_expression && matches!(self.plan.dialect, Dialect::C { .. }) {
            name = name.passed_to("");
        }
        Some(if step.has_count_type {
            name
        } else {
            self.spelling.cast(name, self.spelling.count_type())
        })
    }

    fn count(&mut self) -> Written<Expression> {
        if !self.plan.keeps_first_test {
            return self.limited(self.count);
        }
        // Behind the test, no size is too small for the formula. A temporary stands before the test.
        let operand = Operand { mask: 0, may_be_zero: false, ..self.count.operand };
        let mut formula = self.limited(&Count { operand, from: None, ..*self.count })?;
        if self.out.iter().any(Statement::adds_name) {
            self.out.clear();
            formula = self.limited(self.count)?;
        }
        let from = self.plan.levels.start_of(1).as_u128();
        Ok(self.spelling.tested(from, &formula, self.count, &self.out))
    }

    fn limited(&mut self, count: &Count) -> Written<Expression> {
        let digits = self.spelling.digits(count, &mut self.out)?;
        let formula = match count.multiplier {
            1 => self.quotient(&digits, count)?,
            _ => self.product(digits, count),
        };
        Ok(self.spelling.limited(formula, count, &mut self.out))
    }

    /// `(digits + bias) / step`.
    fn quotient(&self, digits: &Digits, count: &Count) -> Written<Expression> {
        let (bias, divisor) = (i128::from(count.bias), i128::from(count.divisor));
        // The count is `log / step + more`, wherever the operand is not zero.
        let more = ((bias + 1) % divisor == 0).then_some((bias + 1) / divisor);
        let step = match (self.step(), more) {
            (Some(_), None) => return Err(Inexpressible::ThresholdOffStep),
            (Some(step), _) => step,
            (None, _) if divisor == 1 => return Ok(digits.plus(bias)),
            (None, _) => Expression::atom(divisor),
        };
        let is_log = matches!(digits, Digits::Log(_));
        let ceiling = self.spelling.div_ceil(&digits.plus(0), &step).filter(|_| !is_log);
        Ok(match (more, ceiling) {
            (Some(more @ 1..), Some(ceiling)) => ceiling.plus(more - 1),
            (Some(more), _) if more <= 0 || is_log || !count.operand.may_be_zero => {
                digits.plus(-1).binary("/", &step).plus(more)
            }
            (Some(more), _) if self.plan.step.is_some() => {
                digits.plus(0).binary("+", &step).plus(-1).binary("/", &step).plus(more - 1)
            }
            _ => digits.plus(bias).binary("/", &step),
        })
    }

    /// `(digits * multiplier + bias) / divisor`.
    fn product(&mut self, digits: Digits, count: &Count) -> Expression {
        let (Count { multiplier, bias, divisor, .. }, step) = (*count, self.plan.levels.step);
        let note = format!("{multiplier} / {divisor} stands in for 1 / {step}, and is exact here.");
        self.out.push(Statement::Comment(note));
        let (factor, bias) = match digits {
            Digits::Log(log) => (log, bias + multiplier as i32),
            other => (other.plus(0), bias),
        };
        factor.scaled("*", multiplier.into()).plus(bias.into()).scaled("/", divisor.into())
    }

    /// A result that falls as the value grows, in terms of the leading zeros: `zeros / 2 + 1`.
    fn by_zeros(&self, update: &Update) -> Option<Expression> {
        let Outcome::Counter { of: None, amount, .. } = update.outcome else { return None };
        let (count, (least, greatest)) = (self.count, self.extremes(amount));
        let is_plain = (count.multiplier, count.from, count.cap) == (1, None, None)
            && !(count.operand.may_be_zero || self.plan.keeps_first_test)
            && !matches!(update.destination, Destination::Modified(_))
            && (self.plan.step.is_none() && update.stride.is_none())
            && self.spelling.count_holds(least, greatest);
        let (width, zeros) =
            self.spelling.zeros(count).filter(|_| is_plain && amount.stride < 0)?;
        let (all, divisor) = (i128::from(width as i32 + count.bias + 1), i128::from(count.divisor));
        let at_top = amount.base + amount.stride * (all / divisor - 1 - i128::from(count.lowest));
        let rise = zeros.scaled("/", divisor as u128).scaled("*", amount.stride.unsigned_abs());
        (all % divisor == 0).then(|| self.converted(rise.plus(at_top), update))
    }

    fn extremes(&self, amount: Affine) -> (i128, i128) {
        let (first, last) = (amount.at(0), amount.at(self.plan.levels.top));
        (first.min(last), first.max(last))
    }

    /// `amount` in terms of `steps`, with what is positive first, so that unsigned sums stay in range.
    fn linear(&self, steps: Expression, amount: Affine, stride: Option<Expression>) -> Expression {
        let rest = amount.base - amount.stride * i128::from(self.count.lowest);
        let product = match stride {
            Some(stride) => steps.binary("*", &stride),
            None => steps.scaled("*", amount.stride.unsigned_abs()),
        };
        if amount.stride >= 0 {
            product.plus(rest)
        } else {
            Expression::atom(rest).binary("-", &product)
        }
    }

    fn converted(&self, code: Expression, update: &Update) -> Expression {
        match &update.type_name {
            Some(type_name) => self.spelling.convert(code, type_name, update),
            None => code,
        }
    }

    fn narrows(&self, update: &Update) -> bool {
        update.type_name.is_some() && self.spelling.is_promoted(update)
    }

    fn overshifts(&self, update: &Update) -> bool {
        matches!(update.outcome, Outcome::Divided(exponent) | Outcome::Multiplied(exponent)
            if self.plan.levels.radix == Radix::Two && self.extremes(exponent).1 >= i128::from(update.ty.width))
    }

    fn update(&mut self, update: &Update, steps: &Expression) -> Written<()> {
        match (update.outcome, dependence(update)) {
            (Outcome::Constant(value), _) => {
                self.store(update, "", self.spelling.constant(value, update))
            }
            (Outcome::Counter { .. }, Some(amount)) => self.counter(update, amount, steps.clone()),
            (Outcome::Smeared, _) => {
                self.store(update, "|", lower_bits(self.plan, self.spelling, steps, update))
            }
            (_, Some(exponent)) => self.scale(update, exponent, steps)?,
            _ => return Err(Inexpressible::Stepwise),
        }
        Ok(())
    }

    fn counter(&mut self, update: &Update, amount: Affine, steps: Expression) {
        let has_source = matches!(update.outcome, Outcome::Counter { of: Some(_), .. });
        let in_place = match &update.destination {
            Destination::Modified(name) => !has_source || update.source.as_ref() == Some(name),
            _ => false,
        };
        let subtracts = (in_place || has_source) && self.extremes(amount).1 <= 0;
        let amount =
            if subtracts { Affine { base: -amount.base, stride: -amount.stride } } else { amount };
        let (least, greatest) = self.extremes(amount);
        let is_step = amount.stride.unsigned_abs() == u128::from(self.plan.levels.step);
        let code = match &update.stride {
            Some(stride) if self.plan.step.as_ref().is_none_or(|step| step.text != *stride) => {
                self.linear(self.converted(steps, update), amount, Some(Expression::quoted(stride)))
            }
            named if self.spelling.count_holds(least, greatest) => {
                let stride = self.step().filter(|_| named.is_some() && is_step);
                let amount = self.linear(steps, amount, stride);
                match self.spelling.addend_type(update) {
                    _ if !in_place => self.converted(amount, update),
                    Some(type_name) => self.spelling.convert(amount, type_name, update),
                    None => amount,
                }
            }
            _ => {
                let type_name = update.type_name.as_deref();
                let steps = type_name.map_or(steps.clone(), |name| self.spelling.cast(steps, name));
                let amount = self.linear(steps, amount, None);
                if self.narrows(update) && !in_place {
                    self.converted(amount, update)
                } else {
                    amount
                }
            }
        };
        let (operator, method) =
            if subtracts { ("-", "wrapping_sub") } else { ("+", "wrapping_add") };
        let source = match &update.destination {
            Destination::Modified(name) if in_place => Some(name),
            _ => update.source.as_ref().filter(|_| has_source),
        };
        match source.map(|source| Expression::quoted(source)) {
            Some(source) if update.wraps => {
                self.has_long_call |= code.width() > SHORT_ARGUMENT;
                self.store(update, "", source.method(method, &[&code]))
            }
            Some(_) if in_place => self.store(update, operator, code),
            Some(source) => {
                let own_type = update.type_name.as_ref().filter(|_| self.narrows(update));
                let sum = source.binary(operator, &code);
                let sum = match update.result_type.as_ref().or(own_type) {
                    Some(type_name) => self.spelling.cast(sum, type_name),
                    None => sum,
                };
                self.store(update, "", sum)
            }
            None => self.store(update, "", code),
        }
    }

    fn scale(&mut self, update: &Update, exponent: Affine, steps: &Expression) -> Written<()> {
        let is_in_place = matches!(update.destination, Destination::Modified(_));
        let grows = matches!(update.outcome, Outcome::Multiplied(_));
        if !(is_in_place || (grows && update.start == Some(Int::ONE))) {
            return Err(Inexpressible::UnstoredPower);
        }
        let whole = self.linear(steps.clone(), exponent, self.step());
        let (operator, shift) = match (is_in_place, grows) {
            (false, _) => ("", ""),
            (true, true) => ("*", "<<"),
            (true, false) => ("/", ">>"),
        };
        if self.plan.levels.radix == Radix::Ten {
            let power = self.spelling.power_of_ten(&whole, update, &mut self.out);
            self.store(update, operator, power);
        } else if !is_in_place || (self.plan.levels.sign == Sign::Magnitude && !grows) {
            self.store(update, operator, self.spelling.power_of_two(&whole, update));
        } else if grows && self.spelling.may_shift_a_sign(update) {
            return Err(Inexpressible::SignedShift);
        } else if self.overshifts(update) {
            let note = "In two halves, because the whole shift can reach the width.";
            self.out.push(Statement::Comment(note.into()));
            self.store(update, shift, whole.clone().scaled("/", 2));
            self.store(update, shift, whole.clone().binary("-", &whole.scaled("/", 2)));
        } else {
            self.store(update, shift, whole);
        }
        Ok(())
    }

    fn store(&mut self, update: &Update, operator: &'static str, mut value: Expression) {
        // A temporary that would only be stored at once is taken back.
        let is_only_use = self.plan.updates.len() == 1 && !self.overshifts(update);
        if let Some(Statement::Temporary { name, value: named, .. }) = self.out.last()
            && is_only_use
            && value == Expression::atom(name)
        {
            value = named.clone();
            self.out.pop();
        }
        self.out.push(match &update.destination {
            // gcc warns of a compound assignment that narrows.
            Destination::Modified(target) if !operator.is_empty() && self.narrows(update) => {
                let target = Expression::quoted(target);
                let value = self.converted(target.binary(operator, &value), update);
                Statement::Assignment { target, operator: "", value }
            }
            Destination::Modified(target) | Destination::Assigned(target) => {
                Statement::Assignment { target: Expression::quoted(target), operator, value }
            }
            Destination::Declared { name, head } => {
                Statement::Declaration { name: name.clone(), head: Expression::quoted(head), value }
            }
            Destination::Returned => Statement::Return(value),
            Destination::Yielded => Statement::Tail(value),
        });
    }
}

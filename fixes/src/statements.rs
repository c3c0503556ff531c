//! Turns a plan into statements, for any dialect.

use shiftlint_recurrence::{Affine, Count, Int, IntType, Outcome, Radix, Sign};

use crate::code::Code;
use crate::plan::{Destination, Dialect, Plan, Rewrite, Update};

pub(crate) type Written<T> = Result<T, &'static str>;

/// What differs between the languages. A count has the type `int` or `u32`.
pub(crate) trait Spelling {
    /// The number of digits of the count's operand.
    fn digits(&self, count: &Count, out: &mut Rewrite) -> Written<Code>;
    /// `ceil(dividend / divisor)`, if the dialect has a word for it.
    fn div_ceil(&self, dividend: &Code, divisor: &Code) -> Option<Code>;
    /// Puts the count's lower and upper limits around its formula.
    fn limited(&self, formula: Code, count: &Count, out: &mut Rewrite) -> Code;
    /// A single library call for the count, or for a whole update.
    fn shortcut(&self, count: &Count) -> Option<Code>;
    fn next_power_of_two(&self, update: &Update) -> Option<Code>;
    fn power_of_ten(&self, exponent: &Code, update: &Update, out: &mut Rewrite) -> Written<Code>;
    fn power_of_two(&self, exponent: &Code, update: &Update) -> Code;
    /// Whether arithmetic on the variable is done in a wider type.
    fn is_promoted(&self, update: &Update) -> bool;
    /// What a count is cast to before it is added to the variable.
    fn addend_type<'u>(&self, update: &'u Update) -> Option<&'u str>;
    /// Whether the language's formatter would leave the line whole.
    fn fits(&self, line: &str) -> bool;
    fn cast(&self, code: Code, type_name: &str) -> Code;
    /// A small value in a form that converts to the update's type with neither cast nor warning.
    fn masked_to(&self, _code: &Code, _update: &Update) -> Option<Code> {
        None
    }
    fn count_type(&self) -> &'static str;
    /// Whether arithmetic on counts can hold these values.
    fn count_holds(&self, least: i128, greatest: i128) -> bool;
    fn constant(&self, value: Int, update: &Update) -> Code;
    fn bind(&self, name: &str, code: &Code, out: &mut Rewrite) -> Code;
    fn comment(&self, text: &str) -> String;
}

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

pub(crate) fn write(plan: &Plan, count: &Count, spelling: &dyn Spelling) -> Written<Rewrite> {
    let compact = write_with(plan, count, spelling, false)?;
    let code = compact.lines.iter().chain(&compact.yielded).flat_map(|code| code.lines());
    let fits = code.filter(|line| !line.starts_with("//")).all(|line| spelling.fits(line));
    if fits { Ok(compact) } else { write_with(plan, count, spelling, true) }
}

fn write_with(
    plan: &Plan,
    count: &Count,
    spelling: &dyn Spelling,
    names_steps: bool,
) -> Written<Rewrite> {
    let mut writer = Writer { plan, count, spelling, out: Rewrite::default() };
    if let [update] = &plan.updates[..]
        && let Some(power) = writer.next_power_of_two(update)
    {
        writer.store(update, "", &power);
        return Ok(writer.out);
    }
    let mut steps = writer.count()?;
    let uses = |update: &Update| {
        usize::from(dependence(update).is_some()) + usize::from(writer.overshifts(update))
    };
    if names_steps || plan.updates.iter().map(uses).sum::<usize>() > 1 {
        steps = spelling.bind("steps", &steps, &mut writer.out);
    }
    // A constant may overwrite the counted value, so it comes last.
    let (moving, constant): (Vec<_>, Vec<_>) =
        plan.updates.iter().partition(|update| dependence(update).is_some());
    for update in moving.into_iter().chain(constant) {
        writer.update(update, &steps)?;
    }
    Ok(writer.out)
}

struct Writer<'a> {
    plan: &'a Plan,
    count: &'a Count,
    spelling: &'a dyn Spelling,
    out: Rewrite,
}

impl Writer<'_> {
    fn next_power_of_two(&self, update: &Update) -> Option<Code> {
        let levels = &self.plan.levels;
        let rounds_up =
            (levels.radix, levels.step, levels.factor, levels.strict) == (Radix::Two, 1, 1, true);
        let is_plain =
            levels.exponent == 0 && levels.sign == Sign::NeverNegative && self.count.cap.is_none();
        let from_one = update.start == Some(Int::ONE)
            && update.outcome == Outcome::Multiplied(Affine { base: 0, stride: 1 });
        (rounds_up && is_plain && from_one).then(|| self.spelling.next_power_of_two(update))?
    }

    fn step(&self) -> Option<Code> {
        let step = self.plan.step.as_ref()?;
        let name = match self.plan.dialect {
            Dialect::C { .. } if step.may_be_expression => Code::atom(format!("({})", step.text)),
            _ => Code::quoted(&step.text),
        };
        Some(if step.has_count_type {
            name
        } else {
            self.spelling.cast(name, self.spelling.count_type())
        })
    }

    fn count(&mut self) -> Written<Code> {
        let Count { multiplier, bias, divisor, .. } = *self.count;
        if let Some(call) = self.spelling.shortcut(self.count).filter(|_| self.plan.step.is_none())
        {
            return Ok(self.spelling.limited(call, self.count, &mut self.out));
        }
        let digits =
            self.spelling.digits(self.count, &mut self.out)?.scaled("*", multiplier.into());
        let (bias, divisor) = (i128::from(bias), i128::from(divisor));
        let formula = match self.step() {
            Some(step) if (bias + 1) % divisor == 0 => match (bias + 1) / divisor {
                0 => digits.plus(-1).binary("/", &step),
                more => (self.spelling.div_ceil(&digits, &step))
                    .unwrap_or_else(|| digits.binary("+", &step).plus(-1).binary("/", &step))
                    .plus(more - 1),
            },
            Some(_) => return Err("its threshold does not follow its step"),
            None => (self.spelling.div_ceil(&digits, &Code::atom(divisor)))
                .filter(|_| divisor > 1 && bias == divisor - 1)
                .unwrap_or_else(|| digits.plus(bias).scaled("/", divisor as u128)),
        };
        if multiplier > 1 {
            let step = self.plan.levels.step;
            let note =
                format!("{multiplier} / {divisor} stands in for 1 / {step}, and is exact here.");
            self.out.lines.push(self.spelling.comment(&note));
        }
        Ok(self.spelling.limited(formula, self.count, &mut self.out))
    }

    fn extremes(&self, amount: Affine) -> (i128, i128) {
        let (first, last) = (amount.at(0), amount.at(self.plan.levels.top));
        (first.min(last), first.max(last))
    }

    /// `amount` in terms of `steps`, with what is positive first, so that unsigned sums stay in range.
    fn linear(&self, steps: Code, amount: Affine, stride: Option<Code>) -> Code {
        let rest = amount.base - amount.stride * i128::from(self.count.lowest);
        let product = match stride {
            Some(stride) => steps.binary("*", &stride),
            None => steps.scaled("*", amount.stride.unsigned_abs()),
        };
        if amount.stride >= 0 { product.plus(rest) } else { Code::atom(rest).binary("-", &product) }
    }

    fn converted(&self, code: Code, update: &Update) -> Code {
        match &update.type_name {
            Some(type_name) => self.converted_to(code, type_name, update),
            None => code,
        }
    }

    fn converted_to(&self, code: Code, type_name: &str, update: &Update) -> Code {
        self.spelling
            .masked_to(&code, update)
            .unwrap_or_else(|| self.spelling.cast(code, type_name))
    }

    fn narrows(&self, update: &Update) -> bool {
        update.type_name.is_some() && self.spelling.is_promoted(update)
    }

    /// C leaves a left shift of or into the sign bit undefined, which the IR does not show. A whole
    /// shift is as safe as its rounds only if it starts at zero or above and is not cut between them.
    fn may_shift_a_sign(&self, update: &Update) -> bool {
        let is_like_its_rounds =
            update.start.is_some_and(|start| start >= 0) && !self.narrows(update);
        update.ty.signed
            && !is_like_its_rounds
            && !matches!(self.plan.dialect, Dialect::Rust { .. })
    }

    fn overshifts(&self, update: &Update) -> bool {
        matches!(update.outcome, Outcome::Divided(exponent) | Outcome::Multiplied(exponent)
            if self.plan.levels.radix == Radix::Two && self.extremes(exponent).1 >= i128::from(update.ty.width))
    }

    fn update(&mut self, update: &Update, steps: &Code) -> Written<()> {
        match (update.outcome, dependence(update)) {
            (Outcome::Constant(value), _) => {
                self.store(update, "", &self.spelling.constant(value, update))
            }
            (Outcome::Counter { .. }, Some(amount)) => self.counter(update, amount, steps.clone()),
            (_, Some(exponent)) => self.scale(update, exponent, steps)?,
            _ => return Err("part of its state has no closed form"),
        }
        Ok(())
    }

    fn counter(&mut self, update: &Update, amount: Affine, steps: Code) {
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
                self.linear(self.converted(steps, update), amount, Some(Code::quoted(stride)))
            }
            named if self.spelling.count_holds(least, greatest) => {
                let stride = self.step().filter(|_| named.is_some() && is_step);
                let amount = self.linear(steps, amount, stride);
                match self.spelling.addend_type(update) {
                    _ if !in_place => self.converted(amount, update),
                    Some(type_name) => self.converted_to(amount, type_name, update),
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
        let (operator, verb) = if subtracts { ("-", "sub") } else { ("+", "add") };
        let source = match &update.destination {
            Destination::Modified(name) if in_place => Some(name),
            _ => update.source.as_ref().filter(|_| has_source),
        };
        match source.map(|source| Code::quoted(source)) {
            Some(source) if update.wraps => {
                self.store(update, "", &source.method(&format!("wrapping_{verb}({code})")))
            }
            Some(_) if in_place => self.store(update, operator, &code),
            Some(source) => {
                let own_type = update.type_name.as_ref().filter(|_| self.narrows(update));
                let sum = source.binary(operator, &code);
                let sum = match update.result_type.as_ref().or(own_type) {
                    Some(type_name) => self.spelling.cast(sum, type_name),
                    None => sum,
                };
                self.store(update, "", &sum)
            }
            None => self.store(update, "", &code),
        }
    }

    fn scale(&mut self, update: &Update, exponent: Affine, steps: &Code) -> Written<()> {
        let is_in_place = matches!(update.destination, Destination::Modified(_));
        let grows = matches!(update.outcome, Outcome::Multiplied(_));
        if !(is_in_place || (grows && update.start == Some(Int::ONE))) {
            return Err("its result is a power that it never stores");
        }
        let whole = self.linear(steps.clone(), exponent, self.step());
        let (operator, shift) = match (is_in_place, grows) {
            (false, _) => ("", ""),
            (true, true) => ("*", "<<"),
            (true, false) => ("/", ">>"),
        };
        if self.plan.levels.radix == Radix::Ten {
            let power = self.spelling.power_of_ten(&whole, update, &mut self.out)?;
            self.store(update, operator, &power);
        } else if !is_in_place || (self.plan.levels.sign == Sign::Magnitude && !grows) {
            self.store(update, operator, &self.spelling.power_of_two(&whole, update));
        } else if grows && self.may_shift_a_sign(update) {
            return Err("shifting its signed value left in one step could be undefined");
        } else if self.overshifts(update) {
            self.out.lines.push(
                self.spelling
                    .comment("In two halves, because the whole shift can reach the width."),
            );
            self.store(update, shift, &whole.clone().scaled("/", 2));
            self.store(update, shift, &whole.clone().binary("-", &whole.scaled("/", 2)));
        } else {
            self.store(update, shift, &whole);
        }
        Ok(())
    }

    /// Takes back a Rust `let` that would only be stored at once.
    fn inlined(&mut self, code: &Code) -> Option<Code> {
        let (binding, lines) = (format!("let {code} = "), &mut self.out.lines);
        let first = lines.iter().rposition(|line| line.starts_with("let "))?;
        let whole = lines[first..].join("\n");
        let value =
            whole.strip_prefix(&binding)?.strip_suffix(';').filter(|value| !value.contains(';'))?;
        lines.truncate(first);
        self.out.declares = lines.iter().any(|line| line.starts_with("let "));
        Some(Code::atom(value))
    }

    fn store(&mut self, update: &Update, operator: &str, code: &Code) {
        let is_only_use = self.plan.updates.len() == 1 && !self.overshifts(update);
        let inlined = is_only_use.then(|| self.inlined(code)).flatten();
        let code = inlined.as_ref().unwrap_or(code);
        match &update.destination {
            // gcc warns of a compound assignment that narrows.
            Destination::Modified(target) if !operator.is_empty() && self.narrows(update) => {
                let whole = self.converted(Code::quoted(target).binary(operator, code), update);
                self.out.lines.push(format!("{target} = {whole};"));
            }
            Destination::Modified(target) | Destination::Assigned(target) => {
                self.out.lines.push(format!("{target} {operator}= {code};"));
            }
            Destination::Returned => self.out.lines.push(format!("return {code};")),
            Destination::Yielded => self.out.yielded = Some(code.to_string()),
        }
    }
}

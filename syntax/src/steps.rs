//! The prefilter's second look at a loop: whether its tokens have a step that could count digits.

use crate::tokens::{Token, Tokens};

pub const ASSIGNMENTS: [&str; 11] =
    ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// A shift, division or multiplication that feeds the next round.
pub(crate) struct Step<'t, 'a> {
    is_shift: bool,
    /// Its right operand.
    amount: &'t [Token<'a>],
}

impl Step<'_, '_> {
    fn literal(&self) -> Option<u128> {
        match self.amount {
            [amount] => amount.integer(),
            [open, amount, _] if open.text == "(" => amount.integer(),
            _ => None,
        }
    }

    pub fn is_by_one_bit(&self) -> bool {
        self.literal() == Some(if self.is_shift { 1 } else { 2 })
    }

    pub fn is_plausible(&self) -> bool {
        let is_radix = |factor: u128| {
            factor > 1 && (factor.is_power_of_two() || factor == 10u128.pow(factor.ilog10()))
        };
        match self.amount {
            [amount] if amount.is_number() => {
                // In Rust a leading zero changes nothing.
                let mut readings = self.literal().into_iter().chain(amount.text.parse().ok());
                readings.any(|value| self.is_shift || is_radix(value))
            }
            _ => true,
        }
    }
}

/// For a method such as `wrapping_shr` or `checked_div`, whether it is a shift.
pub fn stepping_method(name: &[u8]) -> Option<bool> {
    match name.last_chunk()? {
        b"_shr" | b"_shl" => Some(true),
        b"_div" | b"_mul" => Some(false),
        _ if name.ends_with(b"div_euclid") => Some(false),
        _ => None,
    }
}

/// The last name of each thing that the tokens assign, increment or decrement.
fn written_names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let name_before = |index: usize| match tokens.before(index) {
        "]" => tokens.enclosing(index - 1).map(|open| tokens.before(open)),
        ")" => tokens.enclosing(index - 1).and_then(|open| last_name(&tokens[open..index])),
        _ => index
            .checked_sub(1)
            .filter(|&name| tokens[name].is_name() || tokens[name].is_number())
            .map(|name| tokens.text(name)),
    };
    let mut names = Vec::from_iter((tokens.text(2) == "in").then(|| tokens.text(1)));
    for (index, token) in tokens.iter().enumerate() {
        if ASSIGNMENTS.contains(&token.text) {
            names.extend(name_before(index));
        } else if matches!(token.text, "++" | "--") {
            names.extend(last_name(operand_after(tokens, index)).or_else(|| name_before(index)));
        }
    }
    names
}

/// The name by which a place goes: `p` in `(*p)`, `a` in `a[i]` and `y` in `x.y`.
fn last_name<'a>(mut place: &[Token<'a>]) -> Option<&'a str> {
    while place.len() > 2 && place.text(0) == "(" && place.closing(0) + 1 == place.len() {
        place = &place[1..place.len() - 1];
    }
    let is_name = |&index: &usize| place[index].is_name() || place.before(index) == ".";
    place.outermost().filter(is_name).last().map(|index| place[index].text)
}

/// The primary expression after the token at `index`.
fn operand_after<'t, 'a>(tokens: &'t [Token<'a>], index: usize) -> &'t [Token<'a>] {
    let mut end = index + 1;
    while let Some(token) = tokens.get(end) {
        let joins = end == index + 1 || matches!(tokens.before(end), "." | "->" | "::" | ")" | "*");
        end = match token.text {
            "(" | "[" => tokens.closing(end) + 1,
            "." | "->" | "::" => end + 1,
            "*" if end == index + 1 => end + 1,
            _ if joins && (token.is_name() || token.is_number()) && token.text != "as" => end + 1,
            _ => break,
        };
    }
    &tokens[index + 1..end]
}

/// What follows an assignment operator, up to the end of its expression.
fn assigned_by<'t, 'a>(tokens: &'t [Token<'a>], index: usize) -> &'t [Token<'a>] {
    let rest = &tokens[index + 1..];
    let end = rest.outermost().find(|&end| matches!(rest.text(end), ";" | "," | ")" | "}"));
    &rest[..end.unwrap_or(rest.len())]
}

/// The steps that a variable applies to itself, such as `v >>= 7` or `v = v / 10`.
pub(crate) fn own_steps<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<(&'a str, Step<'t, 'a>)> {
    let mut steps = Vec::new();
    for (index, token) in
        tokens.iter().enumerate().filter(|(_, token)| ASSIGNMENTS.contains(&token.text))
    {
        let (target, assigned) = (tokens.before(index), assigned_by(tokens, index));
        let target = if target == ")" { tokens.before(index - 1) } else { target };
        match token.text {
            ">>=" | "<<=" => steps.push((target, Step { is_shift: true, amount: assigned })),
            "/=" | "*=" => steps.push((target, Step { is_shift: false, amount: assigned })),
            "+=" if assigned.len() == 1 && assigned.has(target) => {
                steps.push((target, Step { is_shift: false, amount: &[] }))
            }
            "=" => {
                // The step may go through a temporary: `next = v >> 7; v = next`.
                let own = |inner: &Token| {
                    inner.text == target
                        || (inner.is_name() && is_copied(tokens, target, inner.text))
                };
                let Some(first) = assigned.iter().position(own) else { continue };
                if assigned.before(first) == "*" && assigned.follows_operand(first - 1) {
                    steps.push((
                        target,
                        Step { is_shift: false, amount: &assigned[first - 2..first - 1] },
                    ));
                }
                let operator =
                    (first..assigned.len()).find_map(|inner| match assigned.text(inner) {
                        ">>" | "<<" => Some((inner, true)),
                        "/" | "*" if assigned.follows_operand(inner) => Some((inner, false)),
                        name => stepping_method(name.as_bytes()).map(|is_shift| (inner, is_shift)),
                    });
                steps.extend(operator.map(|(inner, is_shift)| {
                    (target, Step { is_shift, amount: operand_after(assigned, inner) })
                }));
            }
            _ => {}
        }
    }
    steps
}

fn is_copied(tokens: &[Token], from: &str, to: &str) -> bool {
    tokens.windows(3).any(|run| [run[0].text, run[1].text, run[2].text] == [to, "=", from])
}

/// Whether a loop's tokens could be a digit count, or with `one_bit`, a bit width too.
pub fn may_count(tokens: &[Token], one_bit: bool) -> bool {
    let written = written_names(tokens);
    let walks_memory = (0..tokens.len()).any(|index| match tokens.text(index) {
        "[" => has_any(&tokens[index..=tokens.closing(index)], &written),
        "++" | "--" => index >= 3 && tokens.text(index - 2) == "*" && !tokens[index - 3].is_name(),
        _ => false,
    });
    if walks_memory {
        return false;
    }
    // Only a value that is tested or compared can end the loop.
    let steers = |target: &str| {
        let is_own = |name: &str| name == target || is_copied(tokens, target, name);
        let mut mentions = (0..tokens.len()).filter(|&index| is_own(tokens.text(index)));
        mentions.any(|index| {
            is_tested(tokens, index) || is_compared(tokens, index) || tokens.text(index + 1) == "}"
        })
    };
    let steps: Vec<Step> = own_steps(tokens)
        .into_iter()
        .filter(|(target, _)| steers(target))
        .map(|step| step.1)
        .collect();
    if steps.iter().any(Step::is_plausible) {
        return one_bit || steps.len() > 1 || !steps[0].is_by_one_bit();
    }
    let strides = ["+=", "-=", "*", "wrapping_add", "wrapping_sub"]
        .iter()
        .any(|operator| tokens.has(operator));
    shifts_by_counter(tokens) && (one_bit || strides)
}

fn has_any(tokens: &[Token], names: &[&str]) -> bool {
    tokens.iter().any(|token| token.is_name() && names.contains(&token.text))
}

/// Whether a test shifts by an amount that the loop changes, as `while (v >> n) n += 7` does.
pub(crate) fn shifts_by_counter(tokens: &[Token]) -> bool {
    let written = written_names(tokens);
    (0..tokens.len()).any(|index| {
        let operator = tokens.text(index);
        let is_shift =
            matches!(operator, ">>" | "<<") || stepping_method(operator.as_bytes()) == Some(true);
        is_shift
            && (is_tested(tokens, index) || is_compared(tokens, index))
            && has_any(operand_after(tokens, index), &written)
    })
}

/// Whether the token's statement compares something, as `more = v != 0` does.
fn is_compared(tokens: &[Token], index: usize) -> bool {
    let is_inside = |token: &&Token| !matches!(token.text, ";" | "{" | "}");
    let mut statement = tokens[..index]
        .iter()
        .rev()
        .take_while(is_inside)
        .chain(tokens[index..].iter().take_while(is_inside));
    statement.any(|token| matches!(token.text, "==" | "!=" | "<" | ">" | "<=" | ">=" | "match"))
}

/// Whether the token is in a condition, or in the header of a `for`.
fn is_tested(tokens: &[Token], index: usize) -> bool {
    let statement = tokens[..index]
        .iter()
        .rposition(|token| matches!(token.text, ";" | "{" | "}"))
        .map_or(0, |end| end + 1);
    let in_for = tokens.text(0) == "for" && tokens.text(1) == "(" && index < tokens.closing(1);
    let keyword =
        (statement..index).rfind(|&earlier| matches!(tokens.text(earlier), "while" | "if"));
    let is_open = |keyword: usize| {
        let end = tokens.closing(keyword + 1);
        tokens.text(keyword + 1) != "("
            || index < end
            || !tokens.get(end + 1).is_some_and(|next| next.is_name() && next.text != "as")
    };
    in_for || keyword.is_some_and(is_open)
}

use BinaryOp::*;
use Predicate::*;
use itertools::iproduct;

use super::*;
use crate::ir::{BinaryOp, Block, Cast, Flags, Predicate};
use crate::range::tests::{OPS, PREDICATES, evaluate, holds, signed};

/// Builds a function block by block. Block `n + 1` begins when block `n` ends.
#[derive(Default)]
struct Code {
    function: Function,
    open: Vec<ValueId>,
}

impl Code {
    fn argument(&mut self, width: u32) -> ValueId {
        self.function.push(width, Op::Opaque { operands: Vec::new(), has_effect: false })
    }

    fn constant(&mut self, like: ValueId, value: i128) -> ValueId {
        let width = self.function.values[like].width;
        self.function.push(width, Op::Constant(value as u128 & u128::MAX >> (128 - width)))
    }

    fn add(&mut self, width: u32, op: Op) -> ValueId {
        self.open.push(self.function.push(width, op));
        self.function.values.len() - 1
    }

    /// With every flag set, to show that none is believed.
    fn join(&mut self, left: ValueId, op: BinaryOp, right: ValueId) -> ValueId {
        let flags = Flags { no_signed_wrap: true, no_unsigned_wrap: true, exact: true };
        self.add(self.function.values[left].width, Op::Binary(op, flags, left, right))
    }

    fn binary(&mut self, left: ValueId, op: BinaryOp, right: i128) -> ValueId {
        let right = self.constant(left, right);
        self.join(left, op, right)
    }

    fn compare(&mut self, left: ValueId, predicate: Predicate, right: i128) -> ValueId {
        let right = self.constant(left, right);
        self.add(1, Op::Compare(predicate, left, right))
    }

    fn end(&mut self, terminator: Terminator) {
        let instructions = std::mem::take(&mut self.open);
        self.function.blocks.push(Block { instructions, terminator, position: None });
    }

    /// `if (condition) abort();`
    fn leave_if(&mut self, condition: ValueId) {
        let here = self.function.blocks.len();
        self.end(Terminator::Branch(condition, here + 1, here + 2));
        self.end(Terminator::Trap);
    }

    /// The signed values of `value` in `block`.
    fn shown_in(&self, value: ValueId, block: BlockId) -> String {
        let intervals = start_range(&self.function, value, block).intervals(true);
        itertools::join(intervals, ", ")
    }

    fn shown(mut self, value: ValueId) -> String {
        self.end(Terminator::Return(None));
        self.shown_in(value, self.function.blocks.len() - 1)
    }
}

/// The values of an 8-bit argument after `if (condition) abort();`.
fn unless(condition: impl FnOnce(&mut Code, ValueId) -> ValueId) -> String {
    let mut code = Code::default();
    let x = code.argument(8);
    let condition = condition(&mut code, x);
    code.leave_if(condition);
    code.shown(x)
}

/// The values of an expression in an 8-bit argument.
fn of(expression: impl FnOnce(&mut Code, ValueId) -> ValueId) -> String {
    let mut code = Code::default();
    let x = code.argument(8);
    let value = expression(&mut code, x);
    code.shown(value)
}

#[test]
fn a_signed_and_an_unsigned_guard_meet_however_they_are_merged() {
    for spelling in 0..4 {
        let shown = unless(|code, x| {
            let (low, high) = (code.compare(x, Slt, -5), code.compare(x, Ugt, 0xf0));
            let yes = code.constant(low, 1);
            match spelling {
                0 => code.join(low, Or, high),
                1 => code.add(1, Op::Select(low, yes, high)),
                2 => {
                    let (not_low, not_high) = (code.join(low, Xor, yes), code.join(high, Xor, yes));
                    let neither = code.join(not_low, And, not_high);
                    code.join(neither, Xor, yes)
                }
                _ => {
                    code.leave_if(low);
                    high
                }
            }
        });
        assert_eq!(shown, "0 to 127", "spelling {spelling}");
    }
}

#[test]
fn a_guard_is_seen_through_casts_offsets_masks_and_shifts() {
    let through = |op, operand, predicate, bound| {
        unless(|code, x| {
            let wide = code.add(32, Op::Cast(Cast::SignExtend, x));
            let changed = code.binary(wide, op, operand);
            code.compare(changed, predicate, bound)
        })
    };
    assert_eq!(through(Add, -10, Ugt, 5), "10 to 15");
    assert_eq!(through(And, -16, Ne, 0), "0 to 15");
    assert_eq!(through(AShr, 3, Ne, 0), "0 to 7");
    assert_eq!(through(UDiv, 10, Ugt, 1), "0 to 19");
}

#[test]
fn a_guard_on_a_stored_boolean_counts() {
    let shown = unless(|code, x| {
        let negative = code.compare(x, Slt, 0);
        let byte = code.add(8, Op::Cast(Cast::ZeroExtend, negative));
        code.add(1, Op::Cast(Cast::Truncate, byte))
    });
    assert_eq!(shown, "0 to 127");
}

#[test]
fn definitions_bound_a_value_and_flags_do_not() {
    assert_eq!(of(|code, x| code.binary(x, And, 0x3f)), "0 to 63");
    assert_eq!(of(|code, x| code.binary(x, Or, 1)), "-127 to -1, 1 to 127");
    assert_eq!(of(|code, x| code.add(16, Op::Cast(Cast::ZeroExtend, x))), "0 to 255");
    assert_eq!(of(|code, x| code.binary(x, Add, 1)), "-128 to 127");
    let hidden = of(|code, x| {
        let start = code.binary(x, And, 3);
        code.add(8, Op::Input { slot: 0, signed: true, start })
    });
    assert_eq!(hidden, "-128 to 127");
}

#[test]
fn a_select_is_refined_by_its_condition() {
    let shown = of(|code, x| {
        let (positive, less, zero) =
            (code.compare(x, Sgt, 0), code.binary(x, Sub, 1), code.constant(x, 0));
        code.add(8, Op::Select(positive, less, zero))
    });
    assert_eq!(shown, "0 to 126");
}

#[test]
fn a_guard_follows_a_changed_value() {
    let shown = of(|code, x| {
        let zero = code.compare(x, Eq, 0);
        code.leave_if(zero);
        code.binary(x, Sub, 1)
    });
    assert_eq!(shown, "-128 to -2, 0 to 127");
}

#[test]
fn a_switch_bounds_its_cases_and_its_default() {
    let mut code = Code::default();
    let value = code.argument(8);
    code.end(Terminator::Switch { value, cases: vec![(1, 1), (0, 1), (2, 2)], default: 2 });
    code.end(Terminator::Return(None));
    code.end(Terminator::Return(None));
    assert_eq!(code.shown_in(value, 1), "0 to 1");
    assert_eq!(code.shown_in(value, 2), "-128 to -1, 2 to 127");
}

#[test]
fn a_counter_is_not_negative_only_if_it_cannot_wrap() {
    for (predicate, expected) in [(Slt, "0 to 126"), (Sle, "-128 to 127")] {
        let mut code = Code::default();
        let limit = code.argument(8);
        let zero = code.constant(limit, 0);
        code.end(Terminator::Jump(1));
        let counter = code.add(8, Op::Undefined);
        let more = code.add(1, Op::Compare(predicate, counter, limit));
        code.end(Terminator::Branch(more, 2, 3));
        let next = code.binary(counter, Add, 1);
        code.end(Terminator::Jump(1));
        code.end(Terminator::Return(None));
        code.function.values[counter].op = Op::Phi(vec![(0, zero), (2, next)]);
        assert_eq!(code.shown_in(counter, 2), expected);
    }
}

#[test]
fn a_huge_function_keeps_its_first_guard() {
    let mut code = Code::default();
    let (x, mut other) = (code.argument(64), code.argument(64));
    let negative = code.compare(x, Slt, 0);
    code.leave_if(negative);
    for _ in 0..20_000 {
        other = code.join(other, Xor, other);
        let condition = code.compare(other, Eq, 7);
        code.leave_if(condition);
    }
    let noise = code.binary(other, And, 1);
    let value = code.join(x, Or, noise);
    assert_eq!(code.shown(value), format!("0 to {}", i64::MAX));
}

/// A seeded source of choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

/// Four-bit code with any control flow. Each block sees the entry's values, two phis and its own.
fn random_function(dice: &mut Dice) -> (Function, Vec<Vec<ValueId>>) {
    const BLOCKS: usize = 5;
    let mut code = Code::default();
    let mut entry = (vec![code.argument(4), code.argument(4)], Vec::new());
    let mut visible = Vec::new();
    for block in 0..BLOCKS {
        let (mut numbers, mut truths) = entry.clone();
        if block > 0 {
            numbers.extend([(); 2].map(|()| code.add(4, Op::Phi(Vec::new()))));
        }
        for _ in 0..5 {
            let (left, constant) = (dice.pick(&numbers), code.constant(0, dice.below(16) as i128));
            let any = dice.pick(&numbers);
            let right = dice.pick(&[constant, constant, any]);
            match if truths.is_empty() { 0 } else { dice.below(10) } {
                0..=2 => truths.push(code.add(1, Op::Compare(dice.pick(&PREDICATES), left, right))),
                3 => truths.push(code.join(
                    dice.pick(&truths),
                    dice.pick(&[And, Or, Xor]),
                    dice.pick(&truths),
                )),
                4 => truths.push(code.add(1, Op::Cast(Cast::Truncate, left))),
                5 => numbers.push(code.add(4, Op::Select(dice.pick(&truths), left, right))),
                6 => {
                    let cast = dice.pick(&[Cast::ZeroExtend, Cast::SignExtend]);
                    numbers.push(code.add(4, Op::Cast(cast, dice.pick(&truths))));
                }
                _ => numbers.push(code.join(left, dice.pick(&OPS), right)),
            }
        }
        let [one, two, default] = [(); 3].map(|()| 1 + dice.below(BLOCKS - 1));
        code.end(match dice.below(5) {
            0 => Terminator::Switch {
                value: dice.pick(&numbers),
                cases: vec![(0, one), (9, two)],
                default,
            },
            _ => Terminator::Branch(truths[truths.len() - 1], one, two),
        });
        if block == 0 {
            entry = (numbers.clone(), truths);
        }
        visible.push(numbers);
    }
    let mut function = code.function;
    for (from, to) in iproduct!(0..BLOCKS, 1..BLOCKS) {
        if function.blocks[from].terminator.successors().contains(&to) {
            for &phi in &function.blocks[to].instructions[..2] {
                let Op::Phi(incoming) = &mut function.values[phi].op else { unreachable!() };
                incoming.push((from, dice.pick(&visible[from])));
            }
        }
    }
    (function, visible)
}

/// Runs some blocks, showing each to `observe`, and stops early at an undefined operation.
fn run(
    function: &Function,
    arguments: [u128; 2],
    mut observe: impl FnMut(BlockId, &[u128]),
) -> Option<()> {
    let mut values: Vec<_> =
        (0..function.values.len()).map(|id| function.constant(id).unwrap_or(0)).collect();
    values[..2].copy_from_slice(&arguments);
    let (mut previous, mut block) = (0, 0);
    for _ in 0..40 {
        let before = values.clone();
        for &id in &function.blocks[block].instructions {
            let result = match function.values[id].op {
                Op::Phi(ref incoming) => before[incoming.iter().find(|edge| edge.0 == previous)?.1],
                Op::Binary(op, _, left, right) => evaluate(op, values[left], values[right])?,
                Op::Compare(predicate, left, right) => {
                    holds(predicate, values[left], values[right]).into()
                }
                Op::Select(condition, then, otherwise) => {
                    values[if values[condition] == 1 { then } else { otherwise }]
                }
                Op::Cast(Cast::SignExtend, truth) => signed(values[truth] * 15) as u128,
                Op::Cast(_, operand) => values[operand],
                ref other => unreachable!("{other:?} is not generated"),
            };
            values[id] = result & ((1 << function.values[id].width) - 1);
        }
        observe(block, &values);
        previous = block;
        block = match function.blocks[block].terminator {
            Terminator::Branch(condition, then, otherwise) => {
                if values[condition] == 1 {
                    then
                } else {
                    otherwise
                }
            }
            Terminator::Switch { value, ref cases, default } => {
                cases.iter().find(|case| case.0 == values[value]).map_or(default, |case| case.1)
            }
            ref other => unreachable!("{other:?} is not generated"),
        };
    }
    Some(())
}

#[test]
fn random_functions_stay_within_their_ranges_for_every_input() {
    let (mut checked, mut narrowed) = (0, 0);
    for seed in 0..300 {
        let (function, visible) = random_function(&mut Dice(seed));
        let mut seen = BTreeSet::new();
        for (a, b) in iproduct!(0..16, 0..16) {
            run(&function, [a, b], |block, values| {
                seen.extend(visible[block].iter().map(|&value| (block, value, values[value])));
            });
        }
        let mut ranges = HashMap::new();
        for (block, value, bits) in seen {
            let ranges = ranges
                .entry((block, value))
                .or_insert_with(|| start_range(&function, value, block));
            assert!(ranges.contains(bits), "seed {seed}: value {value} is {bits} in block {block}");
        }
        checked += ranges.len();
        narrowed += ranges.values().filter(|&&ranges| ranges != Ranges::full(4)).count();
    }
    assert!(narrowed * 3 > checked, "only {narrowed} of {checked} ranges say anything");
}

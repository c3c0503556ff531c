//! One small pair for each answer that a certificate can give.

use shiftlint_recurrence::certificate::{Annotated, Mismatch, SiteProof, certify};
use shiftlint_recurrence::ir::BinaryOp::*;
use shiftlint_recurrence::ir::Predicate::*;
use shiftlint_recurrence::{Excluded, Fault, Int, Interval, Refutation};

use super::lowering::lower;
use super::sites::{Counting, Shape};
use super::soundness::difference;
use super::syntax::Expression::{Constant, Read, Uninitialised};
use super::syntax::Statement::{Assign, Call, If, Return, Site};
use super::syntax::{Condition, Place, Pointer, Program, Statement};

const WIDTH: u32 = 5;
const X: Place = Place::Variable(0);
const Y: Place = Place::Variable(1);
const COUNT: Place = Place::Variable(2);
const P: Place = Place::Memory(Pointer::Argument(0), 0);
const Q: Place = Place::Memory(Pointer::Argument(1), 0);

type Bodies = [Vec<Statement>; 2];

fn sites(shape: Shape, value: Place, count: Place) -> Bodies {
    let counting = Counting::new(shape, value, count);
    [counting.original(WIDTH), counting.fix(WIDTH)].map(|body| vec![Site(0, body)])
}

fn plain() -> Bodies {
    sites(Shape::While, X, COUNT)
}

fn guarded(bodies: Bodies, guard: Condition) -> Bodies {
    bodies.map(|body| vec![If(guard.clone(), body, Vec::new())])
}

fn ending_fix_with(mut bodies: Bodies, last: Statement) -> Bodies {
    let Site(_, fix) = &mut bodies[1][0] else { unreachable!() };
    fix.push(last);
    bodies
}

fn call() -> Statement {
    Call { callee: 0, arguments: [Read(X), Read(Y)], pointer: None, result: Y }
}

/// Each returns the count.
fn functions(bodies: Bodies) -> [Annotated; 2] {
    bodies.map(|mut body| {
        body.push(Return(Read(COUNT)));
        lower(&Program { width: WIDTH, has_one_exit: true, body })
    })
}

fn proof(bodies: Bodies) -> SiteProof {
    let functions = functions(bodies);
    let [proof] = certify(&functions[0], &functions[1]).unwrap().try_into().unwrap();
    assert_eq!(difference(&functions, proof.adds_access), None);
    proof
}

/// The answer for two functions that do differ.
fn mismatch(bodies: Bodies) -> Mismatch {
    let functions = functions(bodies);
    assert!(difference(&functions, true).is_some());
    certify(&functions[0], &functions[1]).unwrap_err()
}

#[test]
fn every_shape_is_certified_in_a_variable_and_in_memory() {
    use Shape::*;
    for shape in [While, WhileWithTest, WhileSigned, DoWhile, UntilLastDigit, Ladder, OpenLadder] {
        for value in [X, P] {
            assert!(proof(sites(shape, value, COUNT)).proof.pieces > 0, "{shape:?} {value:?}");
        }
    }
}

#[test]
fn another_signature() {
    let [before, mut after] = functions(plain());
    after.signature.push_str(", z");
    assert_eq!(certify(&before, &after), Err(Mismatch::Signature));
}

#[test]
fn a_call_that_moves_past_the_site() {
    let [mut before, mut after] = plain();
    before.insert(0, call());
    after.push(call());
    assert_eq!(mismatch([before, after]), Mismatch::Steps);
}

#[test]
fn a_variable_that_loses_its_value_on_one_path() {
    let bodies = [Constant(0), Uninitialised]
        .map(|value| vec![If(Condition(Read(X), Ne, 0), vec![Assign(Y, value)], vec![]), call()]);
    assert_eq!(mismatch(bodies), Mismatch::Operand);
}

#[test]
fn the_result_of_another_call() {
    let bodies = [COUNT, Y]
        .map(|kept| vec![call(), Assign(COUNT, Read(Y)), call(), Assign(COUNT, Read(kept))]);
    assert_eq!(mismatch(bodies), Mismatch::Operand);
}

#[test]
fn a_site_in_both_arms_of_a_branch() {
    let arms = |body: Vec<_>| vec![If(Condition(Read(Y), Ne, 0), body.clone(), body)];
    let [before, after] = functions(plain().map(arms));
    assert_eq!(certify(&before, &after), Err(Mismatch::SeveralEntries));
}

#[test]
fn a_call_in_the_fix() {
    assert_eq!(mismatch(ending_fix_with(plain(), call())), Mismatch::SideEffect);
}

#[test]
fn a_value_and_a_count_that_may_overlap() {
    assert_eq!(mismatch(sites(Shape::While, P, Q)), Mismatch::Aliasing);
    let field = |offset| Place::Memory(Pointer::Argument(0), offset);
    assert_eq!(mismatch(sites(Shape::While, P, field(1))), Mismatch::Aliasing);
    assert!(proof(sites(Shape::While, P, field(2))).proof.pieces > 0);
}

#[test]
fn a_wrong_formula() {
    let bodies = ending_fix_with(plain(), Assign(COUNT, Read(COUNT).by(And, 3)));
    assert_eq!(mismatch(bodies), Mismatch::Result(Refutation::Differs(Int::new(8))));
}

#[test]
fn a_fix_that_takes_the_other_exit() {
    let bodies = [4, 5].map(|bound| {
        let early = If(Condition(Read(X), Ult, bound), vec![Return(Read(COUNT))], Vec::new());
        vec![Site(0, vec![early]), call()]
    });
    assert_eq!(mismatch(bodies), Mismatch::Result(Refutation::Differs(Int::new(4))));
}

#[test]
fn a_formula_that_needs_a_guard() {
    let bodies = sites(Shape::WhileUnguarded, X, COUNT);
    let refutation = Refutation::Faults(Int::ZERO, Fault::Undefined);
    assert_eq!(mismatch(bodies.clone()), Mismatch::Result(refutation));
    assert!(proof(guarded(bodies, Condition(Read(X), Ne, 0))).proof.pieces > 0);
}

#[test]
fn a_store_that_the_loop_skips_for_zero_is_an_added_access() {
    assert!(proof(sites(Shape::While, X, P)).adds_access);
    assert!(!proof(sites(Shape::WhileWithTest, X, P)).adds_access);
    assert!(!proof(sites(Shape::While, X, Place::Memory(Pointer::Local(0), 0))).adds_access);
}

#[test]
fn inputs_on_which_the_loop_never_ends_are_excluded() {
    let negative = Excluded { inputs: Interval::new(-16, -1), fault: Fault::NeverEnds };
    assert_eq!(proof(sites(Shape::WhileSigned, X, COUNT)).proof.excluded, [negative]);
}

#[test]
fn nothing_is_proved_of_a_site_that_no_input_reaches() {
    let bodies = guarded(plain(), Condition(Read(X), Ult, 3));
    assert_eq!(proof(guarded(bodies, Condition(Read(X), Ugt, 7))).proof.pieces, 0);
}

#[test]
fn a_wrong_formula_for_a_loop_over_constants() {
    let mut bodies = ending_fix_with(plain(), Assign(COUNT, Constant(9)));
    bodies.iter_mut().for_each(|body| body.insert(0, Assign(X, Constant(7))));
    assert!(matches!(mismatch(bodies), Mismatch::Result(_)));
}

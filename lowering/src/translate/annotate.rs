//! A real function, with nothing left out that the certificate must compare.

use shiftlint_recurrence::certificate::{Annotated, Note, SiteId};
use shiftlint_recurrence::ir::{Op, Terminator};

use super::function::{Fidelity, Translator};
use super::raw::Value;

/// From an instruction's line to its site.
pub(crate) type SiteAt<'a> = &'a dyn Fn(u32) -> Option<SiteId>;

/// `ilog10` and `std::bit_ceil` are five calls deep.
const MAX_INLINING_ROUNDS: usize = 16;
/// A site that grows past this many calls in one round is recursive.
const MAX_CALLS: usize = 4096;

/// A count by recursion calls itself once for each of 64 bits.
const MAX_RECURSION: u32 = 65;

/// The starts of the symbols of `std::min` and `std::max`, in libstdc++ and in libc++.
const MIN_AND_MAX: [&str; 4] = ["_ZSt3min", "_ZSt3max", "_ZNSt3__13min", "_ZNSt3__13max"];

fn site_of(instruction: Value, site_at: SiteAt) -> Option<SiteId> {
    site_at(instruction.outermost_line())
}

/// Inlines what the sites call, and `std::min` and `std::max`, which would keep locals in memory.
pub(super) fn inline_calls(function: Value, site_at: SiteAt) {
    let own_name = Some(function.name());
    let is_recursive =
        |call: &Value| call.callee() == own_name && site_of(*call, site_at).is_some();
    if let Some(call) = function.blocks().flat_map(Value::instructions).find(is_recursive) {
        call.unroll(MAX_RECURSION);
    }
    for _ in 0..MAX_INLINING_ROUNDS {
        let is_wanted = |call: &Value| {
            call.callee().is_some_and(|callee| {
                site_of(*call, site_at).is_some()
                    || MIN_AND_MAX.iter().any(|start| callee.starts_with(start))
            })
        };
        let instructions = function.blocks().flat_map(Value::instructions);
        let calls: Vec<Value> = instructions.filter(is_wanted).collect();
        if calls.len() > MAX_CALLS || calls.into_iter().filter(|call| call.inline()).count() == 0 {
            break;
        }
    }
    // What the standard library tells the optimiser of its own results is no effect of a site.
    let is_inlined_hint = |call: &Value| {
        call.callee().is_some_and(|callee| callee == "llvm.assume")
            && site_of(*call, site_at).is_some()
            && call.position().is_none_or(|own| site_at(own.line).is_none())
    };
    let instructions = function.blocks().flat_map(Value::instructions);
    instructions.filter(is_inlined_hint).collect::<Vec<_>>().into_iter().for_each(Value::erase);
}

pub(super) fn annotate(function: Value, site_at: SiteAt) -> Annotated {
    let translator = Translator::run(function, Fidelity::Exact);
    let mut notes = vec![Note::default(); translator.function.values.len()];
    for &(id, instruction) in &translator.origins {
        notes[id].site = site_of(instruction, site_at);
    }
    for (value, &id) in &translator.values {
        if matches!(translator.function.values[id].op, Op::Opaque { .. }) {
            (notes[id].identity, notes[id].role) = (value.identity(), value.role());
        }
    }
    let last = |block: Value| block.instructions().last().expect("a block has a terminator");
    let terminator_sites = function.blocks().map(|it| site_of(last(it), site_at)).collect();
    let (signature, mut function) = (function.signature(), translator.function);
    // An edit moves all that follows it.
    function.blocks.iter_mut().for_each(|block| block.position = None);
    with_own_dead_ends(Annotated { function, signature, notes, terminator_sites })
}

/// rustc leads all of a function's impossible cases to one `unreachable`, in a site or not.
fn with_own_dead_ends(mut annotated: Annotated) -> Annotated {
    let function = &mut annotated.function;
    for from in 0..function.blocks.len() {
        for to in function.blocks[from].terminator.successors() {
            if function.blocks[to].instructions.is_empty()
                && function.blocks[to].terminator == Terminator::Trap
            {
                let own = function.push_block(Vec::new(), Terminator::Trap);
                function.blocks[from]
                    .terminator
                    .rename(|id| id, |it| if it == to { own } else { it });
                annotated.terminator_sites.push(annotated.terminator_sites[from]);
            }
        }
    }
    annotated
}

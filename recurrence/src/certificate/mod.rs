//! Proves two whole functions equal: one as it is, and one with its fixes.
//!
//! ```text
//! before   call f ─→ branch ─→ [ loop    ] ─→ store ─→ return
//!            ║         ║            ≡           ║        ║
//! after    call f ─→ branch ─→ [ formula ] ─→ store ─→ return
//! ```
//!
//! 1. [`skeleton`] cuts each function into steps: its effects, its branches and its sites.
//! 2. [`pairing`] walks both in lockstep, and requires the same steps in the same order.
//! 3. [`equalities`] shows that paired steps get equal operands. What rests on a site becomes one
//!    of that site's outputs.
//! 4. [`site`] gives each pair of sites to the prover, with the start ranges of the real function.
//!
//! Which instructions belong to a site is only a hint. A wrong one costs the proof, and no more.

mod equalities;
mod memory;
mod pairing;
mod site;
mod site_probe;
mod skeleton;

use serde::{Deserialize, Serialize};

use crate::ir::{Cast, Function, Op};
use crate::{Proof, Refutation};
use equalities::Equalities;
use pairing::Pairing;
use site::Interface;
use skeleton::Skeleton;

/// The number of a loop, and of the code that replaces it.
pub type SiteId = usize;

/// Something of the function before its fixes, and the same of the function after them.
type Both<T> = [T; 2];
const BEFORE: usize = 0;
const AFTER: usize = 1;

/// A function, with all that tells its opaque values apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotated {
    pub function: Function,
    /// The types and attributes that callers see.
    pub signature: String,
    /// By value.
    pub notes: Vec<Note>,
    /// By block, the site of its terminator.
    pub terminator_sites: Vec<Option<SiteId>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub site: Option<SiteId>,
    /// All that an opaque value does, its operands aside. An empty one equals nothing.
    pub identity: String,
    pub role: Role,
}

/// What an opaque value has to do with memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Other,
    Argument,
    /// The address of a global that shares its memory with no other.
    Global,
    /// The address of a local. It stands in no block.
    Local,
    /// Its first operand, moved by this many bytes.
    Offset(i64),
    /// Neither volatile nor atomic. The operand is the address.
    Load {
        bytes: u32,
    },
    /// Neither volatile nor atomic. The operands are the value and the address.
    Store {
        bytes: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SiteProof {
    pub site: SiteId,
    pub proof: Proof,
    /// For some input, the fix may touch memory outside the function that the loop leaves alone.
    pub adds_access: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Mismatch {
    #[error("it changes the function's signature")]
    Signature,
    #[error("it changes the calls, stores or branches around the loop")]
    Steps,
    #[error("it changes a value outside the loop")]
    Operand,
    #[error("control can enter the loop in several places")]
    SeveralEntries,
    #[error("the loop or its rewrite does more than compute")]
    SideEffect,
    #[error("two of the loop's variables may be the same object")]
    Aliasing,
    #[error(transparent)]
    Result(Refutation),
}

/// Proves that `after` does all that `before` does, on every run in which no site of `before` gets
/// an input that its proof excludes. Gives a proof for each site that control can reach.
pub fn certify(before: &Annotated, after: &Annotated) -> Result<Vec<SiteProof>, Mismatch> {
    certify_as_marked(before, after).or_else(|mismatch| match mismatch {
        Mismatch::Result(Refutation::Undecided) => {
            certify_as_marked(&before.narrowed_first(), &after.narrowed_first()).or(Err(mismatch))
        }
        _ => Err(mismatch),
    })
}

impl Annotated {
    /// Leaves each cut of an outer value out of its site. The prover cannot split the range of a
    /// wide value by its low bits.
    fn narrowed_first(&self) -> Self {
        let mut narrowed = self.clone();
        for (value, note) in self.function.values.iter().zip(&mut narrowed.notes) {
            if matches!(value.op, Op::Cast(Cast::Truncate, wide) if self.notes[wide].site.is_none())
            {
                note.site = None;
            }
        }
        narrowed
    }
}

fn certify_as_marked(before: &Annotated, after: &Annotated) -> Result<Vec<SiteProof>, Mismatch> {
    if before.signature != after.signature {
        return Err(Mismatch::Signature);
    }
    let skeletons = [Skeleton::new(before)?, Skeleton::new(after)?];
    let pairing = Pairing::new(&skeletons)?;
    let mut equalities = Equalities::new(&skeletons, &pairing);
    for &(step, operands) in &pairing.operands {
        if !equalities.try_to_show(step, operands) {
            return Err(Mismatch::Operand);
        }
    }
    // A site's inputs may be outputs of any site, which then may need more inputs.
    let mut interfaces: Vec<Interface> = pairing.sites.iter().map(Interface::new).collect();
    let mut known_outputs = None;
    while known_outputs.replace(equalities.outputs.len()) != Some(equalities.outputs.len()) {
        interfaces.iter_mut().for_each(|interface| interface.match_inputs(&mut equalities));
    }
    interfaces.iter().map(|interface| interface.prove(&equalities)).collect()
}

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
mod types;

use crate::Refutation;
use crate::ir::{Cast, Op};
use equalities::Equalities;
use pairing::Pairing;
use site::Interface;
use skeleton::Skeleton;
pub use types::{Annotated, Mismatch, Note, Role, SiteId, SiteProof};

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
    /// Moves each truncation of an outer value out of its site. The prover cannot split the range of a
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

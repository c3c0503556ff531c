//! What the certificate takes and gives.

use serde::{Deserialize, Serialize};

use crate::ir::Function;
use crate::{Proof, Refutation};

/// The number of a loop, and of the code that replaces it.
pub type SiteId = usize;

/// Something of the function before its fixes, and the same of the function after them.
pub(super) type Both<T> = [T; 2];
pub(super) const BEFORE: usize = 0;
pub(super) const AFTER: usize = 1;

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

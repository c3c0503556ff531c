//! What the compiler has made of a change.

use serde::{Deserialize, Serialize};
use shiftlint_lowering::report::Report;
use shiftlint_recurrence::Excluded;
use shiftlint_recurrence::certificate::Mismatch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Certification {
    Certified(Certificate),
    /// There is no IR of the loop, for this reason. The fix adds no diagnostic.
    NotCompiled(Uncompiled),
    /// `suspects` are the changes that share the blame, this one among them.
    Refused {
        refusal: Refusal,
        suspects: Vec<usize>,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Certificate {
    /// How many functions of the IR were compared: one for each instance and translation unit.
    pub functions: usize,
    pub excluded: Vec<Excluded>,
    pub adds_access: bool,
    /// What clippy would newly say.
    pub complaint: Option<String>,
    /// Indices into [`Trial::readings`]: the units in which the function was compiled.
    pub readings: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("the compiler would then say: {0}")]
    Diagnostic(String),
    #[error("its rewrite would change the type of {name} from `{before}` to `{after}`")]
    Type { name: String, before: String, after: String },
    #[error("its rewrite is not proved in the real function: {0}")]
    Mismatch(Mismatch),
    #[error("its function could not be certified: {0}")]
    ToolFailed(String),
}

/// What came of applying some changes together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// One for each change.
    pub verdicts: Vec<Certification>,
    /// What clang has read of the source as it is.
    pub readings: Vec<Report>,
}

impl Certification {
    /// If it is refused together with others: 0 in the first half of those, and 1 in the second.
    pub fn half_of_suspects(&self, own: usize) -> Option<usize> {
        match self {
            Self::Refused { suspects, .. } if suspects.len() > 1 => {
                Some(usize::from(own >= suspects[suspects.len() / 2]))
            }
            _ => None,
        }
    }
}

/// Why there is no IR of a loop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Uncompiled {
    #[error("its fix is meant to change it")]
    Differs,
    #[error("it is in no plain function")]
    NoFunction,
    #[error("`include!` makes its file a part of another")]
    Included,
    #[error("too many `cfg` options bear on it")]
    TooManyOptions,
    #[error("`{0}` differs from build to build")]
    VaryingWord(String),
    #[error("its fix reaches outside the function")]
    EditOutside,
    #[error("other instances of it may differ")]
    OtherInstances,
    #[error("no input reaches it in the build at hand")]
    Unreached,
    #[error("nothing at hand instantiates it")]
    Uninstantiated,
    #[error("the build at hand leaves it out")]
    LeftOut,
    #[error("the header {0} is missing")]
    MissingHeader(String),
    #[error("too many files include it to compile each")]
    TooManyIncluders,
    #[error("{0}")]
    CompilerError(String),
}

impl From<Uncompiled> for Certification {
    fn from(reason: Uncompiled) -> Self {
        Self::NotCompiled(reason)
    }
}

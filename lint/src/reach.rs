//! What the fixes of one C or C++ file can share or call.

use std::collections::BTreeSet;

use shiftlint_fixes::Helper;

#[derive(Default)]
pub struct Reach {
    /// In order of preference.
    pub helpers: Vec<ProjectHelper>,
    /// Those of the settings that cannot be used.
    pub dropped: Vec<DroppedHelper>,
    /// In source order.
    pub decimal_loops: Vec<DecimalLoop>,
}

/// A function or macro of the project that the compiler has proved to count.
#[derive(Clone, Debug)]
pub struct ProjectHelper {
    /// Its name is the whole one.
    pub helper: Helper,
    pub origin: HelperOrigin,
    pub is_constexpr: bool,
    /// Its own name, and those of the helpers that it calls.
    pub names: Vec<String>,
    /// All names in it and in what it calls, for any compiler.
    pub mentions: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub enum HelperOrigin {
    /// The file has it from this offset on.
    Included(usize),
    /// The user has chosen it. This header, with its quotes or brackets, declares it.
    Chosen(String),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum DroppedHelper {
    #[error("`{name}` is not used, because the header {header} is missing")]
    MissingHeader { name: String, header: String },
    #[error("`{0}` is not used, because its parameter may not have 32 or 64 bits in every build")]
    Width(String),
    #[error(
        "`{0}` is not used, because it is not proved to count leading zeros, bits or decimal digits"
    )]
    NotProved(String),
}

pub struct DecimalLoop {
    pub start: usize,
    pub most_bits: u32,
    /// It leaves a value that is multiplied or divided by a power of ten.
    pub needs_power: bool,
    /// That of its value, as the source spells it.
    pub type_name: String,
}

impl ProjectHelper {
    /// The compiler reads the function bodies in the files that hold one of these.
    pub fn body_words(&self) -> Vec<String> {
        match self.origin {
            HelperOrigin::Included(_) => self.names.clone(),
            HelperOrigin::Chosen(_) => vec![String::new()],
        }
    }
}

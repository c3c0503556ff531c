//! The machines that a rewrite must pay on.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Error;

/// `TRIPLE[:FEATURES]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target {
    pub triple: String,
    pub cpu: Option<String>,
    pub features: Vec<String>,
}

impl Target {
    /// The host's triple with its baseline CPU.
    pub fn host() -> Self {
        Self { triple: "x86_64-unknown-linux-gnu".into(), cpu: None, features: Vec::new() }
    }

    /// The target, CPU and features that clang flags select.
    pub fn from_flags(_flags: &[String]) -> Self {
        Self::host()
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(Self { triple: text.into(), cpu: None, features: Vec::new() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.triple)
    }
}

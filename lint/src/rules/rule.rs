//! What a rule is made of.

use shiftlint_recurrence::Recurrence;
use shiftlint_site::Site;

use crate::open_file::OpenFile;
use crate::reasons::NoFix;
use crate::repair;
use crate::repair::Attempt;

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub name: &'static str,
    pub is_default: bool,
    /// Markdown, whose first line is the summary.
    pub documentation: &'static str,
    pub(crate) trigger: Trigger,
    /// Whether a staircase is this rule's. Exactly one rule takes each.
    pub(crate) matches: fn(&Recurrence) -> bool,
    pub(crate) plan: Plan,
}

/// The hits that a rule needs from the prefilter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trigger {
    /// A loop that steps by more than one bit. These are sought whatever rules are on.
    Loop,
    OneBitLoop,
    Ladder,
}

/// Proposes at least one rewrite, in order of preference, or says why it cannot. It gets the
/// recurrence of each sampled variant and the minor version of rustc. It is not trusted.
type Plan = fn(&Site, &OpenFile, &[Recurrence], u32) -> Result<Vec<Attempt>, NoFix>;

/// Replaces the code with a formula for its staircase.
pub const CLOSED_FORM: Plan = |site, file, recurrences, rustc_version| {
    repair::attempts(site, file, recurrences, rustc_version).map_err(NoFix::NoRewrite)
};

impl Rule {
    pub fn summary(self) -> &'static str {
        self.documentation.lines().next().unwrap_or_default()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

//! What a rule is made of.

use shiftlint_recurrence::Recurrence;
use shiftlint_site::Site;
use shiftlint_syntax::Trigger;

use crate::open_file::OpenFile;
use crate::reasons::NoFix;
use crate::repair;
use crate::repair::{Attempt, NoRewrite};

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub name: &'static str,
    pub is_default: bool,
    /// Markdown, whose first line is the summary.
    pub documentation: &'static str,
    pub(crate) triggers: &'static [Trigger],
    /// Whether a staircase is this rule's. Exactly one rule takes each.
    pub(crate) matches: fn(&Recurrence) -> bool,
    pub(crate) plan: Plan,
}

/// Proposes at least one rewrite, in order of preference, or says why it cannot. It gets the
/// recurrence of each sampled variant and the minor version of rustc. It is not trusted.
type Plan = fn(&Site, &OpenFile, &[Recurrence], u32) -> Result<Vec<Attempt>, NoFix>;

/// Replaces the code with a formula for its staircase.
pub const CLOSED_FORM: Plan = |site, file, recurrences, rustc_version| {
    let (recurrence, input) = (&recurrences[0], &site.variables[recurrences[0].input]);
    if recurrence.low_bits.is_some() {
        return Err(NoFix::HighBits(input.text.clone()));
    }
    if input.is_computed && recurrences.iter().any(|it| it.counts_sign) {
        return Err(NoFix::NoRewrite(NoRewrite::ComputesTwice(input.text.clone())));
    }
    repair::attempts(site, file, recurrences, rustc_version).map_err(NoFix::NoRewrite)
};

impl Rule {
    pub fn needs(self, trigger: Trigger) -> bool {
        self.triggers.contains(&trigger)
    }

    pub fn summary(self) -> &'static str {
        self.documentation.lines().next().unwrap_or_default()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

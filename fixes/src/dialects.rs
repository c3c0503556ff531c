//! Writes and prints a plan in the spelling of its dialect.

use shiftlint_recurrence::Count;

use crate::c_family::CFamily;
use crate::layout::Line;
use crate::plan::{Dialect, Plan};
use crate::rust::Rust;
use crate::spelling::{Spelling, Written};
use crate::statement::Statement;
use crate::writer;

impl Plan {
    /// The count that the rewrite spells, in each equal form, plainest first.
    pub fn counts(&self) -> Vec<Count> {
        let mut counts = self.levels.spellings(writer::lowest_count(self));
        // Only for 7-bit groups is a multiplier both well known and clearly faster.
        counts.truncate(if self.step.is_none() && self.levels.step == 7 { 2 } else { 1 });
        counts
    }

    pub fn rewrite(&self, count: &Count) -> Written<Vec<Statement>> {
        writer::write(self, count, &*self.spelling())
    }

    pub fn print(&self, statements: &[Statement]) -> Vec<Line> {
        statements.iter().flat_map(|statement| self.spelling().print(statement)).collect()
    }

    fn spelling(&self) -> Box<dyn Spelling + '_> {
        match &self.dialect {
            Dialect::C { counter, .. } | Dialect::Cpp { counter, .. } => {
                Box::new(CFamily { plan: self, counter })
            }
            &Dialect::Rust { version, is_const, has_extremes, room } => {
                Box::new(Rust { plan: self, version, is_const, has_extremes, room })
            }
        }
    }
}

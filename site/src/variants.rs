//! The combinations of definitions, and the compilations, that a fix must hold in.

use itertools::Itertools;

use crate::environment::{Name, Variation};
use crate::site::Site;

const MAX_VARIANTS: usize = 400;
/// The steps that are tried where the fix cannot be safe anyway.
const STEP_SPREAD: usize = 8;

/// For each name of the environment, the index of an alternative.
pub type Variant = Vec<usize>;

impl Site<'_> {
    pub fn has(&self, variation: Variation) -> bool {
        self.environment.names.iter().any(|name| name.variation == variation)
    }

    /// A few variants that between them have every alternative of the source.
    pub fn sample_variants(&self) -> Vec<Variant> {
        let count = |name: &Name| {
            if matches!(name.variation, Variation::Step | Variation::PointerWidth) {
                1
            } else {
                name.alternatives.len() - name.supposed
            }
        };
        let counts = self.environment.names.iter().map(count).collect_vec();
        (0..counts.iter().copied().max().unwrap_or(1).min(16))
            .map(|turn| counts.iter().map(|count| turn % count).collect())
            .collect()
    }

    /// Every combination, with steps below `width`. `None` if there are too many.
    pub fn all_variants(&self, width: u32) -> Option<Vec<Variant>> {
        let is_generic = self.has(Variation::OpenType) || self.has(Variation::ConfinedType);
        let count = |name: &Name| match name.variation {
            Variation::Step if is_generic => name.alternatives.len() - 127 + STEP_SPREAD,
            Variation::Step => name.alternatives.len() + width as usize - 128,
            _ => name.alternatives.len(),
        };
        let choices = self.environment.names.iter().map(|name| 0..count(name));
        Some(choices.multi_cartesian_product().take(MAX_VARIANTS + 1).collect_vec())
            .filter(|all| all.len() <= MAX_VARIANTS)
    }

    /// Whether the source itself has the variant, so that inputs it excludes are really excluded.
    pub fn is_ordinary(&self, variant: &Variant) -> bool {
        let mut choices = self.environment.names.iter().zip(variant);
        choices.all(|(name, &choice)| {
            choice == 0 || !matches!(name.variation, Variation::Step | Variation::PointerWidth)
        })
    }
}

//! Whether another build may deduce another type for `auto` or `decltype`.

use std::collections::BTreeSet;

use itertools::Itertools;
use shiftlint_lowering::report::{DefinitionId, DefinitionKind as Kind, SOURCE};
use shiftlint_syntax::Tokens;

use super::doubt::Doubt;
use super::inquiry::Inquiry;

/// Under an `#if`, each can change what an expression means without declaring one of its names.
const STEERING_WORDS: [&str; 3] = ["return", "operator", "namespace"];

impl Inquiry<'_> {
    /// `own` are the definitions that the loop uses, directly or not.
    pub(super) fn doubt_about_deduction(&self, own: &BTreeSet<DefinitionId>) -> Option<Doubt> {
        let (body, definitions) = (self.site.body, &self.report.definitions);
        let is_deduced = |&&id: &&DefinitionId| {
            definitions[id].kind == Kind::Local && {
                let lead = body.text.tokens(&body.text.lead_up_to(definitions[id].offset));
                lead.iter().any(|it| {
                    matches!(it.text, "auto" | "__auto_type" | "decltype" | "__typeof__" | "typeof")
                })
            }
        };
        let may_vary = |&&id: &&DefinitionId| {
            let used = self.closure([id]).into_iter().map(|it| &definitions[it]);
            let used =
                used.filter(|it| it.kind != Kind::Local && self.home(it).is_some()).collect_vec();
            let names = used.iter().map(|it| &*it.name).chain(STEERING_WORDS).collect_vec();
            let homes = used.iter().flat_map(|it| [it.file, Some(SOURCE)]).flatten().unique();
            homes.filter_map(|home| self.indexed(home)).any(|file| {
                let mut sides = file.text().branches.iter();
                sides.any(|side| {
                    self.conditions(file, side.span.end - 1).next().is_some() && {
                        let tokens = file.text().tokens(&side.span);
                        names.iter().any(|name| tokens.has(name))
                    }
                })
            })
        };
        let local = own.iter().filter(is_deduced).find(may_vary)?;
        Some(Doubt::DeducedType(definitions[*local].name.clone()))
    }
}

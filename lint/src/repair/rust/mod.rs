//! Repairs in Rust.

mod context;
mod unused;

use std::path::Path;

use shiftlint_fixes::{Dialect, Expression, Layout, Statement, Temporaries};
use shiftlint_project::SymbolKind;
use shiftlint_recurrence::{Affine, Effect, Int, Levels, Outcome, Recurrence};
use shiftlint_site::{Site, Type, Variable};
use shiftlint_syntax::{Binding, BindingId, Span, Tokens, Use};

use super::attempt::NoRewrite;
use super::language::{Repairer, Style};
use super::removal::{Leftovers, Removal};
use crate::open_file::OpenFile;

const RUSTFMT_MAX_WIDTH: usize = 100;

pub(super) struct Rust<'r> {
    pub site: &'r Site<'r>,
    pub file: &'r OpenFile<'r>,
    /// The lowest minor version that builds the crate.
    pub version: u32,
}

impl Repairer for Rust<'_> {
    fn styles(&self, _: &Recurrence) -> Result<Vec<Style>, NoRewrite> {
        let (body, region) = (self.site.body, &self.site.candidate.region);
        let indentation = Layout::new(body.source, region.clone()).indentation();
        let columns: usize = indentation.iter().map(|&it| if it == b'\t' { 4 } else { 1 }).sum();
        let limit = self.file.line_limit.get_or_init(|| line_limit(&self.file.source().path));
        let (is_const, room) =
            (context::may_be_const(body, region.start), limit.saturating_sub(columns));
        let (version, has_extremes) = (self.version, !context::may_hide_extremes(self.site));
        Ok(vec![Style::plain(Dialect::Rust { version, is_const, has_extremes, room })])
    }

    /// A `let` hides any name from outside its function, but for a constant or a static.
    fn temporaries(&self, _: &Variable, levels: &Levels) -> Temporaries {
        let (body, symbols) = (self.site.body, self.site.symbols);
        Temporaries::new("", levels, |name| {
            body.header.has(name)
                || body.tokens.has(name)
                || context::is_imported(body.text, name)
                || !symbols.own_symbols(name, self.site.candidate.region.start).is_empty()
                || symbols.foreign_symbols(name).iter().any(|symbol| {
                    matches!(symbol.kind, SymbolKind::Constant { .. })
                        || symbol.item.starts_with("pub static")
                })
        })
    }

    fn count_types(&self) -> &'static [&'static str] {
        &["u32"]
    }

    fn is_known_count(&self, code: &str, is_defined: bool) -> bool {
        code.ends_with(" as u32") || (code.ends_with("::BITS") && !is_defined)
    }

    /// A literal without a suffix, or a generic call, leaves the type to later code.
    fn is_uninferred(&self, variable: &Variable) -> bool {
        let body = self.site.body;
        variable.binding.map(|id| &body.bindings[id]).is_some_and(|local| {
            let init = local.init.as_ref().map_or(&[][..], |init| body.tokens_in(init));
            let is_generic = ["into", "parse", "default", "try_into", "sum", "product"]
                .iter()
                .any(|call| init.has(call));
            // A shift has the type of its left side.
            let typed = if init.text(1) == "<<" { &init[..1] } else { init };
            let has_type = typed.iter().any(|it| it.is_name() || it.text.contains(['u', 'i']));
            local.declared.type_name.is_empty()
                && local.sole_statement.is_some()
                && (is_generic || !has_type)
        })
    }

    /// A power reads better so, and clippy warns of `let n;` above `n = ...;`.
    fn moves_declaration(&self, local: &Binding, effect: &Effect) -> bool {
        match effect.outcome {
            Outcome::Multiplied(Affine { base: 0, stride: 1 }) => effect.start == Some(Int::ONE),
            Outcome::Counter { .. } => local.init.is_none(),
            _ => false,
        }
    }

    fn may_return_as(&self, _: &Type) -> bool {
        true
    }

    /// A `;` may follow a loop's braces, and would be one too many after the rewrite.
    fn region_end(&self) -> usize {
        let (body, candidate) = (self.site.body, &self.site.candidate);
        let is_statement = body.is_in_block(candidate.last) && self.site.yields.is_none();
        let next = body.tokens.get(body.index_at(candidate.region.end));
        next.filter(|it| is_statement && it.text == ";")
            .map_or(candidate.region.end, |it| it.span().end)
    }

    fn entry_test(&self, _: &Recurrence) -> Option<Expression> {
        None
    }

    fn has_block_expressions(&self) -> bool {
        true
    }

    fn needs_scope(&self, _: &[Statement], _: Option<&Span>, _: &Style) -> bool {
        false
    }

    fn after_declarations(&self, _: &[Statement]) -> usize {
        0
    }

    fn is_in_every_build(&self, offset: usize) -> bool {
        !context::is_gated(self.site, offset)
            && !context::may_be_dropped_by_macro(self.site, offset)
    }

    fn counts_as_use(&self, mention: Use) -> bool {
        mention != Use::Overwritten
    }

    fn may_end_unread(&self, binding: BindingId, removal: &Removal) -> bool {
        let body = self.site.body;
        let last = body.mentions_in(binding, &(0..removal.span.start)).last();
        last.is_some_and(|&index| body.use_at(index) == Use::Overwritten)
    }

    fn tidy(&self, removal: &Removal, leftovers: &mut Leftovers) {
        unused::tidy_variables(removal, leftovers);
        unused::keep_items(removal, leftovers);
    }
}

/// rustfmt's `max_width` for the file.
fn line_limit(file: &Path) -> usize {
    let mut candidates = file
        .ancestors()
        .flat_map(|folder| ["rustfmt.toml", ".rustfmt.toml"].map(|name| folder.join(name)));
    let settings =
        candidates.find_map(|path| path.is_file().then(|| std::fs::read_to_string(path).ok())?);
    let limit = settings.and_then(|text| {
        text.parse::<toml::Table>().ok()?.get("max_width")?.as_integer()?.try_into().ok()
    });
    limit.unwrap_or(RUSTFMT_MAX_WIDTH)
}

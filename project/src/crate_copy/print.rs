//! Writes a selection as the text of one crate, before or after some edits of its source.
//!
//! Each edit gets lines of its own, as many in both versions. So a site is known by its lines, and
//! the place that a panic reports is the same.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::{Edit, PRIMITIVES, Span, Tokens, covers, find_word};

use super::attributes;
use super::items::ItemKind;
use super::select::{STANDARD_CRATES, Selection};
use super::tree::{ItemId, ROOT};

/// The copy starts below the longest file of the standard library, whose lines are in the IR too.
const FIRST_LINE: usize = 50_000;

const COPIED_INNER_ATTRIBUTES: [&str; 5] =
    ["allow", "warn", "deny", "forbid", "no_implicit_prelude"];

pub struct CopyOptions<'a> {
    /// Of the source, in order.
    pub edits: &'a [&'a Edit],
    pub applies_edits: bool,
    /// The `cfg` options that are set.
    pub options: &'a [&'a String],
    /// The lints that are turned on.
    pub lints: &'a [String],
}

#[derive(Default)]
pub struct PrintedCopy {
    pub text: Vec<u8>,
    /// Those of each edit that is in the copy, with the edit's span.
    pub edit_lines: Vec<(Span, Range<usize>)>,
    /// Those of each function that the copy is made for.
    pub function_lines: Vec<Range<usize>>,
    /// Every `cfg` option that the copy asks about.
    pub options: BTreeSet<String>,
    line: usize,
}

fn line_ends(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

impl PrintedCopy {
    /// The edit that sets or clears a `cfg` option.
    fn decide(&mut self, span: Span, option: String, version: &CopyOptions) -> Edit {
        let value = if version.options.contains(&&option) { "all()" } else { "any()" };
        self.options.insert(option);
        Edit::new(span, value)
    }

    fn write(&mut self, text: impl AsRef<[u8]>) {
        self.line += line_ends(text.as_ref());
        self.text.extend(text.as_ref());
    }
}

impl Selection<'_> {
    pub fn print(&self, version: &CopyOptions) -> PrintedCopy {
        let mut out = PrintedCopy { line: 1, ..PrintedCopy::default() };
        out.write("\n".repeat(FIRST_LINE));
        out.write(if self.tree.is_binary() { "#![no_main]\n" } else { "" });
        out.write(format!("#![warn({})]\n", version.lints.join(", ")));
        self.print_contents(ROOT, version, &mut out);
        out.write("extern crate alloc;\n");
        out.write(if self.tree.edition == 2015 { "extern crate core;\n" } else { "" });
        out
    }

    fn print_contents(&self, id: ItemId, version: &CopyOptions, out: &mut PrintedCopy) {
        for (file, span) in &self.tree.items[id].inner_attributes {
            let (source, tokens) = (&file.source.text, file.text().tokens(span));
            let is_open = tokens.text(3) == "cfg" && !self.holds_target(id);
            if is_open || COPIED_INNER_ATTRIBUTES.contains(&tokens.text(3)) {
                let options = attributes::options(&tokens, source);
                let decide = |(own, option): (Span, _)| {
                    out.decide(own.start - span.start..own.end - span.start, option, version)
                };
                let edits = options.map(decide).collect_vec();
                out.write(shiftlint_syntax::apply(&source[span.clone()], &edits));
            }
        }
        for child in self.tree.children(id).filter(|child| self.kept.contains(child)) {
            self.print_item(child, version, out);
        }
    }

    fn print_item(&self, id: ItemId, version: &CopyOptions, out: &mut PrintedCopy) {
        let item = &self.tree.items[id];
        let (syntax, first_line) = (&item.syntax, out.line);
        if id != ROOT
            && item.parent == ROOT
            && syntax.kind == ItemKind::Other
            && STANDARD_CRATES.contains(&&*syntax.name)
        {
            return;
        }
        // What the rest of the crate uses must not seem to be left unused by an edit.
        let source = &self.tree.source.source.text;
        let loses_a_use =
            |edit: &&Edit| find_word(&source[edit.span.clone()], &syntax.name).next().is_some();
        if self.targets.contains(&id) {
            out.write("#[allow(dead_code)] ");
        } else if !syntax.name.is_empty()
            && version.edits.iter().any(loses_a_use)
            && self.is_used_outside(id)
        {
            out.write("#[allow(dead_code, unused_imports)] ");
        }
        let own = self.own_span(id);
        let whole = syntax.attributes.first().map_or(own.start, |first| first.start)..own.end;
        self.copy(id, &whole, version, out);
        match &syntax.kind {
            ItemKind::Use { path } if syntax.name == "*" => {
                out.write(format!(" {}::*;", path.join("::")))
            }
            ItemKind::Use { path } => {
                out.write(format!(" {} as {};", path.join("::"), syntax.name))
            }
            _ if item.children.is_some() => {
                if syntax.body.is_none() {
                    out.text.pop_if(|last| *last == b';');
                }
                out.write(if own.is_empty() {
                    format!("pub mod {} {{\n", syntax.name)
                } else {
                    " {\n".into()
                });
                self.print_contents(id, version, out);
                out.write("}");
            }
            ItemKind::Function if own != syntax.span => out.write(" { loop {} }"),
            _ => {}
        }
        out.write("\n");
        out.function_lines.extend(self.targets.contains(&id).then_some(first_line..out.line));
    }

    /// Copies a span of an item, with its attributes cleared up and the version's edits in place.
    fn copy(&self, id: ItemId, span: &Span, version: &CopyOptions, out: &mut PrintedCopy) {
        let item = &self.tree.items[id];
        let (source, tokens) = (&item.file.source.text, item.tokens(span));
        let mut own = attributes::removals(&tokens);
        if self.is_in_every_build(id) {
            let is_cfg = |span: &&Span| item.tokens(span).text(2) == "cfg";
            own.extend(
                item.syntax.attributes.iter().filter(is_cfg).map(|it| Edit::new(it.clone(), "")),
            );
        }
        for (span, option) in attributes::options(&tokens, source) {
            if !own.iter().any(|edit| covers(&edit.span, &span)) {
                own.push(out.decide(span, option, version));
            }
        }
        let is_source = Arc::ptr_eq(&item.file, &self.tree.source);
        let given = version.edits.iter().filter(|edit| is_source && covers(span, &edit.span));
        let edits = own.iter().map(|edit| (edit, false)).chain(given.map(|&edit| (edit, true)));
        let mut copied = span.start;
        for (edit, is_given) in edits.sorted_by_key(|(edit, is_given)| (edit.span.start, !is_given))
        {
            let Some(between) = source.get(copied..edit.span.start) else { continue };
            out.write(between);
            copied = edit.span.end;
            if !is_given {
                out.write(&edit.text);
                continue;
            }
            let (old, new) = (&source[edit.span.clone()], &edit.text[..]);
            let lines = out.line + 1..out.line + 2 + line_ends(old).max(line_ends(new));
            out.write([&b"\n"[..], if version.applies_edits { new } else { old }].concat());
            out.write("\n".repeat(lines.end - out.line));
            out.edit_lines.push((edit.span.clone(), lines));
        }
        out.write(&source[copied..span.end]);
    }

    /// Whether every build that compiles the functions has the item, whatever its `cfg` says.
    fn is_in_every_build(&self, id: ItemId) -> bool {
        let (tree, item) = (self.tree, &self.tree.items[id]);
        let name = &*item.syntax.name;
        let may_stand_in = |other: ItemId| {
            other != id
                && self.kept.contains(&other)
                && ["*", name].contains(&&*tree.items[other].syntax.name)
        };
        let is_nameless = |it: ItemId| {
            matches!(tree.items[it].syntax.kind, ItemKind::Impl { .. } | ItemKind::Opaque)
        };
        let is_only_one = match item.syntax.kind {
            ItemKind::Impl { .. } | ItemKind::Opaque => false,
            // No path leads to an `impl`, so a build can do without its module.
            ItemKind::Module
                if self
                    .kept
                    .iter()
                    .any(|&it| is_nameless(it) && tree.ancestors(it).contains(&id)) =>
            {
                false
            }
            ItemKind::MacroRules => tree.macros_named(name).count() == 1,
            _ if matches!(tree.items[item.parent].syntax.kind, ItemKind::Impl { .. }) => false,
            _ => {
                name != "*"
                    && !PRIMITIVES.contains(&name)
                    && !tree.children(item.parent).any(may_stand_in)
            }
        };
        is_only_one || self.holds_target(id)
    }

    fn holds_target(&self, id: ItemId) -> bool {
        self.targets.iter().any(|&target| target == id || self.tree.ancestors(target).contains(&id))
    }
}

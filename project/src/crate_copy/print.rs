//! Writes a selection as the text of one crate, before or after some edits of its source.
//!
//! Each edit gets lines of its own, as many in both versions. So a site is known by its lines, and
//! the place that a panic reports is the same.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use shiftlint_syntax::{Edit, Span, Tokens, covers, find_word};

use super::attributes;
use super::items::ItemKind;
use super::select::{STANDARD_CRATES, Selection};
use super::tree::{ItemId, ROOT};
use crate::symbols::IndexedFile;

/// The copy starts below the longest file of the standard library, whose lines are in the IR too.
const FIRST_LINE: usize = 50_000;

const COPIED_INNER_ATTRIBUTES: [&str; 6] =
    ["cfg", "allow", "warn", "deny", "forbid", "no_implicit_prelude"];

pub struct CopyOptions<'a> {
    /// Of the source, in order.
    pub edits: &'a [&'a Edit],
    pub applies_edits: bool,
    /// The edits get no lines of their own, since some lints go by the layout.
    pub keeps_layout: bool,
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
    fn write(&mut self, text: impl AsRef<[u8]>) {
        self.line += line_ends(text.as_ref());
        self.text.extend(text.as_ref());
    }
}

impl Selection<'_> {
    pub fn print(&self, version: &CopyOptions) -> PrintedCopy {
        let mut out = PrintedCopy { line: 1, ..PrintedCopy::default() };
        out.write("\n".repeat(FIRST_LINE));
        out.write(if self.tree.is_binary { "#![no_main]\n" } else { "" });
        out.write(format!("#![warn({})]\n", version.lints.join(", ")));
        self.print_contents(ROOT, version, &mut out);
        // A name that the copy defined twice would make a real build look impossible.
        for name in ["alloc", "core"] {
            let is_taken = |id| self.is_printed(id) && self.tree.items[id].syntax.name == name;
            if (name == "alloc" || self.tree.edition == 2015)
                && !self.tree.children(ROOT).any(is_taken)
            {
                out.write(format!("extern crate {name};\n"));
            }
        }
        out
    }

    fn print_contents(&self, id: ItemId, version: &CopyOptions, out: &mut PrintedCopy) {
        for (file, span) in &self.tree.items[id].inner_attributes {
            let tokens = file.text().tokens(span);
            if COPIED_INNER_ATTRIBUTES.contains(&tokens.text(3)) {
                self.copy(file, span, version, out);
            }
            out.write(attributes::raising(&tokens));
        }
        for child in self.tree.children(id).filter(|&child| self.is_printed(child)) {
            self.print_item(child, version, out);
        }
    }

    /// The copy has the standard crates in every build.
    fn is_printed(&self, id: ItemId) -> bool {
        let item = &self.tree.items[id];
        let is_standard_crate = item.parent == ROOT
            && item.syntax.kind == ItemKind::Other
            && STANDARD_CRATES.contains(&&*item.syntax.name);
        self.kept.contains(&id) && !is_standard_crate
    }

    fn print_item(&self, id: ItemId, version: &CopyOptions, out: &mut PrintedCopy) {
        let item = &self.tree.items[id];
        let (syntax, first_line) = (&item.syntax, out.line);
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
        self.copy(&item.file, &whole, version, out);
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
                    format!("mod {} {{\n", syntax.name)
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

    /// Copies a span, with its attributes cleared up, its `cfg`s decided and the version's edits in place.
    fn copy(
        &self,
        file: &Arc<IndexedFile>,
        span: &Span,
        version: &CopyOptions,
        out: &mut PrintedCopy,
    ) {
        let (source, tokens) = (&file.source.text, file.text().tokens(span));
        let mut own = attributes::removals(&tokens);
        for (span, predicate) in attributes::predicates(&tokens, source) {
            let value = match self.premises.iter().find(|premise| premise.0 == predicate) {
                _ if own.iter().any(|edit| covers(&edit.span, &span)) => continue,
                Some(premise) => premise.1,
                None if predicate.ends_with(')') => continue,
                None => {
                    let is_set = version.options.contains(&&predicate);
                    out.options.insert(predicate);
                    is_set
                }
            };
            own.push(Edit::new(span, if value { "all()" } else { "any()" }));
        }
        let is_source = Arc::ptr_eq(file, &self.tree.source);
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
            if version.keeps_layout {
                out.write(if version.applies_edits { new } else { old });
                continue;
            }
            let lines = out.line + 1..out.line + 2 + line_ends(old).max(line_ends(new));
            out.write([&b"\n"[..], if version.applies_edits { new } else { old }].concat());
            out.write("\n".repeat(lines.end - out.line));
            out.edit_lines.push((edit.span.clone(), lines));
        }
        out.write(&source[copied..span.end]);
    }
}

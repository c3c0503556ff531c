//! Lays a change out as the project's `.clang-format` says. Only blanks change.

use itertools::Itertools;
use shiftlint_lowering::clang::FormatJob;
use shiftlint_syntax::{Edit, Source, Span, apply};

use crate::cache::Key;
use crate::change::Change;
use crate::tools::Tools;

/// A part of the new text: that of an edit, or the source's own between two edits.
struct Part {
    old: Span,
    new: Span,
    edit: Option<usize>,
}

impl Tools {
    /// It stays as it is if clang-format fails, since its layout is only a courtesy.
    pub(crate) fn format(&self, source: &Source, settings: &[String], change: &mut Change) {
        let (parts, text) =
            (parts(&change.edits, source.text.len()), apply(&source.text, &change.edits));
        let written = parts.iter().filter(|it| it.edit.is_some() && !it.new.is_empty());
        // A span that ends with a line would draw in the next.
        let spans = written
            .map(|it| it.new.start..it.new.start + text[it.new.clone()].trim_ascii_end().len());
        let name = source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let job = FormatJob {
            name,
            spans: spans.collect(),
            settings: settings.to_vec(),
            text: text.clone(),
        };
        let key = Key::of(&("format", &job));
        let ask = || self.worker.format(job).ok().inspect(|it| self.cache.put(key, it));
        let blanks = self.cache.get(key).or_else(ask).unwrap_or_default().into_iter();
        let blanks = blanks.map(|(start, length, blank)| Edit::new(start..start + length, blank));
        let blanks = blanks.filter(|it| {
            text[it.span.clone()].trim_ascii().is_empty() && text[it.span.clone()] != it.text
        });
        work_in(change, &parts, &blanks.collect_vec());
    }
}

fn parts(edits: &[Edit], length: usize) -> Vec<Part> {
    let (mut parts, mut old, mut new) = (Vec::new(), 0, 0);
    let mut add = |old: Span, size: usize, edit| {
        parts.push(Part { old, new: new..new + size, edit });
        new += size;
    };
    for (index, edit) in edits.iter().enumerate() {
        add(old..edit.span.start, edit.span.start - old, None);
        add(edit.span.clone(), edit.text.len(), Some(index));
        old = edit.span.end;
    }
    add(old..length, length - old, None);
    parts
}

/// `blanks` are edits of the new text. Only those count that touch an edit, which gets their text.
fn work_in(change: &mut Change, parts: &[Part], blanks: &[Edit]) {
    let mut pieces = vec![Vec::new(); parts.len()];
    for blank in blanks {
        let touches = |it: &Part| {
            it.new.start <= blank.span.end && blank.span.start <= it.new.end && !it.new.is_empty()
        };
        let touched = parts.iter().positions(touches).collect_vec();
        // Elsewhere on the line, a blank may be part of a macro's argument, which may become a string.
        let Some(owner) = touched.iter().rfind(|&&index| parts[index].edit.is_some()) else {
            continue;
        };
        for index in &touched {
            let own = &parts[*index].new;
            let span = blank.span.start.max(own.start) - own.start
                ..blank.span.end.min(own.end) - own.start;
            let text = if index == owner { blank.text.clone() } else { Vec::new() };
            pieces[*index]
                .extend((!span.is_empty() || !text.is_empty()).then_some(Edit { span, text }));
        }
    }
    let mut others = Vec::new();
    for (part, pieces) in parts.iter().zip(pieces) {
        let Some(index) = part.edit else {
            let moved = |it: Edit| Edit {
                span: part.old.start + it.span.start..part.old.start + it.span.end,
                ..it
            };
            others.extend(pieces.into_iter().map(moved));
            continue;
        };
        let old = &change.edits[index].text;
        if let Some(init) = change.kept_init.as_mut().filter(|_| index == change.rewrite) {
            let earlier = pieces.iter().filter(|it| it.span.end <= *init);
            *init = apply(&old[..*init], earlier).len();
        }
        change.edits[index].text = apply(old, &pieces);
    }
    let rewrite = change.edits[change.rewrite].clone();
    change.edits.extend(others);
    change.edits.sort_by_key(|it| (it.span.start, it.span.end));
    change.rewrite = change.edits.iter().position(|it| *it == rewrite).expect("it is still there");
}

//! Whether every build reads the headers that clang has read, and whether it may read others.

use std::collections::HashSet;
use std::path::Path;

use shiftlint_lowering::report::{FileId, SOURCE};
use shiftlint_project::{IndexedFile, absolute, is_system_header};
use shiftlint_syntax::{Directive, is_unit};

use super::inquiry::Inquiry;

/// The header's name, and whether it is in quotes. `None` if a macro gives the name.
fn spelling(file: &IndexedFile, include: &Directive) -> Option<(String, bool)> {
    let line = String::from_utf8_lossy(&file.source.text[include.span.clone()]);
    let rest = line.split_once(include.name())?.1.trim_start_matches("_next").trim_start();
    let (name, _) = rest.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    Some((name.to_owned(), rest.starts_with('"')))
}

fn includes(file: &IndexedFile) -> impl Iterator<Item = &Directive> {
    file.text()
        .directives
        .iter()
        .filter(|directive| matches!(directive.name(), "include" | "include_next" | "import"))
}

impl Inquiry<'_> {
    /// Whether every build that has the loop reads this very file, with this very text.
    pub(super) fn is_always_included(&self, file: FileId) -> bool {
        let (mut seen, mut pending) = (HashSet::from([file]), vec![file]);
        while let Some(file) = pending.pop() {
            let places = &self.report.files[file].included_at;
            if file == SOURCE || places.is_empty() {
                return true;
            }
            if self.may_be_generated(file) || self.may_be_switched_off(file) {
                continue;
            }
            for &(from, offset) in places {
                match from {
                    None if !self.has_namesake(file, Path::new(self.file_name(file))) => {
                        return true;
                    }
                    Some(from) if !seen.contains(&from) && self.leads_to(from, offset, file) => {
                        seen.insert(from);
                        pending.push(from);
                    }
                    _ => {}
                }
            }
        }
        false
    }

    fn file_name(&self, file: FileId) -> &std::ffi::OsStr {
        self.reading.path(file).file_name().unwrap_or_default()
    }

    /// Whether the `#include` at this place gives `header` in every build.
    fn leads_to(&self, from: FileId, offset: usize, header: FileId) -> bool {
        let Some(file) = self.indexed(from).filter(|_| self.is_unconditional(from, offset)) else {
            return false;
        };
        let include = file.text().directive_at(offset + 1);
        include.and_then(|include| spelling(file, include)).is_some_and(|(name, is_quoted)| {
            let beside = absolute(&file.source.path.with_file_name(&name));
            (is_quoted && beside == *self.reading.path(header))
                || !self.has_namesake(header, name.as_ref())
        })
    }

    /// Another build may have another folder on its path, such as that of another board.
    fn has_namesake(&self, header: FileId, spelt: &Path) -> bool {
        let user = &self.site.symbols.own.source.path;
        let found = self.reading.tools.projects.files_ending_with(spelt, user);
        found.iter().any(|other| other != self.reading.path(header))
    }

    fn may_be_generated(&self, file: FileId) -> bool {
        let user = &self.site.symbols.own.source.path;
        self.reading.tools.projects.may_be_generated(self.reading.path(file), user)
    }

    /// Whether what looks like its include guard is set by something else too.
    fn may_be_switched_off(&self, file: FileId) -> bool {
        let Some(own) = self.indexed(file) else { return true };
        let Some(guard) = own.text().include_guard() else { return false };
        let sets_it = |other: &IndexedFile| {
            other.source.path != own.source.path && other.defines_macro(guard)
        };
        guard.contains("HAVE_")
            || guard.contains("DEFINED")
            || self.reading.file.neighbours().any(sets_it)
    }

    /// Whether a place may be read before the loop is. A unit's own code mostly follows its headers.
    pub(super) fn may_come_first(&self, file: &IndexedFile, offset: usize) -> bool {
        let path = &file.source.path;
        let is_included = || {
            self.reading.file.neighbours().any(|other| {
                let mut names = includes(other).filter_map(|it| spelling(other, it));
                names.any(|(name, _)| Path::new(&name).file_name() == path.file_name())
            })
        };
        !is_unit(path)
            || *path == self.site.symbols.own.source.path
            || includes(file).any(|include| offset < include.span.start)
            || is_included()
    }

    /// The offsets of the includes that lead to a place, outermost first, and the place's own.
    fn order(&self, mut file: FileId, offset: usize) -> Vec<usize> {
        let mut offsets = vec![offset];
        while let Some(&(Some(from), offset)) = self.report.files[file].included_at.first()
            && offsets.len() <= self.report.files.len()
        {
            offsets.insert(0, offset);
            file = from;
        }
        offsets
    }

    /// Whether a header that is not at hand comes between this place and the loop. It may give
    /// any name a new meaning.
    pub(super) fn is_before_unknown_header(&self, file: FileId, offset: usize) -> bool {
        let (first, last) = (self.order(file, offset), self.order(SOURCE, self.loop_start()));
        let unknown = self.reading.unknown_includes.get_or_init(|| self.unknown_includes());
        unknown.iter().any(|place| first < *place && *place < last)
    }

    pub(super) fn follows_unknown_header(&self) -> bool {
        self.is_before_unknown_header(SOURCE, 0)
    }

    fn unknown_includes(&self) -> Vec<Vec<usize>> {
        let (files, symbols) = (&self.report.files, self.site.symbols);
        let met: HashSet<_> = files.iter().flat_map(|file| &file.included_at).collect();
        let is_at_hand = |name: &str| {
            let suffix = name.trim_start_matches(['.', '/']);
            symbols.files().any(|file| file.source.path.ends_with(suffix))
        };
        let is_unknown = |file: &IndexedFile, include: &Directive| match spelling(file, include) {
            Some((name, is_quoted)) => {
                (is_quoted || !is_system_header(&name)) && !is_at_hand(&name)
            }
            None => true,
        };
        let mut unread = symbols.files().filter(|file| !self.reading.has_read(&file.source.path));
        let may_lead_to_unknown = unread.any(|file| includes(file).any(|it| is_unknown(file, it)));
        let mut places = Vec::new();
        for id in (0..files.len()).filter(|&id| self.is_own_file(id)) {
            let Some(file) = self.indexed(id) else { continue };
            for include in includes(file) {
                let is_open = match spelling(file, include) {
                    None => true,
                    Some(_) if met.contains(&(Some(id), include.span.start)) => false,
                    Some((name, _)) => {
                        // Whatever it is called, one that every build asks for and clang lacks is no system's.
                        match is_at_hand(&name) {
                            true => may_lead_to_unknown,
                            false => {
                                is_unknown(file, include)
                                    || file
                                        .text()
                                        .branches_around(include.span.start)
                                        .next()
                                        .is_none()
                            }
                        }
                    }
                };
                places.extend(is_open.then(|| self.order(id, include.span.start)));
            }
        }
        places
    }
}

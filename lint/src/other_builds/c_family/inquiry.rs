//! What clang has read of a translation unit, and the questions about one loop in it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use shiftlint_lowering::report::{
    Definition, DefinitionId, FileId, Report, SOURCE, SourceFunction,
};
use shiftlint_project::{IndexedFile, absolute};
use shiftlint_site::Site;
use shiftlint_syntax::{Branch, Language, is_name_byte, is_standard};

use crate::open_file::OpenFile;
use crate::other_builds::doubt::{Doubt, Doubts};
use crate::repair::Attempt;
use crate::tools::Tools;

/// The file and offset of a name that is being declared.
pub type Place = (PathBuf, usize);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Standing {
    /// Every build has it.
    Settled,
    /// Every build has one of these, which are all at hand.
    OneOf(Vec<Place>),
    Unknown,
}

/// A definition, and the function and the side of an `#if` that it is seen from.
type Viewpoint = (DefinitionId, usize, Option<usize>);

/// What clang has read of one translation unit, with the texts of its files.
pub struct Reading<'a> {
    pub(super) tools: &'a Tools,
    pub(super) file: &'a OpenFile<'a>,
    pub(super) report: &'a Report,
    paths: Vec<PathBuf>,
    pub(super) read: HashSet<PathBuf>,
    pub(super) root: PathBuf,
    texts: Vec<OnceCell<Option<Arc<IndexedFile>>>>,
    pub(super) standings: RefCell<HashMap<Viewpoint, Standing>>,
    pub(super) unknown_includes: OnceCell<Vec<Vec<usize>>>,
    /// For each call of a macro that pastes, the words that it can join.
    pub(super) pastings: OnceCell<Vec<HashSet<String>>>,
}

/// One loop in one translation unit.
pub(super) struct Inquiry<'a> {
    pub(super) reading: &'a Reading<'a>,
    pub(super) report: &'a Report,
    pub(super) site: &'a Site<'a>,
    pub(super) attempt: &'a Attempt,
    pub(super) function: &'a SourceFunction,
}

impl<'a> Reading<'a> {
    pub fn new(tools: &'a Tools, file: &'a OpenFile<'a>, report: &'a Report) -> Self {
        let mut paths: Vec<PathBuf> = report.files.iter().map(|it| absolute(it.path())).collect();
        paths[SOURCE].clone_from(&file.source().path);
        let (read, texts) = (paths.iter().cloned().collect(), vec![OnceCell::new(); paths.len()]);
        let root = tools.projects.root_or_folder(&file.source().path);
        let (standings, unknown_includes, pastings) = Default::default();
        Self {
            tools,
            file,
            report,
            paths,
            read,
            root,
            texts,
            standings,
            unknown_includes,
            pastings,
        }
    }

    pub fn add_doubts(&self, site: &Site, attempt: &Attempt, doubts: &mut Doubts) {
        let Some(function) = self.report.function_at(site.candidate.region.start) else {
            return doubts.names.push(Doubt::OtherFunction);
        };
        let inquiry = Inquiry { reading: self, report: self.report, site, attempt, function };
        let own = inquiry.closure(inquiry.uses_in_loop().map(|used| used.1));
        doubts.names.extend(inquiry.doubts_about_names(&own));
        doubts.names.extend(inquiry.doubt_about_deduction(&own));
        doubts.names.extend(inquiry.doubt_about_unnamed_types());
        doubts.names.extend(inquiry.is_macro_argument().then_some(Doubt::MacroArgument));
        if !site.is_self_contained {
            doubts.context.extend(inquiry.doubt_about_context(&own));
        }
    }

    pub(super) fn path(&self, file: FileId) -> &PathBuf {
        &self.paths[file]
    }

    pub(super) fn has_read(&self, path: &Path) -> bool {
        self.read.contains(path)
    }
}

/// Names that the compiler and the standard library keep to themselves, or that every build has.
pub(super) fn is_portable(name: &str) -> bool {
    name.starts_with("__")
        || is_standard(name)
        || matches!(name, "bool" | "true" | "false" | "NULL")
}

impl<'a> Inquiry<'a> {
    pub(super) fn loop_start(&self) -> usize {
        self.site.candidate.region.start
    }

    /// A macro may also make a string of its argument.
    pub(super) fn is_macro_argument(&self) -> bool {
        let code = &self.site.body.text.code.as_bytes()[..self.site.body.function.body.start];
        let count = |bracket: u8| memchr::memchr_iter(bracket, code).count();
        count(b'(') > count(b')')
    }

    pub(super) fn uses_in_loop(&self) -> impl Iterator<Item = (usize, DefinitionId)> {
        let region = &self.site.candidate.region;
        // No overloaded operator applies to a built-in type.
        let applies = |id: DefinitionId| {
            let rest = self.report.definitions[id].name.strip_prefix("operator");
            !(self.has_trait_test() && rest.is_some_and(|it| !it.bytes().any(is_name_byte)))
        };
        self.function
            .uses
            .iter()
            .copied()
            .filter(move |used| region.contains(&used.0) && applies(used.1))
    }

    /// Whether the rewrite itself keeps every class from its closed form.
    pub(super) fn has_trait_test(&self) -> bool {
        self.site.type_test.as_ref().is_some_and(|it| it.standard_trait.is_some())
    }

    /// These definitions, and all that the project's own among them are made of.
    pub(super) fn closure(
        &self,
        start: impl IntoIterator<Item = DefinitionId>,
    ) -> BTreeSet<DefinitionId> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
        while let Some(id) = pending.pop() {
            let definition = &self.report.definitions[id];
            if found.insert(id) && self.home(definition).is_some() {
                pending.extend(&definition.uses);
            }
        }
        found
    }

    pub(super) fn indexed(&self, file: FileId) -> Option<&'a IndexedFile> {
        if file == SOURCE {
            return Some(&self.site.symbols.own);
        }
        let Reading { tools, texts, .. } = self.reading;
        let read = || {
            tools
                .projects
                .indexes
                .index(&[tools.projects.read(self.reading.path(file))?], Language::C)
                .pop()
        };
        texts[file].get_or_init(read).as_deref()
    }

    /// Those that clang has not read here.
    pub(super) fn siblings(&self) -> impl Iterator<Item = &'a IndexedFile> {
        let all = self.reading.file.siblings().iter().map(|it| &**it);
        all.filter(|it| !self.reading.has_read(&it.source.path))
    }

    /// A project may call some of its own headers system headers.
    pub(super) fn is_own_file(&self, file: FileId) -> bool {
        !self.report.files[file].is_system
            || self.reading.path(file).starts_with(&self.reading.root)
    }

    /// The project's file that holds it.
    pub(super) fn home(&self, definition: &Definition) -> Option<FileId> {
        definition.file.filter(|&file| self.is_own_file(file))
    }

    /// The sides of `#if`s that hold this place, but not the loop.
    pub(super) fn conditions(
        &self,
        file: &'a IndexedFile,
        offset: usize,
    ) -> impl Iterator<Item = &'a Branch> {
        let loop_start = std::ptr::eq(file, &self.site.symbols.own).then(|| self.loop_start());
        let branches = file.text().branches_around(offset);
        branches.filter(move |branch| loop_start.is_none_or(|start| !branch.span.contains(&start)))
    }

    /// Whether some build may have this place although the one at hand does not, or the reverse.
    pub(super) fn may_differ(&self, file: &'a IndexedFile, offset: usize) -> bool {
        !self.reading.has_read(&file.source.path) || self.conditions(file, offset).next().is_some()
    }

    pub(super) fn is_unconditional(&self, file: FileId, offset: usize) -> bool {
        self.indexed(file).is_some_and(|it| self.conditions(it, offset).next().is_none())
    }
}

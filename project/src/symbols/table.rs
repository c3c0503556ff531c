//! Looks names up in a file and in those that it reaches, and remembers what it finds.

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use shiftlint_syntax::{Language, Scope, Source, Text, find_word, is_name_byte, tokenize};

use super::c_family::free_names;
use super::symbol::{Symbol, SymbolKind};
use super::{c_family, rust};

/// A file with what has been looked up in it.
pub struct IndexedFile {
    pub source: Source,
    language: Language,
    text: OnceLock<Text>,
    macros: OnceLock<FxHashSet<NameHash>>,
    found: Mutex<FxHashMap<NameHash, Box<[Symbol]>>>,
}

impl IndexedFile {
    pub fn new(source: Source, language: Language) -> Self {
        let (text, macros, found) = Default::default();
        Self { source, language, text, macros, found }
    }

    pub fn text(&self) -> &Text {
        self.text.get_or_init(|| Text::new(&self.source.text, self.language))
    }

    /// Whether it may define the macro, found without masking the file.
    fn may_define_macro(&self, name: NameHash) -> bool {
        let bytes = &self.source.text[..];
        let name_after = |keyword: usize| {
            let rest = bytes[keyword + "define".len()..].trim_ascii_start();
            NameHash::of(&rest[..rest.iter().take_while(|&&byte| is_name_byte(byte)).count()])
        };
        self.macros
            .get_or_init(|| find_word(bytes, "define").map(name_after).collect())
            .contains(&name)
    }

    pub fn defines_macro(&self, name: &str) -> bool {
        let is_macro = |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Macro { .. });
        self.may_define_macro(NameHash::of(name)) && self.symbols_named(name).iter().any(is_macro)
    }

    fn symbols_named(&self, name: &str) -> Vec<Symbol> {
        self.lookup(name, NameHash::of(name))
    }

    fn lookup(&self, name: &str, hash: NameHash) -> Vec<Symbol> {
        if let Some(known) = self.found.lock().unwrap().get(&hash) {
            return known.to_vec();
        }
        let (bytes, text) = (&self.source.text, &|| self.text());
        let mut found = match self.language {
            Language::Rust => rust::symbols(bytes, text, name),
            Language::C | Language::Cpp => {
                c_family::symbols(bytes, text, name, self.may_define_macro(hash))
            }
        };
        found.iter_mut().for_each(|symbol| symbol.file = self.source.path.clone());
        let mut known = self.found.lock().unwrap();
        // An editor asks for a new name at every keystroke.
        if known.len() >= 1024 {
            known.clear();
        }
        known.insert(hash, found.clone().into());
        found
    }
}

/// A name is hashed once, and then sought in thousands of headers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct NameHash(u64);

impl NameHash {
    fn of(name: impl AsRef<[u8]>) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(name.as_ref()))
    }
}

/// The indexed headers of all files, each kept until it changes.
#[derive(Default)]
pub struct IndexCache(Mutex<FxHashMap<OsString, Arc<IndexedFile>>>);

impl IndexCache {
    pub fn index(&self, sources: &[Source], language: Language) -> Vec<Arc<IndexedFile>> {
        let mut indexes = self.0.lock().unwrap();
        let index = |source: &Source| match indexes.get(source.path.as_os_str()) {
            Some(known) if Arc::ptr_eq(&known.source.text, &source.text) => known.clone(),
            _ => {
                let indexed = Arc::new(IndexedFile::new(source.clone(), language));
                indexes.insert(source.path.clone().into(), indexed.clone());
                indexed
            }
        };
        sources.iter().map(index).collect()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap().clear();
    }
}

type Loader<'a> = Box<dyn Fn() -> Vec<Arc<IndexedFile>> + Send + Sync + 'a>;

/// One file, and the others that its names may come from.
pub struct SymbolTable<'a> {
    pub own: IndexedFile,
    load: Loader<'a>,
    others: OnceLock<Vec<Arc<IndexedFile>>>,
    /// From `-D`.
    defined: Vec<(String, String)>,
}

impl<'a> SymbolTable<'a> {
    pub fn new(own: IndexedFile, flags: &[String], load: Loader<'a>) -> Self {
        let define = |flag: &String| {
            let definition = flag.strip_prefix("-D")?;
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            value.is_ascii().then(|| (name.to_owned(), format!(" {value}")))
        };
        Self {
            own,
            load,
            others: OnceLock::new(),
            defined: flags.iter().filter_map(define).collect(),
        }
    }

    fn others(&self) -> impl Iterator<Item = &IndexedFile> {
        let is_other = |file: &Arc<IndexedFile>| {
            file.source.path.as_os_str() != self.own.source.path.as_os_str()
        };
        self.others
            .get_or_init(|| (self.load)().into_iter().filter(is_other).collect())
            .iter()
            .map(Arc::as_ref)
    }

    pub fn files(&self) -> impl Iterator<Item = &IndexedFile> {
        std::iter::once(&self.own).chain(self.others())
    }

    /// The file's own definitions that can be seen from `offset`: the innermost, if any is local.
    pub fn own_symbols(&self, name: &str, offset: usize) -> Vec<Symbol> {
        let own = self.own.symbols_named(name);
        let visible = own
            .iter()
            .filter(|symbol| symbol.block.as_ref().is_none_or(|block| block.contains(&offset)));
        let depth = |symbol: &&Symbol| symbol.block.as_ref().map(|block| block.start);
        let innermost = visible.clone().map(|symbol| depth(&symbol)).max().flatten();
        visible.filter(|symbol| depth(symbol) == innermost).cloned().collect()
    }

    pub fn foreign_symbols(&self, name: &str) -> Vec<Symbol> {
        let hash = NameHash::of(name);
        let all = self.others().flat_map(|other| other.lookup(name, hash));
        all.filter(|symbol| symbol.block.is_none()).collect()
    }

    /// Whether any file at hand defines the name where it can be seen from `offset`.
    pub fn defines(&self, name: &str, offset: usize) -> bool {
        !(self.own_symbols(name, offset).is_empty() && self.foreign_symbols(name).is_empty())
    }

    /// Every definition that some build may use at `offset`. Only one in a block hides others.
    pub fn lookup(&self, name: &str, offset: usize) -> Vec<Symbol> {
        let mut found = self.own_symbols(name, offset);
        // Without a preprocessor, no other file can add to the scopes of this one.
        let is_closed = !self.own.language.has_preprocessor();
        let is_settled = |symbol: &Symbol| {
            symbol.block.is_some() || (is_closed && symbol.owner.names().is_empty())
        };
        if !found.iter().any(is_settled) {
            found.extend(self.foreign_symbols(name));
        }
        let from_flags =
            self.defined.iter().filter(|defined| defined.0 == name).map(|(_, text)| Symbol {
                kind: SymbolKind::Macro { text: text.clone(), is_default: true },
                owner: Scope::Namespace,
                block: None,
                item: String::new(),
                file: PathBuf::new(),
                offset: 0,
            });
        from_flags.chain(found).collect()
    }

    /// The bodies of the macros of this name.
    pub fn macro_texts(&self, name: &str) -> Vec<String> {
        let hash = NameHash::of(name);
        let defining = self.files().filter(|file| file.may_define_macro(hash));
        let found = defining.flat_map(|file| file.lookup(name, hash));
        let text = |symbol: Symbol| match symbol.kind {
            SymbolKind::Macro { text, .. } => Some(text),
            _ => None,
        };
        let from_flags = self.defined.iter().filter(|defined| defined.0 == name);
        found.filter_map(text).chain(from_flags.map(|defined| defined.1.clone())).collect()
    }

    pub fn is_macro(&self, name: &str) -> bool {
        self.own.language.has_preprocessor() && !self.macro_texts(name).is_empty()
    }

    /// The names that the macros among `names` use without being given them, at any depth.
    pub fn names_behind_macros(&self, names: impl Iterator<Item = String>) -> HashSet<String> {
        let mut seen: HashSet<String> = names.collect();
        let (mut pending, mut behind) = (seen.iter().cloned().collect::<Vec<_>>(), HashSet::new());
        while let Some(name) = pending.pop() {
            for text in self.macro_texts(&name) {
                let tokens = tokenize(&text, 0, Language::C);
                for index in free_names(&text, &tokens) {
                    let name = tokens[index].text.to_owned();
                    pending.extend(seen.insert(name.clone()).then(|| name.clone()));
                    behind.insert(name);
                }
            }
        }
        behind
    }
}

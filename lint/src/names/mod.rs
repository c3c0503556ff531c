//! What the names in a loop mean, read from the file and from the headers or modules at hand.

pub mod environment;
pub mod inference;

mod built_in;
mod c_family;
mod generics;
mod resolve;
mod rust;

use std::collections::HashSet;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use shiftlint_fixes::Span;

use crate::Source;
use crate::syntax::declaration::Declared;
use crate::syntax::function::Scope;
use crate::text::{Text, find_word, is_name_byte, tokenize};

pub use built_in::is_standard;
pub use rust::PRIMITIVES;

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// A typedef or an alias, with the type that it names.
    Type(String),
    Constant {
        type_name: String,
        value: String,
    },
    Enumerator {
        underlying: String,
        value: String,
    },
    /// What follows the name, parameters included. `is_default` under `#ifndef` of itself.
    Macro {
        text: String,
        is_default: bool,
    },
    Variable(Declared),
    /// A class, an enum, a function, or the like.
    Other,
}

#[derive(Clone, Debug)]
pub struct Meaning {
    pub definition: Definition,
    /// What it is a member of.
    pub owner: Scope,
    /// The block outside of which it cannot be seen.
    pub block: Option<Span>,
    /// A Rust item as it can stand in a copy of a function.
    pub item: String,
    /// Empty for what a flag defines.
    pub file: PathBuf,
    /// That of its name, or in Rust that of its keyword.
    pub offset: usize,
}

/// A file with what has been looked up in it.
pub struct Indexed {
    pub source: Source,
    is_rust: bool,
    text: OnceLock<Text>,
    macros: OnceLock<FxHashSet<NameHash>>,
    meanings: Mutex<FxHashMap<NameHash, Box<[Meaning]>>>,
}

impl Indexed {
    pub fn new(source: Source, is_rust: bool) -> Self {
        let (text, macros, meanings) = Default::default();
        Self { source, is_rust, text, macros, meanings }
    }

    pub fn text(&self) -> &Text {
        self.text.get_or_init(|| Text::new(&self.source.text, self.is_rust))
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
        let is_macro = |meaning: &Meaning| matches!(meaning.definition, Definition::Macro { .. });
        self.may_define_macro(NameHash::of(name)) && self.meanings_of(name).iter().any(is_macro)
    }

    fn meanings_of(&self, name: &str) -> Vec<Meaning> {
        self.meanings(name, NameHash::of(name))
    }

    fn meanings(&self, name: &str, hash: NameHash) -> Vec<Meaning> {
        if let Some(known) = self.meanings.lock().unwrap().get(&hash) {
            return known.to_vec();
        }
        let mut found = if self.is_rust {
            rust::meanings(self, name)
        } else {
            c_family::meanings(self, name, hash)
        };
        found.iter_mut().for_each(|meaning| meaning.file = self.source.path.clone());
        let mut known = self.meanings.lock().unwrap();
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
pub struct Shelf(Mutex<FxHashMap<OsString, Arc<Indexed>>>);

impl Shelf {
    pub fn index(&self, sources: &[Source], is_rust: bool) -> Vec<Arc<Indexed>> {
        let mut shelf = self.0.lock().unwrap();
        let index = |source: &Source| match shelf.get(source.path.as_os_str()) {
            Some(known) if Arc::ptr_eq(&known.source.text, &source.text) => known.clone(),
            _ => {
                let indexed = Arc::new(Indexed::new(source.clone(), is_rust));
                shelf.insert(source.path.clone().into(), indexed.clone());
                indexed
            }
        };
        sources.iter().map(index).collect()
    }

    pub fn clear(&self) {
        self.0.lock().unwrap().clear();
    }
}

type Loader<'a> = Box<dyn Fn() -> Vec<Arc<Indexed>> + Send + Sync + 'a>;

/// One file, and the others that its names may come from.
pub struct Library<'a> {
    pub own: Indexed,
    load: Loader<'a>,
    others: OnceLock<Vec<Arc<Indexed>>>,
    /// From `-D`.
    defined: Vec<(String, String)>,
}

impl<'a> Library<'a> {
    pub fn new(own: Indexed, flags: &[String], load: Loader<'a>) -> Self {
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

    fn others(&self) -> impl Iterator<Item = &Indexed> {
        let is_other =
            |file: &Arc<Indexed>| file.source.path.as_os_str() != self.own.source.path.as_os_str();
        self.others
            .get_or_init(|| (self.load)().into_iter().filter(is_other).collect())
            .iter()
            .map(Arc::as_ref)
    }

    pub fn files(&self) -> impl Iterator<Item = &Indexed> {
        std::iter::once(&self.own).chain(self.others())
    }

    /// The file's own definitions that can be seen from `offset`: the innermost, if any is local.
    pub fn own_meanings(&self, name: &str, offset: usize) -> Vec<Meaning> {
        let own = self.own.meanings_of(name);
        let visible = own
            .iter()
            .filter(|meaning| meaning.block.as_ref().is_none_or(|block| block.contains(&offset)));
        let depth = |meaning: &&Meaning| meaning.block.as_ref().map(|block| block.start);
        let innermost = visible.clone().map(|meaning| depth(&meaning)).max().flatten();
        visible.filter(|meaning| depth(meaning) == innermost).cloned().collect()
    }

    pub fn foreign_meanings(&self, name: &str) -> Vec<Meaning> {
        let hash = NameHash::of(name);
        let all = self.others().flat_map(|other| other.meanings(name, hash));
        all.filter(|meaning| meaning.block.is_none()).collect()
    }

    /// Whether any file at hand defines the name where it can be seen from `offset`.
    pub fn defines(&self, name: &str, offset: usize) -> bool {
        !(self.own_meanings(name, offset).is_empty() && self.foreign_meanings(name).is_empty())
    }

    /// Every definition that some build may use at `offset`. Only one in a block hides others.
    pub fn meanings(&self, name: &str, offset: usize) -> Vec<Meaning> {
        let mut found = self.own_meanings(name, offset);
        let is_settled = |meaning: &Meaning| {
            meaning.block.is_some() || (self.own.is_rust && meaning.owner.names().is_empty())
        };
        if !found.iter().any(is_settled) {
            found.extend(self.foreign_meanings(name));
        }
        let from_flags =
            self.defined.iter().filter(|defined| defined.0 == name).map(|(_, text)| Meaning {
                definition: Definition::Macro { text: text.clone(), is_default: true },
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
        let meanings = defining.flat_map(|file| file.meanings(name, hash));
        let text = |meaning: Meaning| match meaning.definition {
            Definition::Macro { text, .. } => Some(text),
            _ => None,
        };
        let from_flags = self.defined.iter().filter(|defined| defined.0 == name);
        meanings.filter_map(text).chain(from_flags.map(|defined| defined.1.clone())).collect()
    }

    pub fn is_macro(&self, name: &str) -> bool {
        !self.own.is_rust && !self.macro_texts(name).is_empty()
    }

    /// The names that the macros among `names` use without being given them, at any depth.
    pub fn names_behind_macros(&self, names: impl Iterator<Item = String>) -> HashSet<String> {
        let mut seen: HashSet<String> = names.collect();
        let (mut pending, mut behind) = (seen.iter().cloned().collect::<Vec<_>>(), HashSet::new());
        while let Some(name) = pending.pop() {
            for text in self.macro_texts(&name) {
                let tokens = tokenize(&text, 0, false);
                for index in c_family::free_names(&text, &tokens) {
                    let name = tokens[index].text.to_owned();
                    pending.extend(seen.insert(name.clone()).then(|| name.clone()));
                    behind.insert(name);
                }
            }
        }
        behind
    }
}

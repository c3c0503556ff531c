//! Whether a macro that another build expands may declare a name that no text shows.

use std::collections::{HashMap, HashSet};

use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Directive, Scope, Tokens, scope_of};

use super::Inquiry;

/// The words that one call of a macro can join with `##`.
pub(super) struct Pasting(HashSet<String>);

impl Pasting {
    pub fn can_make(&self, name: &str) -> bool {
        (1..name.len()).filter_map(|at| name.split_at_checked(at)).any(|(head, tail)| {
            self.0.contains(head) && (self.0.contains(tail) || self.can_make(tail))
        })
    }
}

/// What a macro and those behind it are made of, in all their definitions.
#[derive(Default)]
struct Expansion<'a> {
    words: HashSet<&'a str>,
    may_vary: bool,
}

type Macros<'a> = HashMap<&'a str, Vec<(&'a IndexedFile, &'a Directive)>>;

impl<'a> Inquiry<'a> {
    /// The calls outside functions that paste, and that differ from build to build.
    pub(super) fn pastings(&self) -> Vec<Pasting> {
        let files = || self.site.symbols.files();
        let mut macros = Macros::new();
        for file in files() {
            for define in file.text().directives.iter().filter(|it| it.name() == "define") {
                macros.entry(define.tokens().text(1)).or_default().push((file, define));
            }
        }
        let (mut expansions, mut found) = (HashMap::new(), Vec::new());
        for file in files() {
            let text = file.text();
            let tokens = text.tokens(&(0..text.code.len()));
            for (index, call) in tokens.iter().enumerate() {
                if !macros.contains_key(call.text) {
                    continue;
                }
                let expansion =
                    expansions.entry(call.text).or_insert_with(|| self.expand(call.text, &macros));
                let is_outside_code =
                    || text.braces_around(call.start).all(|it| scope_of(text, it) != Scope::Code);
                if expansion.words.contains("##")
                    && (expansion.may_vary || self.is_rival(file, call.start))
                    && is_outside_code()
                {
                    let has_arguments = tokens.text(index + 1) == "(";
                    let last = if has_arguments { tokens.closing(index + 1) } else { index };
                    let arguments = tokens[index..=last].iter().map(|token| token.text);
                    let behind = arguments.flat_map(|it| self.expand(it, &macros).words);
                    found.push(Pasting(behind.map(String::from).collect()));
                }
            }
        }
        found
    }

    fn expand(&self, word: &'a str, macros: &Macros<'a>) -> Expansion<'a> {
        let (mut expansion, mut pending) = (Expansion::default(), vec![word]);
        while let Some(word) = pending.pop() {
            if expansion.words.insert(word) {
                for &(file, define) in macros.get(word).into_iter().flatten() {
                    expansion.may_vary |= self.is_rival(file, define.span.start);
                    pending.extend(define.tokens().iter().skip(2).map(|token| token.text));
                }
            }
        }
        expansion
    }
}

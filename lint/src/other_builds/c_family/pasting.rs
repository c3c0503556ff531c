//! Whether a macro that another build expands may declare a name that no text shows.

use std::collections::{HashMap, HashSet};

use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Directive, Scope, Tokens, scope_of};

use super::inquiry::Inquiry;

fn can_join(words: &HashSet<String>, name: &str) -> bool {
    let mut splits = (1..name.len()).filter_map(|at| name.split_at_checked(at));
    splits
        .any(|(head, tail)| words.contains(head) && (words.contains(tail) || can_join(words, tail)))
}

/// What a macro and those behind it are made of, in all their definitions.
#[derive(Default)]
struct Expansion<'a> {
    words: HashSet<&'a str>,
    may_vary: bool,
}

type Macros<'a> = HashMap<&'a str, Vec<(&'a IndexedFile, &'a Directive)>>;

impl<'a> Inquiry<'a> {
    pub(super) fn may_be_pasted(&self, name: &str) -> bool {
        let pastings = self.reading.pastings.get_or_init(|| self.pastings());
        pastings.iter().any(|words| can_join(words, name))
    }

    /// The words of each call that pastes, differs from build to build, and is in no other file's function.
    fn pastings(&self) -> Vec<HashSet<String>> {
        let files = || self.site.symbols.files().chain(self.siblings());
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
                    && (expansion.may_vary || self.may_differ(file, call.start))
                    && (std::ptr::eq(file, &self.site.symbols.own) || is_outside_code())
                {
                    let has_arguments = tokens.text(index + 1) == "(";
                    let last = if has_arguments { tokens.closing(index + 1) } else { index };
                    let arguments = tokens[index..=last].iter().map(|token| token.text);
                    let behind = arguments.flat_map(|it| self.expand(it, &macros).words);
                    found.push(behind.map(String::from).collect());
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
                    expansion.may_vary |= self.may_differ(file, define.span.start);
                    pending.extend(define.tokens().iter().skip(2).map(|token| token.text));
                }
            }
        }
        expansion
    }
}

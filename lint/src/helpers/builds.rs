//! Whether the builds that are not compiled have a helper too, and the same one.

use itertools::Itertools;
use shiftlint_project::IndexedFile;
use shiftlint_syntax::{Branch, Scope, Token, Tokens, find_word, scope_of};

use super::definitions::Definition;
use super::words;
use crate::open_file::OpenFile;

/// These tell compilers apart, and say nothing of the machine.
const COMPILER_NAMES: [&str; 7] =
    ["_MSC_VER", "__GNUC", "__clang", "__has_builtin", "__builtin_", "__INTEL_", "__cplusplus"];

pub(super) fn conditions<'a>(definition: &Definition<'a>) -> impl Iterator<Item = &'a Branch> {
    definition.file.text().branches_around(definition.span.start + 1)
}

/// A macro has no parameter's type, so its words say how wide it is.
pub(super) fn follows_data_model(definition: &Definition) -> bool {
    let words = definition.body.joined().replace("long long", "");
    let has = |word: &&str| find_word(words.as_bytes(), word).next().is_some();
    definition.signature.is_none()
        && ["long", "size_t", "uintptr_t", "__builtin_clzl"].iter().any(has)
}

/// Whether some build may put it in a namespace, or make it private.
fn may_be_out_of_sight(file: &OpenFile, definition: &Definition) -> bool {
    let (text, start) = (definition.file.text(), definition.span.start);
    let is_in_code = |at: usize| text.braces_around(at).any(|it| scope_of(text, it) == Scope::Code);
    let varies = |token: &Token| match token.text {
        "namespace" | "public" | "private" | "protected" => {
            text.branches_around(token.start).any(|it| !it.span.contains(&start))
        }
        word if word.contains(char::is_lowercase) => false,
        word => {
            let texts = file.symbols.macro_texts(word);
            texts.len() > 1
                && texts.iter().any(|it| it.contains("namespace"))
                && !is_in_code(token.start)
        }
    };
    definition.signature.is_some()
        && text.tokens(&(0..start)).iter().filter(|it| it.is_name()).any(varies)
}

/// `own` are all the definitions of one name. They may differ only from compiler to compiler, or
/// within a function from machine to machine: the project answers for those sides.
pub(super) fn is_same_in_every_build(
    file: &OpenFile,
    own: &[&Definition],
    helpers: &[&str],
) -> bool {
    let (home, name) = (own[0].file, own[0].name);
    let text = home.text();
    let tests_only = |group: usize, is_allowed: &dyn Fn(&str) -> bool| {
        let sides = text.branches[group..].iter().filter(|side| side.group == group);
        let words =
            sides.flat_map(|side| text.directives[side.directive].tokens().into_iter().skip(1));
        words.filter(Token::is_name).all(|it| it.text == "defined" || is_allowed(it.text))
    };
    let names_compiler = |word: &str| COMPILER_NAMES.iter().any(|it| word.starts_with(it));
    let starts = own.iter().map(|it| it.span.start + 1).collect_vec();
    let is_settled = |definition: &&Definition| {
        let is_builtin = |it: &&Token| it.text.starts_with("__builtin_clz");
        let builtins = definition.body.iter().filter(is_builtin).map(|it| it.start).collect_vec();
        // Within another compiler's side, any test may stand.
        let is_outer = |side: &&Branch| {
            let mut around = text
                .branches_around(side.span.start)
                .filter(|it| it.span.start > definition.span.start && it.group != side.group);
            around.all(|it| builtins.is_empty() || builtins.iter().any(|at| it.span.contains(at)))
        };
        let mut inner = text.branches_in(&definition.span).iter().filter(is_outer);
        let outer = conditions(definition).collect_vec();
        let tested =
            if builtins.is_empty() { &outer[outer.len().saturating_sub(1)..] } else { &outer };
        // The sides for other compilers have words of their own.
        let marks = definition
            .body
            .iter()
            .filter(|it| is_builtin(it) || helpers.contains(&it.text))
            .collect_vec();
        let is_read = |token: &&Token| {
            let mut sides = text
                .branches_around(token.start)
                .filter(|it| it.span.start > definition.span.start);
            sides.all(|side| {
                marks.is_empty() || marks.iter().any(|it| side.span.contains(&it.start))
            })
        };
        let read = definition
            .header
            .iter()
            .chain(definition.body.iter().filter(is_read))
            .copied()
            .collect_vec();
        let is_for_others = marks.is_empty() && own.len() > 1 && !outer.is_empty();
        let is_bare = builtins.iter().any(|&at| text.branches_around(at).next().is_none());
        (is_for_others || words::are_settled(file, definition, &read, helpers))
            && !(is_bare && file.portability().lacks_builtins)
            && !may_be_out_of_sight(file, definition)
            && inner.all(|side| tests_only(side.group, &|word| word.starts_with('_')))
            && tested.iter().all(|side| tests_only(side.group, &names_compiler))
            && outer.last().is_none_or(|side| text.is_on_every_side(side.group, &starts))
    };
    let has_rival = |other: &IndexedFile| {
        let is_other =
            |at: usize| !(std::ptr::eq(other, home) && own.iter().any(|it| it.span.contains(&at)));
        find_word(&other.source.text, name).filter(|&at| is_other(at)).any(|at| {
            let own_text = other.text();
            if let Some(directive) = own_text.directive_at(at) {
                return matches!(directive.name(), "define" | "undef")
                    && directive.tokens().text(1) == name;
            }
            let is_prototype =
                std::ptr::eq(other, home) && own_text.branches_around(at).next().is_none();
            let is_in_code =
                own_text.braces_around(at).any(|it| scope_of(own_text, it) == Scope::Code);
            own_text.code[at..].starts_with(name) && !is_in_code && !is_prototype
        })
    };
    own.iter().all(|it| std::ptr::eq(it.file, home) && is_settled(it))
        && file.symbols.lookup(name, 0).iter().all(|it| it.file == home.source.path)
        && !file.neighbours().any(has_rival)
}

//! Whether a macro may expand to something else in another build.

use itertools::Itertools;
use shiftlint_syntax::{Directive, Tokens, find_word, is_standard};

use super::inquiry::{Inquiry, Place};

/// A macro made of these leaves the type and the value of what it stands beside as they are.
const DECORATIONS: &str = "const constexpr consteval constinit static inline extern register explicit \
    noexcept throw nothrow override final __inline __forceinline __attribute__ __declspec __extension__ \
    gnu clang msvc unused maybe_unused used deprecated nodiscard warn_unused_result visibility dllexport \
    dllimport selectany weak aligned align alignas _Alignas section always_inline noinline forceinline \
    pure hot cold __host__ __device__ __restrict restrict";

impl<'a> Inquiry<'a> {
    /// The macro, and all names that it uses at any depth.
    fn with_names_behind(&self, name: &str) -> impl Iterator<Item = String> + use<> {
        let own = std::iter::once(name.to_owned());
        self.site.symbols.names_behind_macros(own.clone()).into_iter().chain(own)
    }

    pub(super) fn may_expand_differently(&self, name: &str) -> bool {
        let is_settled = |name: &str| {
            !self.is_macro_of_an_includer(name)
                && (!self.site.symbols.is_macro(name)
                    || self.macro_rivals(name).is_some_and(|rivals| rivals.is_empty()))
        };
        !self.with_names_behind(name).all(|it| is_settled(&it))
    }

    /// Whether it is a macro that some build gives more than decorations, and another does not.
    pub(super) fn may_change_a_declaration(&self, name: &str) -> bool {
        let symbols = self.site.symbols;
        let is_decoration = |word: &str| {
            DECORATIONS.split_whitespace().any(|it| it.trim_matches('_') == word.trim_matches('_'))
        };
        let is_harmless = |name: String| match &symbols.macro_texts(&name)[..] {
            [] => is_decoration(&name),
            texts => !texts
                .iter()
                .any(|it| it.replace("::", "").contains([':', '*', '&', '|', '!', '=', '{', ';'])),
        };
        symbols.is_macro(name)
            && !is_standard(name)
            && !self.with_names_behind(name).all(is_harmless)
            && self.may_expand_differently(name)
    }

    pub(super) fn is_macro_of_an_includer(&self, name: &str) -> bool {
        self.siblings().any(|file| file.defines_macro(name))
    }

    /// The `#define`s of a name that some build has and another lacks. `None` if some build takes
    /// the macro away.
    pub(super) fn macro_rivals(&self, name: &str) -> Option<Vec<Place>> {
        let mut places = Vec::new();
        for file in
            self.site.symbols.files().filter(|it| find_word(&it.source.text, name).next().is_some())
        {
            if !file.defines_macro(name)
                && memchr::memmem::find(&file.source.text, b"undef").is_none()
            {
                continue;
            }
            // Code that uses what looks like an include guard shows it to be an option's default.
            if file.text().include_guard() == Some(name) {
                return None;
            }
            let directives =
                file.text().directives.iter().filter(|it| matches!(it.name(), "define" | "undef"));
            let own = directives
                .filter(|it| it.code.contains(name) && it.tokens().text(1) == name)
                .collect_vec();
            for (index, directive) in
                own.iter().enumerate().filter(|it| self.may_differ(file, it.1.span.start))
            {
                let branch = |it: &Directive| {
                    file.text().branches_around(it.span.start).next().map(|it| it.directive)
                };
                match (directive.name(), own.get(index + 1)) {
                    ("define", _) => {
                        places.push((file.source.path.clone(), directive.tokens()[1].start))
                    }
                    (_, Some(next))
                        if next.name() == "define" && branch(next) == branch(directive) => {}
                    _ => return None,
                }
            }
        }
        Some(places)
    }
}

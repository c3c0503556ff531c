//! Whether the constraints of a template hold in every build.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_syntax::{Scope, Span, Tokens, find_word, scope_of};

use super::inquiry::Inquiry;

/// Whether `text` starts with `<`, and has a comma outside parentheses before its statement goes on.
fn has_several_arguments(text: &[u8]) -> bool {
    let mut depth = 0;
    let is_comma = |byte: &u8| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0 && *byte == b','
    };
    text.trim_ascii_start().starts_with(b"<")
        && text.iter().take_while(|it| !b";{".contains(it)).any(is_comma)
}

impl Inquiry<'_> {
    /// Whether an `#if`, a macro or a specialised trait may let a class into the template.
    pub(super) fn may_lack_constraints(&self) -> bool {
        static SPECIALISED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)(struct|bool)\s+(::)?(std::)?is_(unsigned|integral)(_v)?\s*<")
                .expect("a valid pattern")
        });
        let (body, symbols) = (self.site.body, self.site.symbols);
        let is_in_macro = |index: usize| {
            body.brackets_around(index).any(|open| symbols.is_macro(body.tokens.before(open)))
        };
        let mut assertions = body.tokens.iter().positions(|token| token.text == "static_assert");
        // A second argument takes the place of `class = enable_if_t<...>`.
        let places = self.constraint_places();
        let has_default = places.iter().any(|place| body.text.tokens(place).has("="));
        let names = body.own_classes().into_iter().chain([body.name().to_owned()]).collect_vec();
        let overrides_default = |text: &[u8]| {
            let ends =
                names.iter().flat_map(|name| find_word(text, name).map(|at| at + name.len()));
            has_default && ends.into_iter().any(|end| has_several_arguments(&text[end..]))
        };
        let may_vary = |place: &Span| {
            let tokens = body.text.tokens(place);
            !body.text.directives_in(&(tokens.span().start..place.end)).is_empty()
                || tokens.iter().any(|token| self.may_change_a_declaration(token.text))
        };
        let mut files = self.reading.file.neighbours();
        places.iter().any(may_vary)
            || symbols.is_macro("static_assert")
            || assertions.any(is_in_macro)
            || files.any(|file| {
                SPECIALISED.is_match(&file.source.text) || overrides_default(&file.source.text)
            })
    }

    /// Whether something at hand names the template, or its class, with an argument of zero. A
    /// rewrite may divide by its shift amount.
    pub(super) fn may_be_given_zero(&self) -> bool {
        let body = self.site.body;
        let names = body.own_classes().into_iter().chain([body.name().to_owned()]);
        let pattern = format!(
            r"(?-u)\b({})\s*<([^;()]*,)?\s*0[uU]?\s*[,>]",
            names.map(|it| regex::escape(&it)).join("|")
        );
        Regex::new(&pattern).map_or(true, |zero| {
            self.reading.file.neighbours().any(|it| zero.is_match(&it.source.text))
        })
    }

    /// Where a constraint can stand: before each brace around the loop, and in their assertions.
    fn constraint_places(&self) -> Vec<Span> {
        let text = self.site.body.text;
        let braces = text.braces_around(self.loop_start());
        let scopes = braces.filter(|it| scope_of(text, it) != Scope::Namespace).collect_vec();
        let assertions = scopes.last().into_iter().flat_map(|outermost| {
            let code = &text.code[outermost.span.clone()];
            find_word(code.as_bytes(), "static_assert").map(|at| {
                let start = outermost.span.start + at;
                text.lead_up_to(start).start..start + code[at..].find(';').unwrap_or(0)
            })
        });
        scopes.iter().map(|brace| text.lead_up_to(brace.span.start)).chain(assertions).collect()
    }
}

//! What a rewrite may call in this file, in every build of the project.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_fixes::{Dialect, ZeroCounter};
use shiftlint_project::Build;
use shiftlint_site::Site;
use shiftlint_syntax::{
    Edit, Language, NodeKind, Scope, Text, Token, find_word, names_integer, scope_of,
};

use super::bit_header::{has_standard_names, may_add_bit_header};
use super::include;
use crate::open_file::OpenFile;
use crate::repair::attempt::{Caveat, NoRewrite};
use crate::repair::language::Style;
use crate::settings::ClzHelper;

/// In order of preference.
pub(super) fn all(site: &Site, file: &OpenFile, build: &Build) -> Result<Vec<Style>, NoRewrite> {
    let (body, portability) = (site.body, file.portability());
    let words = body.header.iter().map(|token| token.text.to_owned());
    let behind = site.symbols.names_behind_macros(words.clone());
    let is_constexpr = words.chain(behind).any(|word| word.to_lowercase().contains("constexpr"))
        || (portability.standard >= 2011
            && body
                .ancestors(site.candidate.first)
                .any(|id| body.nodes[id].kind == NodeKind::Lambda));
    let style = |counter: ZeroCounter, include: Option<Edit>| Style {
        is_guarded: counter == ZeroCounter::Builtin && portability.lacks_builtins,
        include,
        mixes_declarations: body.language == Language::Cpp
            || (portability.standard >= 1999 && !keeps_declarations_first(site)),
        ..Style::plain(match body.language {
            Language::C => Dialect::C { counter, avoids_casts: false },
            _ => Dialect::Cpp { counter, is_constexpr },
        })
    };
    let mut styles = Vec::new();
    if let Some(helper) = &file.settings.clz_helper
        && helper.name.rsplit("::").next() != Some(body.name())
        && let Some(include) = include::ensure(site, &helper.include)
    {
        let header = Some((helper.include.clone(), file.flags_for(&helper.include, build)));
        let assumption =
            (!is_helper_fixed(file, helper)).then(|| Caveat::HelperWidth(helper.name.clone()));
        let with_width = |width| Style {
            header: header.clone(),
            assumption: assumption.clone(),
            ..style(ZeroCounter::Function { name: helper.name.clone(), width }, include.clone())
        };
        styles.extend([None, Some(32)].map(with_width));
    }
    let (counter, header) = match body.language {
        Language::C => (
            ZeroCounter::Function { name: "stdc_leading_zeros_ull".to_owned(), width: None },
            "<stdbit.h>",
        ),
        _ => (ZeroCounter::Standard, "<bit>"),
    };
    // nvcc compiles `std::countl_zero` in device code to a wrong constant, and says nothing.
    if portability.has_bit_header
        && !file.may_run_on_device(body)
        && *file.has_standard_names.get_or_init(|| has_standard_names(file))
    {
        let is_harmless = |include: &Option<Edit>| include.is_none() || may_add_bit_header(file);
        let include = include::ensure(site, header).filter(is_harmless);
        styles.extend(include.map(|include| style(counter, include)));
    }
    let is_poisoned = *file.poisons_builtin.get_or_init(|| {
        static POISON: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)\bpoison\b(.|\\\r?\n)*\b__builtin_clzll\b").expect("a valid pattern")
        });
        file.neighbours().any(|other| POISON.is_match(&other.source.text))
    });
    let is_captured = !portability.lacks_builtins && file.may_have_macro("__builtin_clzll");
    if !is_poisoned && !is_captured {
        let builtin = style(ZeroCounter::Builtin, None);
        let dialect = Dialect::C { counter: ZeroCounter::Builtin, avoids_casts: true };
        styles.extend(portability.also_cpp.then(|| Style { dialect, ..builtin.clone() }));
        styles.push(builtin);
    }
    if styles.is_empty() { Err(NoRewrite::NoBuiltin) } else { Ok(styles) }
}

/// A helper is proved in one build. That serves all if each declares it with the same, fixed width.
fn is_helper_fixed(file: &OpenFile, helper: &ClzHelper) -> bool {
    let name = helper.name.rsplit("::").next().unwrap_or_default();
    let (mut widths, mut has_certain_one) = (Vec::new(), false);
    for header in file.headers_behind(&helper.include) {
        let text = Text::new(&header.text, Language::C);
        let outside_code =
            |&at: &usize| text.braces_around(at).all(|it| scope_of(&text, it) != Scope::Code);
        for at in find_word(text.code.as_bytes(), name).filter(outside_code) {
            let end = text.code[at..].find(')').map_or(at, |length| at + length);
            let parameter = text.tokens(&(at..end));
            let is_type = |token: &&Token| names_integer(token.text);
            widths.push(parameter.iter().filter(is_type).map(|token| token.text).join(" "));
            has_certain_one |= text.branches_around(at).next().is_none();
        }
    }
    let follows_pointers = |width: &String| {
        width.contains("size_t") || width.contains("ptr_t") || width.matches("long").count() == 1
    };
    let is_alike = widths.len() > 1 && widths.iter().all_equal();
    widths.is_empty() || ((has_certain_one || is_alike) && !widths.iter().any(follows_pointers))
}

/// Whether no declaration in the function follows a statement. Its project may insist on that.
fn keeps_declarations_first(site: &Site) -> bool {
    let nodes = &site.body.nodes;
    let is_declaration = |id: &&usize| nodes[**id].kind == NodeKind::Declaration;
    let mut blocks = nodes.iter().filter(|node| node.kind == NodeKind::Block);
    blocks.all(|block| {
        !block.children.iter().skip_while(is_declaration).any(|id| is_declaration(&id))
    })
}

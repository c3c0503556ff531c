//! What a rewrite may call in this file, in every build of the project.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_fixes::{Counts, Dialect, Helper, ZeroCounter};
use shiftlint_project::{Symbol, SymbolKind};
use shiftlint_recurrence::Radix;
use shiftlint_site::Site;
use shiftlint_syntax::{Edit, Language, NodeKind, Tokens, namespaces_around};

use super::digit_counter::Shared;
use super::library::{has_standard_names, may_add_library_header};
use super::{digit_counter, include, type_test};
use crate::open_file::OpenFile;
use crate::reach::{HelperOrigin, ProjectHelper};
use crate::repair::attempt::NoRewrite;
use crate::repair::language::Style;

struct Styles<'s> {
    site: &'s Site<'s>,
    file: &'s OpenFile<'s>,
    is_constexpr: bool,
}

/// In order of preference: what the user has chosen, the standard library, the project's own
/// helpers, the builtin. Before them all comes what saves a table.
pub(super) fn all(site: &Site, file: &OpenFile, radix: Radix) -> Result<Vec<Style>, NoRewrite> {
    let styles = Styles { site, file, is_constexpr: may_be_constexpr(site, file) };
    let helpers = file.reach.get().into_iter().flat_map(|it| &it.helpers);
    let (decimal, binary): (Vec<_>, Vec<_>) =
        helpers.partition(|it| it.helper.counts == Counts::DecimalDigits);
    let (chosen, included): (Vec<_>, Vec<_>) =
        binary.into_iter().partition(|it| matches!(it.origin, HelperOrigin::Chosen(_)));
    let calling = |all: Vec<&ProjectHelper>| {
        all.into_iter().filter_map(|it| styles.calling(it)).collect_vec()
    };
    let mut all =
        [calling(chosen), Vec::from_iter(styles.standard()), calling(included), styles.builtin()]
            .concat();
    if radix == Radix::Ten {
        let shared = styles
            .builtin()
            .pop()
            .filter(|_| !styles.is_constexpr && !file.may_run_on_device(site.body));
        let shared = shared.and_then(|builtin| {
            let Shared { helper, power_function, definition } =
                digit_counter::shared(site, file, &builtin)?;
            let style = styles.with(ZeroCounter::Helper(helper), None);
            Some(Style {
                additions: vec![definition],
                needs_certificate: true,
                power_function,
                ..style
            })
        });
        all.splice(0..0, calling(decimal).into_iter().chain(shared));
    }
    if all.is_empty() {
        return Err(NoRewrite::NoBuiltin);
    }
    all.into_iter().map(|style| type_test::added_to(style, site, file)).collect()
}

/// Whether some build may evaluate the function at compile time.
fn may_be_constexpr(site: &Site, file: &OpenFile) -> bool {
    let body = site.body;
    let lead = body.text.tokens(&body.text.lead_up_to(body.function.body.start));
    let words =
        lead.iter().chain(&body.header).filter(|it| it.is_name()).map(|it| it.text.to_owned());
    let behind = site.symbols.names_behind_macros(words.clone());
    let is_left_to_builds = |word: &str| {
        let is_default =
            |it: &Symbol| matches!(it.kind, SymbolKind::Macro { is_default: true, .. });
        site.symbols.is_macro(word) && site.symbols.lookup(word, 0).iter().any(is_default)
    };
    let is_sign = |word: String| {
        ["constexpr", "consteval"].iter().any(|it| word.to_lowercase().contains(it))
            || is_left_to_builds(&word)
    };
    let is_lambda = lead.windows(2).any(|it| (it[0].text, it[1].text) == ("]", "("));
    (body.language == Language::Cpp || file.portability().also_cpp)
        && (is_lambda
            || words.chain(behind).any(is_sign)
            || body
                .ancestors(site.candidate.first)
                .any(|id| body.nodes[id].kind == NodeKind::Lambda))
}

impl Styles<'_> {
    fn with(&self, counter: ZeroCounter, include: Option<Edit>) -> Style {
        let (language, portability) = (self.site.body.language, self.file.portability());
        Style {
            is_guarded: counter == ZeroCounter::Builtin && portability.lacks_builtins,
            adds_include: include.is_some(),
            additions: Vec::from_iter(include),
            mixes_declarations: language == Language::Cpp
                || (portability.standard >= 1999 && !keeps_declarations_first(self.site)),
            ..Style::plain(match language {
                Language::C => {
                    Dialect::C { counter, avoids_casts: false, is_constexpr: self.is_constexpr }
                }
                _ => Dialect::Cpp { counter, is_constexpr: self.is_constexpr },
            })
        }
    }

    fn calling(&self, found: &ProjectHelper) -> Option<Style> {
        let (body, start) = (self.site.body, self.site.candidate.region.start);
        let is_hidden = |name: &String| {
            name == body.name() || body.bindings.iter().any(|it| it.name.text == name)
        };
        // The side for another compiler may fall back on this very loop.
        if found.names.iter().any(is_hidden) || found.mentions.contains(body.name()) {
            return None;
        }
        let mut helper = found.helper.clone();
        let include = match &found.origin {
            HelperOrigin::Chosen(header) => include::ensure(self.site, header)?,
            HelperOrigin::Included(from) if *from < start && !self.file.may_run_on_device(body) => {
                let (own, mut path) =
                    (namespaces_around(body.text, start), helper.name.split("::").collect_vec());
                let shared = own
                    .iter()
                    .zip(&path[..path.len() - 1])
                    .take_while(|(own, other)| own == *other)
                    .count();
                helper.name = path.split_off(shared).join("::");
                None
            }
            HelperOrigin::Included(_) => return None,
        };
        let is_included = matches!(found.origin, HelperOrigin::Included(_));
        let is_marked = body.header.has("constexpr");
        (found.is_constexpr || !(is_marked || (self.is_constexpr && is_included))).then(|| Style {
            body_words: found.body_words(),
            needs_certificate: is_included,
            ..self.with(ZeroCounter::Helper(helper), include)
        })
    }

    fn standard(&self) -> Option<Style> {
        let (file, body) = (self.file, self.site.body);
        let (counter, header) = match body.language {
            Language::C => {
                let helper = Helper::function(
                    "stdc_leading_zeros_ull",
                    Counts::LeadingZeros,
                    64,
                    "unsigned long long",
                );
                (ZeroCounter::Helper(Helper { returns_int: false, ..helper }), "<stdbit.h>")
            }
            _ => (ZeroCounter::Standard, "<bit>"),
        };
        // nvcc compiles `std::countl_zero` in device code to a wrong constant, and says nothing.
        if !file.portability().has_bit_header
            || file.may_run_on_device(body)
            || !has_standard_names(file)
        {
            return None;
        }
        let include = include::ensure(self.site, header)?;
        (include.is_none() || may_add_library_header(file)).then(|| self.with(counter, include))
    }

    fn builtin(&self) -> Vec<Style> {
        let (file, portability) = (self.file, self.file.portability());
        let is_poisoned = *file.poisons_builtin.get_or_init(|| {
            static POISON: LazyLock<Regex> = LazyLock::new(|| {
                Regex::new(r"(?-u)\bpoison\b(.|\\\r?\n)*\b__builtin_clzll\b")
                    .expect("a valid pattern")
            });
            file.neighbours().any(|other| POISON.is_match(&other.source.text))
        });
        if is_poisoned || (!portability.lacks_builtins && file.may_have_macro("__builtin_clzll")) {
            return Vec::new();
        }
        let builtin = self.with(ZeroCounter::Builtin, None);
        let dialect = Dialect::C {
            counter: ZeroCounter::Builtin,
            avoids_casts: true,
            is_constexpr: self.is_constexpr,
        };
        let for_both = portability.also_cpp.then(|| Style { dialect, ..builtin.clone() });
        for_both.into_iter().chain([builtin]).collect()
    }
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

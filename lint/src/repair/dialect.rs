//! What a rewrite may call in this file, in every build of the project.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_fixes::layout::Layout;
use shiftlint_fixes::{Dialect, Edit, ZeroCounter};
use shiftlint_lowering::Language;

use super::include;
use crate::names::Indexed;
use crate::pipeline::{Context, File};
use crate::settings::ClzHelper;
use crate::site::Site;
use crate::syntax::body::Kind;
use crate::syntax::declaration::names_integer;
use crate::syntax::function::{Scope, scope_of};
use crate::text::{Text, Token, Tokens, find_word};

#[derive(Clone, Debug)]
pub struct Style {
    pub dialect: Dialect,
    pub include: Option<Edit>,
    /// The loop stays for compilers that lack the builtin.
    pub is_guarded: bool,
    /// A declaration may follow a statement.
    pub mixes_declarations: bool,
    pub header: Option<(String, Vec<String>)>,
    pub assumption: Option<String>,
}

/// Macros of these names would capture a call into `<bit>`, or break the header itself.
const BIT_HEADER_NAMES: [&str; 12] = [
    "std",
    "countl_zero",
    "countr_zero",
    "bit_width",
    "bit_ceil",
    "bit_floor",
    "bit_cast",
    "popcount",
    "rotl",
    "rotr",
    "max",
    "min",
];
const RUSTFMT_MAX_WIDTH: usize = 100;

/// In order of preference.
pub(super) fn styles(site: &Site, file: &File, rustc_version: u32) -> Result<Vec<Style>, String> {
    let body = site.body;
    let (build, portability) = match &file.context {
        Context::C(build) => (build, file.portability()),
        Context::Rust(package) => {
            let indentation = Layout::new(body.source, site.candidate.region.clone()).indentation();
            let columns: usize =
                indentation.iter().map(|&byte| if byte == b'\t' { 4 } else { 1 }).sum();
            let dialect = Dialect::Rust {
                version: package.rust_version.unwrap_or(rustc_version).min(rustc_version),
                is_const: body
                    .header
                    .iter()
                    .take_while(|token| token.text != "fn")
                    .any(|token| matches!(token.text, "const" | "static")),
                room: file
                    .line_limit
                    .get_or_init(|| line_limit(&file.source().path))
                    .saturating_sub(columns),
            };
            return Ok(vec![Style {
                dialect,
                include: None,
                is_guarded: false,
                mixes_declarations: true,
                header: None,
                assumption: None,
            }]);
        }
    };
    let is_constexpr = body
        .header
        .iter()
        .any(|token| token.text.to_lowercase().contains("constexpr"))
        || (portability.standard >= 2011
            && body.ancestors(site.candidate.first).any(|id| body.nodes[id].kind == Kind::Lambda));
    let style = |counter: ZeroCounter, include: Option<Edit>| Style {
        is_guarded: counter == ZeroCounter::Builtin && portability.msvc,
        dialect: if body.language == Language::C {
            Dialect::C { counter, avoids_casts: false }
        } else {
            Dialect::Cpp { counter, is_constexpr }
        },
        include,
        mixes_declarations: body.language == Language::Cpp
            || (portability.standard >= 1999 && !keeps_declarations_first(site)),
        header: None,
        assumption: None,
    };
    let mut styles = Vec::new();
    if let Some(helper) = &file.settings.clz_helper
        && helper.name.rsplit("::").next() != Some(body.name())
        && let Some(include) = include::ensure(site, &helper.include)
    {
        let header = Some((helper.include.clone(), file.flags_for(&helper.include, build)));
        let assumption = (!is_helper_fixed(file, helper))
            .then(|| format!("`{}` takes a value of the same width in every build", helper.name));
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
    if portability.has_bit_header
        && *file.has_standard_names.get_or_init(|| has_standard_names(site))
    {
        let is_harmless =
            |include: &Option<Edit>| include.is_none() || may_add_bit_header(site, file);
        let include = include::ensure(site, header).filter(is_harmless);
        styles.extend(include.map(|include| style(counter, include)));
    }
    let is_poisoned = *file.poisons_builtin.get_or_init(|| {
        let mut mentioning = site
            .library
            .files()
            .filter(|other| memchr::memmem::find(&other.source.text, b"poison").is_some());
        mentioning.any(|other| {
            other.text().directives.iter().any(|directive| {
                directive.code.contains("poison") && directive.tokens().has("__builtin_clzll")
            })
        })
    });
    let is_captured = site.library.is_macro("__builtin_clzll") && !portability.msvc;
    if !is_poisoned && !is_captured {
        let builtin = style(ZeroCounter::Builtin, None);
        let dialect = Dialect::C { counter: ZeroCounter::Builtin, avoids_casts: true };
        styles.extend(portability.also_cpp.then(|| Style { dialect, ..builtin.clone() }));
        styles.push(builtin);
    }
    if styles.is_empty() {
        Err("the project forbids or redefines `__builtin_clzll`".to_owned())
    } else {
        Ok(styles)
    }
}

/// A helper is proved in one build. That serves all if each declares it with the same, fixed width.
fn is_helper_fixed(file: &File, helper: &ClzHelper) -> bool {
    let name = helper.name.rsplit("::").next().unwrap_or_default();
    let (mut widths, mut has_certain_one) = (Vec::new(), false);
    for header in file.headers_behind(&helper.include) {
        let text = Text::new(&header.text, false);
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
    let is_declaration = |id: &&usize| nodes[**id].kind == Kind::Declaration;
    let mut blocks = nodes.iter().filter(|node| node.kind == Kind::Block);
    blocks.all(|block| {
        !block.children.iter().skip_while(is_declaration).any(|id| is_declaration(&id))
    })
}

/// Whether a new `#include <bit>` leaves the meaning of all other code as it is: its functions could
/// win an overload, and an includer may have opened a namespace or a linkage block.
fn may_add_bit_header(site: &Site, file: &File) -> bool {
    static BIT_NAME: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            "rot[lr]|popcount|count[lr]_(zero|one)|bit_(width|ceil|floor|cast)|has_single_bit";
        let macros = "__cpp_lib_(bit|endian|int_pow2|byteswap)";
        Regex::new(&format!(
            r"(?-u)(^|[^:.>\w])({names}|byteswap)\s*[(<]|(^|[^:.>\w])endian::|{macros}"
        ))
        .expect("a valid pattern")
    });
    let name = file.source().path.file_name().unwrap_or_default().as_encoded_bytes();
    let includes_it_in_braces = |includer: &Indexed| {
        let mut includes = includer.text().directives.iter().filter(|it| it.name() == "include");
        includes.any(|include| {
            memchr::memmem::find(&includer.source.text[include.span.clone()], name).is_some()
                && includer.text().braces_around(include.span.start).next().is_some()
        })
    };
    *file.takes_bit_header.get_or_init(|| {
        !file.project_has("bit")
            && file.includers().is_some_and(|includers| {
                let mut all = site.library.files().chain(includers.iter().map(|it| &**it));
                !all.any(|it| BIT_NAME.is_match(&it.source.text))
                    && !includers.iter().any(|includer| {
                        memchr::memmem::find(&includer.source.text, name).is_some()
                            && includes_it_in_braces(includer)
                    })
            })
    })
}

/// Whether `std::countl_zero` and its like mean what the standard says.
fn has_standard_names(site: &Site) -> bool {
    static OWN_STD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(namespace\s+(\w+::)*|struct\s+|class\s+)std\s*[{=:]")
            .expect("a valid pattern")
    });
    let hides_std = site.library.files().any(|file| {
        OWN_STD.find_iter(&file.source.text).any(|found| {
            let is_global =
                found.as_bytes().starts_with(b"namespace std") && found.as_bytes().ends_with(b"{");
            !is_global || file.text().braces_around(found.start()).next().is_some()
        })
    });
    !hides_std && !BIT_HEADER_NAMES.iter().any(|name| site.library.is_macro(name))
}

/// rustfmt's `max_width` for the file.
fn line_limit(file: &Path) -> usize {
    let mut candidates = file
        .ancestors()
        .flat_map(|folder| ["rustfmt.toml", ".rustfmt.toml"].map(|name| folder.join(name)));
    let settings =
        candidates.find_map(|path| path.is_file().then(|| std::fs::read_to_string(path).ok())?);
    let limit = settings.and_then(|text| {
        text.parse::<toml::Table>().ok()?.get("max_width")?.as_integer()?.try_into().ok()
    });
    limit.unwrap_or(RUSTFMT_MAX_WIDTH)
}

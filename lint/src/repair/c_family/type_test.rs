//! Spells the test that lets only built-in types through to a template's closed form.

use shiftlint_site::{Site, TypeTest};
use shiftlint_syntax::find_word;

use super::include;
use super::library::may_add_library_header;
use crate::open_file::OpenFile;
use crate::repair::attempt::NoRewrite;
use crate::repair::language::Style;

pub(super) fn added_to(mut style: Style, site: &Site, file: &OpenFile) -> Result<Style, NoRewrite> {
    let Some(TypeTest { type_name, standard_trait, .. }) = &site.type_test else {
        return Ok(style);
    };
    let (text, start) = (site.body.text, site.candidate.region.start);
    let standard = file.portability().standard;
    let is_used_above = |word: &str| {
        let mut uses = find_word(&text.code.as_bytes()[..start], word);
        uses.any(|at| text.branches_around(at).all(|it| it.span.contains(&start)))
    };
    // Code that already uses a trait has its header.
    let has_traits =
        ["is_unsigned", "is_unsigned_v", "is_integral", "is_integral_v", "is_same", "enable_if"]
            .iter()
            .any(|name| is_used_above(&format!("std::{name}")));
    let has_header =
        || file.certainly_includes("type_traits".as_ref()).is_some_and(|it| it < start);
    if standard_trait.is_some() && !has_traits && !has_header() {
        let include = include::ensure(site, "<type_traits>")
            .filter(|it| standard >= 2011 && (it.is_none() || may_add_library_header(file)));
        let include = include.ok_or(NoRewrite::NoTypeTraits)?;
        style.adds_include |= include.is_some();
        style.additions.extend(include);
    }
    let (keyword, kind) = match standard {
        2017.. => {
            ("if constexpr", standard_trait.map(|it| format!("std::{it}_v<{type_name}> && ")))
        }
        _ => ("if", standard_trait.map(|it| format!("std::{it}<{type_name}>::value && "))),
    };
    style.type_test =
        Some(format!("{keyword} ({}sizeof({type_name}) <= 8)", kind.unwrap_or_default()));
    // A class may convert to just one of the 64-bit types.
    let spelt = ["std::uint64_t", "uint64_t"].into_iter().find(|it| is_used_above(it));
    style.conversion = (standard < 2017).then_some(spelt.unwrap_or("unsigned long long"));
    style.needs_certificate = true;
    Ok(style)
}

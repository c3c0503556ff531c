//! Code that the builtins do not serve: that of graphics processors, and the builtins' own helpers.
//! Also code in spellings that only a compiler reads.

use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_project::IndexedFile;
use shiftlint_site::Site;
use shiftlint_syntax::RUNTIME_HELPER;

use crate::open_file::OpenFile;
use crate::other_builds::doubt::Doubt;

pub fn toolchain_doubts(file: &OpenFile, site: &Site) -> Vec<Doubt> {
    let device = file.may_run_on_device(site.body).then_some(Doubt::DeviceCode);
    let includers = file.includers().into_iter().flatten().map(|it| &**it);
    let helper = [&site.symbols.own].into_iter().chain(includers).find_map(|it| {
        RUNTIME_HELPER
            .find(&it.text().code)
            .map(|name| Doubt::RuntimeHelper(name.as_str().to_owned()))
    });
    let is_odd = *file.has_odd_spelling.get_or_init(|| file.neighbours().any(has_odd_spelling));
    device.into_iter().chain(helper).chain(is_odd.then_some(Doubt::OddSpelling)).collect()
}

/// Whether a digraph, a trigraph or a line splice within a word hides something from our reading.
fn has_odd_spelling(file: &IndexedFile) -> bool {
    static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)%:|<%|\?\?[=/<]|[\w#]\\\r?\n\w").expect("a valid pattern")
    });
    // Comments and strings are blank in the code of a text and of its directives.
    let is_code = |offset: usize| {
        let text = file.text();
        let (code, start) =
            text.directive_at(offset).map_or((&text.code, 0), |it| (&it.code, it.span.start));
        code.as_bytes().get(offset - start) == Some(&file.source.text[offset])
    };
    SIGNS.find_iter(&file.source.text).any(|found| is_code(found.start()))
}

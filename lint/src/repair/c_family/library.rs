//! Whether `<bit>` and `<type_traits>` can be used, and included, in every translation unit that has the file.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_project::includes;
use shiftlint_syntax::Text;

use crate::open_file::OpenFile;

/// Macros of these names would capture a call into `<bit>`, or break the header itself.
const NAMES_IN_HEADER: &str = "std countl_zero countr_zero bit_width bit_ceil bit_floor bit_cast \
    is_unsigned is_unsigned_v is_integral is_integral_v popcount rotl rotr max min endian native big little byteswap delete public reference_wrapper declval terminate swap move forward type value \
    auto bool char class concept const constexpr decltype false inline int long namespace noexcept nullptr \
    requires signed static static_assert static_cast template true typename unsigned using void \
    double enum explicit extern float friend mutable operator private protected short sizeof struct \
    typedef union virtual volatile wchar_t";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?-u){text}")).expect("a valid pattern")
}

/// Whether a new `#include` of either leaves the meaning of all other code as it is: its names could
/// clash or win an overload, and an includer may have opened a namespace or a linkage block.
pub(super) fn may_add_library_header(file: &OpenFile) -> bool {
    static MAY_CLASH: LazyLock<Regex> = LazyLock::new(|| {
        let names =
            "rot[lr]|popcount|count[lr]_(zero|one)|bit_(width|ceil|floor|cast)|has_single_bit";
        let macros = "__cpp_lib_|__GLIBCXX__|_LIBCPP_VERSION";
        pattern(&format!(
            r"(^|[^:.>\w])(({names}|byteswap)\s*[(<\[]|endian::)|enum\s+(class\s+)?endian\b|{macros}"
        ))
    });
    // `<bit>` brings in `<type_traits>` and the library's configuration. Their names may meet a macro
    // or an opened namespace, and a later setting of the library would come too late.
    static MAY_MEET_LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
        let names = "(is|has|add|remove|make|common|aligned|unwrap|invoke)_[a-z_]+|[a-z_]+_(t|v|type|constant|of)|\
            rank|extent|decay|conditional|enable_if|(con|dis)junction|negation|type_identity|digits(10)?|epsilon|\
            infinity|lowest|radix|traps|integral|same_as|byte";
        let settings = r"_(GLIBCXX|LIBCPP|HAS|ITERATOR|FILE_OFFSET|TIME)_\w+|_\w+_SOURCE";
        pattern(&format!(
            r"namespace\s+(::)?std\b|(GCC|clang)\s+poison|#\s*define\s+(.*using\s+namespace|({names}|{settings})\b)"
        ))
    });
    let occurs = |regex: &Regex| file.neighbours().any(|it| regex.is_match(&it.source.text));
    *file.takes_library_header.get_or_init(|| {
        !["bit", "type_traits", "concepts", "version", "limits"]
            .iter()
            .any(|it| file.project_has(it))
            && file
                .includers()
                .is_some_and(|all| all.iter().all(|it| includes_before_all_code(it.text())))
            && !occurs(&MAY_CLASH)
            && !occurs(&MAY_MEET_LIBRARY)
            && !lacks_a_header(file)
            && !file.neighbours().any(|it| leaves_a_scope_open(it.text()))
    })
}

/// Any code may be a macro that opens a namespace or a linkage block.
fn includes_before_all_code(text: &Text) -> bool {
    let last = text.directives.iter().rfind(|it| it.name() == "include");
    last.is_none_or(|it| text.code[..it.span.start].trim_ascii().is_empty())
}

fn leaves_a_scope_open(text: &Text) -> bool {
    text.braces.iter().any(|brace| text.code.as_bytes()[brace.span.end - 1] != b'}')
}

/// A header that is not at hand may have a macro of any name.
fn lacks_a_header(file: &OpenFile) -> bool {
    let names: HashSet<_> = file.neighbours().filter_map(|it| it.source.path.file_name()).collect();
    let mut includes = file.neighbours().flat_map(|it| includes(&it.source.text));
    includes.any(|it| {
        it.quoted && Path::new(&it.name).file_name().is_none_or(|name| !names.contains(name))
    })
}

/// Whether `std::countl_zero` and its like mean what the standard says.
pub(super) fn has_standard_names(file: &OpenFile) -> bool {
    *file.has_standard_names.get_or_init(|| {
        !hides_std(file) && !NAMES_IN_HEADER.split(' ').any(|name| file.may_have_macro(name))
    })
}

fn hides_std(file: &OpenFile) -> bool {
    static OWN_STD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(namespace\s+(\w+::)*|struct\s+|class\s+|using\s+)std\s*[{=:]|typedef\b[^;]*\sstd\s*;",
        )
    });
    file.neighbours().any(|other| {
        OWN_STD.find_iter(&other.source.text).any(|found| {
            let is_global =
                found.as_bytes().starts_with(b"namespace std") && found.as_bytes().ends_with(b"{");
            !is_global || other.text().braces_around(found.start()).next().is_some()
        })
    })
}

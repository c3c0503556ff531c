//! One function that counts decimal digits for all loops of a file, so that it has one table.

use itertools::Itertools;
use shiftlint_fixes::{
    Counts, HAS_BUILTIN, Helper, Layout, Line, Plan, Statement, Temporaries, Value,
};
use shiftlint_recurrence::{Int, IntType, Interval, Levels, Radix, Sign};
use shiftlint_site::Site;
use shiftlint_syntax::{
    Directive, Edit, Language, Scope, Text, Tokens, find_word, is_unit, line_start, next_line,
    scope_of,
};

use crate::open_file::OpenFile;
use crate::repair::language::Style;

const PORTABLE: &str = "\tint to_count_digits = 1;\n\tfor (; to_count >= 10; to_count /= 10) ++to_count_digits;\n\treturn to_count_digits;";

/// Odd enough that no other file of a unity build has them.
const LOCALS: [&str; 5] =
    ["to_count", "to_count_digits", "to_count_estimate", "to_count_powers_of_ten", "ten_to_the"];

pub(super) struct Shared {
    pub helper: Helper,
    /// It holds the table, if some loop needs the powers themselves.
    pub power_function: Option<String>,
    pub definition: Edit,
}

/// `None` unless the site is one of several that can call the function.
pub(super) fn shared(site: &Site, file: &OpenFile, builtin: &Style) -> Option<Shared> {
    let (text, source) = (site.body.text, site.body.source);
    let loops = &file.reach.get()?.decimal_loops;
    let first = loops.first()?.start;
    let place = place_above(text, source, first)?;
    // Compilers warn of a function that a build does not call.
    let sees = |start: usize| {
        text.braces_around(place).all(|it| it.span.contains(&start))
            && text.branches_around(place).all(|it| it.span.contains(&start))
            && text.branches_around(start).all(|it| it.span.contains(&place))
    };
    let users = loops.iter().filter(|it| sees(it.start)).collect_vec();
    let is_taken =
        |name: &&str| file.may_have_macro(name) || !file.symbols.lookup(name, 0).is_empty();
    if LOCALS.iter().any(is_taken)
        || users.len() < 2
        || users.iter().all(|it| it.start != site.candidate.region.start)
    {
        return None;
    }
    let (parameter, width) = match users.iter().map(|it| &*it.type_name).all_equal_value() {
        Ok(name @ ("uint32_t" | "std::uint32_t" | "unsigned")) => (name, 32),
        Ok(name @ ("uint64_t" | "std::uint64_t")) => (name, 64),
        Ok("int" | "unsigned int") => ("unsigned", 32),
        _ if users.iter().all(|it| it.most_bits <= 32) => ("unsigned long", 32),
        _ => ("unsigned long long", 64),
    };
    let helper =
        Helper::function(&name(file, "count_digits")?, Counts::DecimalDigits, width, parameter);
    let needs_power = users.iter().any(|it| it.needs_power);
    let power_function = if needs_power { Some(name(file, "power_of_ten")?) } else { None };
    let storage = match (site.body.language, is_unit(&file.source().path)) {
        (Language::Cpp, _) => "inline",
        (_, true) => "static",
        _ => "static inline",
    };
    let code = definitions(&helper, power_function.as_deref(), storage, builtin);
    let above = Layout::new(source, place..place);
    let unit = Layout::new(source, text.braces_around(first).next()?.span.clone()).unit();
    let line = |line: &str| {
        let code = line.trim_start_matches('\t');
        let lead = [above.indentation(), &unit.repeat(line.len() - code.len())].concat();
        let is_flush = code.starts_with('#') || code.is_empty();
        [if is_flush { &[][..] } else { &lead }, code.as_bytes(), above.line_end()].concat()
    };
    let definition = Edit::new(place..place, code.lines().flat_map(line).collect_vec());
    Some(Shared { helper, power_function, definition })
}

/// The start of the declaration around `offset`, with its comments, in a namespace. `None` unless
/// all above it is plainly complete.
fn place_above(text: &Text, source: &[u8], offset: usize) -> Option<usize> {
    let outermost =
        text.braces_around(offset).filter(|it| scope_of(text, it) != Scope::Namespace).last()?;
    let lead = text.lead_up_to(outermost.span.start);
    let first = text.tokens(&lead).first()?.start;
    let directives = text.directives_in(&(lead.start..first));
    // A pragma may be about the next declaration.
    let is_plain = text.directives_in(&(first..lead.end)).is_empty()
        && directives.last().is_none_or(|it| it.name() != "pragma" || is_pragma_once(it));
    let above = directives.last().map_or(lead.start, |it| it.span.end);
    let lines = std::iter::successors(Some(line_start(source, first)), |&it| {
        Some(line_start(source, it.checked_sub(1)?))
    });
    let is_blank =
        |start: &usize| source[*start..next_line(source, *start)].trim_ascii().is_empty();
    let place = lines.take_while(|it| *it > above && !is_blank(it)).last()?;
    (is_plain && text.comments.iter().all(|it| !(it.start < place && place < it.end)))
        .then_some(place)
}

/// Named for its file, since several files may be compiled as one.
fn name(file: &OpenFile, prefix: &str) -> Option<String> {
    let (path, name) = (&file.source().path, format!("{prefix}_{}", file.unique_name()?));
    let text = file.symbols.own.text();
    let is_read_once = is_unit(path)
        || text.directives.first().is_some_and(|it| it.name() == "ifndef")
        || text.directives.iter().any(is_pragma_once);
    let is_free = is_read_once
        && file.neighbours().all(|it| find_word(&it.source.text, &name).next().is_none());
    is_free.then_some(name)
}

fn is_pragma_once(directive: &Directive) -> bool {
    directive.name() == "pragma" && directive.tokens().text(1) == "once"
}

/// With a tab for each level.
fn definitions(
    helper: &Helper,
    power_function: Option<&str>,
    storage: &str,
    builtin: &Style,
) -> String {
    let Helper { name, parameter, width, .. } = helper;
    let (ty, max) = (IntType { width: *width, signed: false }, u64::MAX >> (64 - width));
    let levels = Levels {
        radix: Radix::Ten,
        step: 1,
        sign: Sign::NeverNegative,
        factor: 1,
        exponent: 1,
        strict: false,
        top: max.ilog10(),
        sizes: Interval { min: Int::ZERO, max: max.into() },
    };
    let mut plan = Plan::returning(
        builtin.dialect.clone(),
        Value::exact("to_count", parameter, ty),
        levels,
        1,
    );
    plan.names = Temporaries::new("to_count_", &levels, |_| false);
    let statements =
        |plan: &Plan| plan.rewrite(&plan.counts()[0]).expect("C spells every 64-bit count");
    let lines =
        |plan: &Plan, all: &[Statement]| Line::joined(&plan.print(all)).replace('\n', "\n\t");
    let table = lines(&plan, &statements(&plan)[..1]);
    let powers = power_function.map(|name| {
        format!("{storage} {parameter} {name}(int ten_to_the) {{\n\t{table}\n\treturn to_count_powers_of_ten[ten_to_the];\n}}\n\n")
    });
    plan.power_function = power_function.map(String::from);
    let mut body = format!("\t{}", lines(&plan, &statements(&plan)));
    if builtin.is_guarded {
        body = format!("{HAS_BUILTIN}\n{body}\n#else\n{PORTABLE}\n#endif");
    }
    format!(
        "{}{storage} int {name}({parameter} to_count) {{\n{body}\n}}\n\n",
        powers.unwrap_or_default()
    )
}

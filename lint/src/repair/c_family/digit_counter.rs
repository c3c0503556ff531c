//! One function that counts decimal digits for all loops of a file, so that it has one table.

use itertools::Itertools;
use shiftlint_fixes::{Counts, HAS_BUILTIN, Helper, Layout, Line, Plan, Value};
use shiftlint_recurrence::{Int, IntType, Interval, Levels, Radix, Sign};
use shiftlint_site::Site;
use shiftlint_syntax::{
    Edit, Language, Scope, Text, find_word, is_unit, line_start, next_line, scope_of,
};

use crate::open_file::OpenFile;
use crate::repair::language::Style;

/// The function and the edit that defines it, if the site is one of several that can call it.
pub(super) fn shared(site: &Site, file: &OpenFile, builtin: &Style) -> Option<(Helper, Edit)> {
    let (text, source) = (site.body.text, site.body.source);
    let loops = &file.reach.get()?.decimal_loops;
    let first = loops.first()?.start;
    let place = place_above(text, source, first)?;
    // C warns of a static function that a build does not call.
    let sees = |start: usize| {
        text.braces_around(place).all(|it| it.span.contains(&start))
            && text.branches_around(place).all(|it| it.span.contains(&start))
            && (site.body.language == Language::Cpp
                || text.branches_around(start).all(|it| it.span.contains(&place)))
    };
    let users = loops.iter().filter(|it| sees(it.start)).collect_vec();
    if users.len() < 2 || users.iter().all(|it| it.start != site.candidate.region.start) {
        return None;
    }
    let (parameter, width) = match users.iter().map(|it| &*it.type_name).all_equal_value() {
        Ok(name @ ("uint32_t" | "std::uint32_t" | "unsigned")) => (name, 32),
        Ok(name @ ("uint64_t" | "std::uint64_t")) => (name, 64),
        Ok("int" | "unsigned int") => ("unsigned", 32),
        _ if users.iter().all(|it| it.most_bits <= 32) => ("unsigned long", 32),
        _ => ("unsigned long long", 64),
    };
    let helper = Helper::function(&name(file)?, Counts::DecimalDigits, width, parameter);
    let layout = Layout::new(source, site.body.function.body.clone());
    let above = Layout::new(source, place..next_line(source, place));
    let lines = definition(&helper, site, file, builtin);
    let indent = above.indentation();
    let unit = Layout::new(source, text.braces_around(first).next()?.span.clone()).unit();
    let line = |line: &str| {
        let code = line.trim_start_matches('\t');
        let lead = if code.starts_with('#') || code.is_empty() {
            Vec::new()
        } else {
            [indent, &unit.repeat(line.len() - code.len())].concat()
        };
        [&lead, code.as_bytes(), layout.line_end()].concat()
    };
    Some((helper, Edit::new(place..place, lines.lines().flat_map(line).collect_vec())))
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
        && directives.last().is_none_or(|it| it.name() != "pragma" || it.code.contains("once"));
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
fn name(file: &OpenFile) -> Option<String> {
    let path = file.path_in_project();
    let stem = path.file_stem()?.to_str()?;
    let is_unique = ["c", "cc", "cpp", "cxx", "h", "hh", "hpp"]
        .iter()
        .map(|it| file.count_named(&format!("{stem}.{it}")))
        .sum::<usize>()
        <= 1;
    let own = if is_unique { stem } else { path.to_str()? };
    let words = own.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = format!("count_digits_{}", words.format("_")).to_lowercase();
    let is_free = (is_unit(&path)
        || file.symbols.own.text().include_guard().is_some()
        || file.source().text.windows(12).any(|it| it == b"#pragma once"))
        && file.neighbours().all(|it| find_word(&it.source.text, &name).next().is_none());
    is_free.then_some(name)
}

/// With a tab for each level.
fn definition(helper: &Helper, site: &Site, file: &OpenFile, builtin: &Style) -> String {
    let (ty, max) =
        (IntType { width: helper.width, signed: false }, u64::MAX >> (64 - helper.width));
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
    let plan = Plan::returning(
        builtin.dialect.clone(),
        Value::exact("value", &helper.parameter, ty),
        levels,
        1,
    );
    let statements = plan.rewrite(&plan.counts()[0]).expect("C spells every 64-bit count");
    let mut body = Line::joined(&plan.print(&statements)).replace('\n', "\n\t");
    body = match builtin.is_guarded {
        true => format!(
            "{HAS_BUILTIN}\n\t{body}\n#else\n\tint digits = 1;\n\tfor (; value >= 10; value /= 10) ++digits;\n\treturn digits;\n#endif"
        ),
        false => format!("\t{body}"),
    };
    let storage = match (site.body.language, is_unit(&file.source().path)) {
        (Language::Cpp, _) => "inline",
        (_, true) => "static",
        _ => "static inline",
    };
    format!("{storage} int {}({} value) {{\n{body}\n}}\n\n", helper.name, helper.parameter)
}

//! Asks rustc for the types that it infers in a copy of a function.
//!
//! The copy need not compile: rustc still checks its types, and names one in an error that is
//! provoked on purpose. A type that rests on a missing item gets no answer, never a wrong one.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use shiftlint_project::{SymbolKind, SymbolTable};
use shiftlint_syntax::{
    Body, Edit, Language, PRIMITIVES, Span, Text, Tokens, apply, find_word, tokenize,
};

/// The question about the region's own value.
pub const OWN_VALUE: &str = "its value";
const MAX_ITEMS: usize = 48;
const PRELUDE: &str = "pub trait Asked<const N: usize, When> { type Answer; }
pub fn ask<const N: usize, When, T: Asked<N, When, Answer = ()>>(_: When, value: T) -> T { value }
";

/// Stands for the first argument of each `ask`, which decides when its error comes.
const WHEN: &str = "SHIFTLINT_WHEN";

/// A region, and the expressions whose types are wanted there.
pub type Ask<'a> = (Span, Vec<&'a str>);

/// A module that asks all of one function's questions, and whether `cfg` may change the answers.
pub fn question(body: &Body, symbols: &SymbolTable, asks: &[Ask]) -> (String, bool) {
    let (text, function) = (body.text, &body.function);
    let keyword = body.header.iter().find(|token| token.text == "fn");
    let start = keyword.map_or(function.body.start, |keyword| keyword.start);
    let (mut edits, mut numbers) = (Vec::new(), 0..);
    for (region, expressions) in asks {
        let (mut statements, mut wrapper) = (String::new(), None);
        for (&expression, number) in expressions.iter().zip(&mut numbers) {
            let call = format!("crate::ask::<{number}, _, _>({WHEN}, ");
            if expression == OWN_VALUE {
                wrapper = Some(call + "{")
            } else {
                statements += &format!("{call}{expression}); ")
            }
        }
        let closing = if wrapper.is_some() { "})}" } else { "}" };
        edits.push(Edit::new(
            region.start..region.start,
            format!("{{ {statements}{}", wrapper.unwrap_or_default()),
        ));
        edits.push(Edit::new(region.end..region.end, closing));
    }
    // A `cfg` would empty the copy, and the comments would make every edit of them a new question.
    let attributes = (0..body.tokens.len())
        .filter(|&index| body.tokens.text(index) == "#" && body.tokens.text(index + 1) == "[");
    let attributes =
        attributes.map(|index| body.tokens[index..=body.tokens.closing(index + 1)].span());
    let attributes = attributes.map(|span| Edit::new(span, "")).collect_vec();
    edits.extend(attributes.iter().cloned());
    let comments = text
        .comments_in(&(start..function.body.end))
        .iter()
        .map(|span| Edit::new(span.clone(), " "));
    edits.extend(
        comments.filter(|comment| !attributes.iter().any(|attribute| attribute.overlaps(comment))),
    );
    let casts = casts(body).map(|start| Edit::new(start..start, "as f64 "));
    edits.extend(casts.filter(|cast| !attributes.iter().any(|other| other.overlaps(cast))));
    edits.iter_mut().for_each(|edit| edit.span = edit.span.start - start..edit.span.end - start);
    let mut copy = String::from_utf8_lossy(&apply(&body.source[start..function.body.end], &edits))
        .into_owned();
    if keyword.is_none() {
        copy = format!("fn copy() {{ let _ = {copy}; }}");
    }
    let outer = text
        .braces_around(function.body.start)
        .next()
        .map(|brace| text.header_of(brace))
        .unwrap_or_default();
    if let Some(first) =
        outer.outermost().find(|&index| matches!(outer.text(index), "impl" | "trait"))
    {
        copy = format!("{} {{ {copy} }}", outer[first..].joined());
    }
    let (items, depends_on_cfg) = items_for(&copy, body, symbols);
    (format!("{}\n{items}{copy}", standard_imports(body)).replace('$', "meta_"), depends_on_cfg)
}

/// Where the casts are. After any error, rustc gives an open integer the type that it is cast to,
/// so the copy casts by way of a float.
fn casts(body: &Body) -> impl Iterator<Item = usize> {
    let tokens = &body.tokens[..];
    let is_cast = move |&index: &usize| {
        let is_path = || {
            matches!(tokens.text(index + 2), "<" | ">" | "::")
                || body.tokens_in(&body.text.lead_up_to(tokens[index].start)).has("use")
        };
        tokens.text(index) == "as"
            && tokens.get(index + 1).is_some_and(|target| target.is_name())
            && (PRIMITIVES.contains(&tokens.text(index + 1)) || !is_path())
    };
    (0..tokens.len()).filter(is_cast).map(|index| tokens[index].start)
}

fn standard_imports(body: &Body) -> String {
    let code = &body.text.code;
    let imports = find_word(code.as_bytes(), "use")
        .take(200)
        .filter_map(|start| code[start..].split_inclusive(';').next());
    let is_standard = |import: &&str| {
        ["use std::", "use core::", "use alloc::"].iter().any(|prefix| import.starts_with(prefix))
    };
    imports
        .filter(is_standard)
        .map(|import| import.replacen("alloc::", "std::", 1))
        .unique()
        .join("\n")
}

/// The crate's items that the copy names, where there is no doubt which is meant.
fn items_for(copy: &str, body: &Body, symbols: &SymbolTable) -> (String, bool) {
    let (mut items, mut depends_on_cfg) = (Vec::<String>::new(), false);
    let mut seen: HashSet<String> = HashSet::from([body.name().to_owned()]);
    let mut pending = vec![Text::new(copy.as_bytes(), Language::Rust).code];
    while let Some(code) = pending.pop().filter(|_| items.len() < MAX_ITEMS) {
        let tokens = tokenize(&code, 0, Language::Rust);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let is_type = token.text.starts_with(char::is_uppercase)
                || token.text.ends_with("_t")
                || matches!(tokens.before(index), ":" | "->" | "as");
            let is_item = is_type || tokens.text(index + 1) == "(";
            if !is_item || PRIMITIVES.contains(&token.text) || !seen.insert(token.text.to_owned()) {
                continue;
            }
            let offset = body.function.body.start;
            let mut found = if is_type {
                symbols.lookup(token.text, offset)
            } else {
                symbols.own_symbols(token.text, offset)
            };
            found.retain(|symbol| {
                symbol.block.as_ref().is_none_or(|block| *block != body.function.body)
            });
            // A generic alias, such as `Result`, names no integer.
            let is_alias = found.iter().any(
                |symbol| matches!(&symbol.kind, SymbolKind::Type(name) if !name.contains('<')),
            );
            let is_certain = found.iter().map(|symbol| &symbol.item).all_equal();
            depends_on_cfg |= is_alias && !is_certain;
            if let Some(symbol) = found.first().filter(|_| is_certain || is_alias) {
                pending.push(symbol.item.clone());
                items.push(symbol.item.clone() + "\n");
            }
        }
    }
    (items.concat(), depends_on_cfg)
}

/// For each function, the answers that rustc has, by the number of their question.
pub type Inferred = HashMap<usize, String>;

/// Answers the questions of many functions at once. `type_check` gives rustc's errors on a text.
pub fn answer<E: Send>(
    type_check: &(impl Fn(&str) -> Result<String, E> + Sync),
    questions: &[&str],
) -> Result<Vec<Inferred>, E> {
    static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^<anon>:(\d+):\d+: error\[E\d+\]: .*?`(?:<(\w+) as |[^`]+: )Asked<(\d+)")
            .expect("a valid pattern")
    });
    let mut text = PRELUDE.to_owned();
    for (primitive, when) in PRIMITIVES.into_iter().cartesian_product(["i32", "u8"]) {
        _ = writeln!(
            text,
            "impl<const N: usize> Asked<N, {when}> for {primitive} {{ type Answer = u8; }}"
        );
    }
    let (mut first_lines, mut line) = (Vec::new(), text.lines().count() + 1);
    for (index, question) in questions.iter().enumerate() {
        // An early error keeps open integers from becoming `i32`, and a missing item keeps a late
        // one from coming at all. So one copy asks at once, and one waits for a literal's type.
        let [early, late] = ["0i32", "0"].map(|when| question.replace(WHEN, when));
        let module = |name: &str, text: String| {
            format!("mod {name}{index} {{ trait Missing {{}} {text} }}\n")
        };
        let modules = module("early", early) + &module("late", late);
        first_lines.push(line);
        line += modules.matches('\n').count();
        text += &modules;
    }
    // This last question has an answer unless rustc gave up.
    text += "fn last() { ask::<0, _, _>(0i32, 0u8); }";
    let answers_in = |errors: &str| {
        let answer = |found: Captures| {
            let name = found.get(2).map_or("class", |name| name.as_str()).to_owned();
            Some((found[1].parse::<usize>().ok()?, found[3].parse::<usize>().ok()?, name))
        };
        let answers =
            errors.lines().filter_map(|line| answer(ANSWER.captures(line)?)).collect_vec();
        answers.iter().any(|answer| answer.0 == line).then_some(answers)
    };
    let errors = type_check(&text)?;
    let found = match answers_in(&errors) {
        None => answers_in(&type_check(&with_missing_traits_replaced(&text, &errors))?),
        found => found,
    };
    if found.is_none() && questions.len() > 1 {
        let (first, second) = questions.split_at(questions.len() / 2);
        let (first, second) =
            rayon::join(|| answer(type_check, first), || answer(type_check, second));
        return Ok([first?, second?].concat());
    }
    let mut answers = vec![Inferred::new(); questions.len()];
    for (own_line, number, name) in found.into_iter().flatten().filter(|answer| answer.0 < line) {
        if let Some(index) = first_lines.partition_point(|&first| first <= own_line).checked_sub(1)
        {
            answers[index].insert(number, name);
        }
    }
    Ok(answers)
}

/// A trait that rustc cannot find is the one error after which it checks no types.
fn with_missing_traits_replaced(text: &str, errors: &str) -> String {
    static UNRESOLVED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^<anon>:(\d+):(\d+): error\[E0(?:404|405|433)\]").expect("a valid pattern")
    });
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(::)?\w+(::\w+)*").expect("a valid pattern"));
    let places = UNRESOLVED.captures_iter(errors).filter_map(|found| {
        Some((found[1].parse::<usize>().ok()?, found[2].parse::<usize>().ok()?))
    });
    let columns = places.into_group_map();
    let repair = |(line, number): (&str, usize)| {
        let Some(columns) = columns.get(&number) else { return line.to_owned() };
        let offsets = columns
            .iter()
            .filter_map(|column| line.char_indices().nth(column - 1))
            .map(|found| found.0)
            .collect_vec();
        let replace = |path: &Captures| match offsets
            .iter()
            .any(|offset| path.get_match().range().contains(offset))
        {
            true => "self::Missing".to_owned(),
            false => path[0].to_owned(),
        };
        PATH.replace_all(line, replace).into_owned()
    };
    text.lines().zip(1..).map(repair).join("\n")
}

//! Asks rustc for the types that it infers in a copy of a function.
//!
//! The copy need not compile: rustc still checks its types, and names one in an error that is
//! provoked on purpose. A type that rests on a missing item gets no answer, never a wrong one.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use shiftlint_fixes::{Edit, Span, apply};
use shiftlint_lowering::{Compilers, Error, Language};

use super::{Definition, Library, PRIMITIVES};
use crate::project::TypeAnswer;
use crate::syntax::body::Body;
use crate::text::{Text, Tokens, find_word, tokenize};

/// The question about the region's own value.
pub const OWN_VALUE: &str = "its value";
/// Appended to an answer that one of several `cfg`-gated aliases may have decided.
pub const DEPENDS_ON_CFG: &str = "cfg";
const MAX_ITEMS: usize = 48;

/// A module that asks for the type that `expression` has at `region`, and whether `cfg` may change it.
pub fn question(body: &Body, library: &Library, region: &Span, expression: &str) -> (String, bool) {
    let (text, function) = (body.text, &body.function);
    let keyword = body.header.iter().find(|token| token.text == "fn");
    let start = keyword.map_or(function.body.start, |keyword| keyword.start);
    let (opening, closing) = if expression == OWN_VALUE {
        ("crate::ask({".to_owned(), "})")
    } else {
        (format!("{{ crate::ask({expression}); "), "}")
    };
    let mut edits = vec![
        Edit::new(region.start..region.start, opening),
        Edit::new(region.end..region.end, closing),
    ];
    // A `cfg` would empty the copy, and the comments would make every edit of them a new question.
    let attributes = (0..body.tokens.len())
        .filter(|&index| body.tokens.text(index) == "#" && body.tokens.text(index + 1) == "[");
    let attributes =
        attributes.map(|index| body.tokens[index..=body.tokens.closing(index + 1)].span());
    edits.extend(attributes.map(|span| Edit::new(span, "")));
    let attributes = edits.clone();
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
    let (items, depends_on_cfg) = items_for(&copy, body, library);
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
fn items_for(copy: &str, body: &Body, library: &Library) -> (String, bool) {
    let (mut items, mut depends_on_cfg) = (Vec::<String>::new(), false);
    let mut seen: HashSet<String> = HashSet::from([body.name().to_owned()]);
    let mut pending = vec![Text::new(copy.as_bytes(), true).code];
    while let Some(code) = pending.pop().filter(|_| items.len() < MAX_ITEMS) {
        let tokens = tokenize(&code, 0, true);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let is_type = token.text.starts_with(char::is_uppercase)
                || token.text.ends_with("_t")
                || matches!(tokens.before(index), ":" | "->" | "as");
            let is_item = is_type || tokens.text(index + 1) == "(";
            if !is_item || PRIMITIVES.contains(&token.text) || !seen.insert(token.text.to_owned()) {
                continue;
            }
            let offset = body.function.body.start;
            let mut meanings = if is_type {
                library.meanings(token.text, offset)
            } else {
                library.own_meanings(token.text, offset)
            };
            meanings.retain(|meaning| {
                meaning.block.as_ref().is_none_or(|block| *block != body.function.body)
            });
            // A generic alias, such as `Result`, names no integer.
            let is_alias = meanings.iter().any(|meaning| matches!(&meaning.definition, Definition::Type(name) if !name.contains('<')));
            let is_certain = meanings.iter().map(|meaning| &meaning.item).all_equal();
            depends_on_cfg |= is_alias && !is_certain;
            if let Some(meaning) = meanings.first().filter(|_| is_certain || is_alias) {
                pending.push(meaning.item.clone());
                items.push(meaning.item.clone() + "\n");
            }
        }
    }
    (items.concat(), depends_on_cfg)
}

/// Answers all questions in one run.
pub fn answer(compilers: &Compilers, questions: &[&str]) -> Result<Vec<TypeAnswer>, Error> {
    static ANSWER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"^<anon>:(\d+):\d+: error\[E\d+\]: .*?`(?:<(\w+) as Asked>::Answer|[^`]+: Asked`)",
        )
        .expect("a valid pattern")
    });
    let mut text = "pub trait Missing {}\npub trait Asked { type Answer; }\npub fn ask<T: Asked<Answer = ()>>(value: T) -> T { value }\n".to_owned();
    for primitive in PRIMITIVES {
        _ = writeln!(text, "impl Asked for {primitive} {{ type Answer = u8; }}");
    }
    let (mut first_lines, mut line) = (Vec::new(), text.lines().count() + 1);
    for (index, question) in questions.iter().enumerate() {
        first_lines.push(line);
        line += question.matches('\n').count() + 1;
        _ = writeln!(text, "mod question{index} {{ {question} }}");
    }
    // This last question has an answer unless rustc gave up.
    text += "fn last() { ask(0u8); }";
    let answers_in = |errors: &str| {
        let answer = |found: Captures| {
            Some((
                found[1].parse::<usize>().ok()?,
                found.get(2).map_or("class", |name| name.as_str()).to_owned(),
            ))
        };
        let answers =
            errors.lines().filter_map(|line| answer(ANSWER.captures(line)?)).collect_vec();
        answers.iter().any(|answer| answer.0 == line).then_some(answers)
    };
    let errors = type_check(compilers, &text)?;
    let found = match answers_in(&errors) {
        None => answers_in(&type_check(compilers, &with_missing_traits_replaced(&text, &errors))?),
        found => found,
    };
    if found.is_none() && questions.len() > 1 {
        let (first, second) = questions.split_at(questions.len() / 2);
        let (first, second) =
            rayon::join(|| answer(compilers, first), || answer(compilers, second));
        return Ok([first?, second?].concat());
    }
    let mut answers =
        vec![
            Err("it rests on code outside the function and the crate's plain items".to_owned());
            questions.len()
        ];
    for (own_line, name) in found.into_iter().flatten().filter(|answer| answer.0 < line) {
        if let Some(index) = first_lines.partition_point(|&first| first <= own_line).checked_sub(1)
        {
            answers[index] = Ok(vec![name]);
        }
    }
    Ok(answers)
}

fn type_check(compilers: &Compilers, text: &str) -> Result<String, Error> {
    let arguments = "--crate-type=lib --edition=2021 --emit=metadata --cap-lints=allow --error-format=short -o - -";
    let arguments = arguments.split(' ').map(String::from).collect_vec();
    Ok(compilers.run(Language::Rust, &arguments, text.as_bytes())?.stderr)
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
            true => "crate::Missing".to_owned(),
            false => path[0].to_owned(),
        };
        PATH.replace_all(line, replace).into_owned()
    };
    text.lines().zip(1..).map(repair).join("\n")
}

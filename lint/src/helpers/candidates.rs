//! The functions and macros that are worth asking the compiler about.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::bytes::Regex;
use shiftlint_fixes::{Counts, Helper, Takes};

use shiftlint_syntax::{Language, Tokens, find_word};

use super::builds;
use super::definitions::{self, Definition};
use super::words::width_of;
use crate::open_file::OpenFile;
use crate::reach::{DroppedHelper, HelperOrigin, ProjectHelper};
use crate::settings::ClzHelper;
use crate::tools::Tools;

/// How many calls may lie between a helper and the builtin.
const MAX_DEPTH: usize = 3;
const MAX_CANDIDATES: usize = 10;

static BUILTIN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("__builtin_clz|countl_zero|bit_width|stdc_leading_zeros").expect("a valid pattern")
});

/// A chain of tests for powers of ten.
static DECIMAL_LADDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)[<>]=?\s*(100|99)\D.{0,80}[<>]=?\s*(1000|999)\D").expect("a valid pattern")
});

/// Those that every build of the file has, and that look quick. What each counts is still open.
pub(super) fn included(file: &OpenFile, counts_decimals: bool) -> Vec<ProjectHelper> {
    let (mut names, mut all) = (Vec::<&str>::new(), Vec::<Definition>::new());
    let mut unread = file.symbols.files().collect_vec();
    for _ in 0..MAX_DEPTH {
        let bears = |text: &[u8]| match &names[..] {
            [] => BUILTIN.is_match(text) || (counts_decimals && DECIMAL_LADDER.is_match(text)),
            _ => names.iter().any(|name| find_word(text, name).next().is_some()),
        };
        all.extend(unread.extract_if(.., |it| bears(&it.source.text)).flat_map(definitions::all));
        let is_quick = |it: &&Definition| {
            let code = it.body.joined();
            bears(code.as_bytes())
                && (BUILTIN.is_match(code.as_bytes())
                    || !(it.body.has("for") || it.body.has("while")))
        };
        let counting = all.iter().filter(is_quick).map(|it| it.name);
        names = names.iter().copied().chain(counting).unique().take(MAX_CANDIDATES).collect();
        if names.is_empty() {
            return Vec::new();
        }
    }
    let mentions = |name: &str| {
        let reached = callees(&all, name);
        let bodies = all.iter().filter(|it| reached.contains(it.name)).flat_map(|it| &it.body);
        bodies.filter(|it| it.is_name()).map(|it| it.text.to_owned()).collect::<BTreeSet<_>>()
    };

    let candidates = |name: &&str| {
        let own = all.iter().filter(|it| it.name == *name).collect_vec();
        let used = callees(&all, name).into_iter().filter(|it| names.contains(it)).collect_vec();
        let is_same = |name: &&str| {
            let own = all.iter().filter(|it| it.name == *name).collect_vec();
            builds::is_same_in_every_build(file, &own, &used)
        };
        let home = &own[0].file.source.path;
        let start = match *home == file.source().path {
            true => own.iter().map(|it| it.span.end).max(),
            false => file.certainly_includes(home),
        };
        let origin = HelperOrigin::Included(start.filter(|_| used.iter().all(is_same))?);
        let scopes = own.iter().map(|it| it.signature.as_ref().map_or(&[][..], |it| &it.scopes));
        let whole = scopes
            .clone()
            .all_equal_value()
            .ok()?
            .iter()
            .map(String::as_str)
            .chain([*name])
            .join("::");
        let names = used.iter().map(|it| it.to_string()).collect_vec();
        let mut found = by_width(file, &whole, &own, &origin, &names);
        found.iter_mut().for_each(|it| it.mentions = mentions(name));
        Some(found)
    };
    names.iter().filter_map(candidates).flatten().collect()
}

/// The name, and those among `all` that it calls, directly or not.
fn callees<'a>(all: &'a [Definition], name: &'a str) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::from([name]);
    for _ in 0..MAX_DEPTH {
        let bodies =
            all.iter().filter(|it| found.contains(it.name)).map(|it| &it.body).collect_vec();
        found.extend(
            all.iter().map(|it| it.name).filter(|name| bodies.iter().any(|it| it.has(name))),
        );
    }
    found
}

pub(super) fn chosen(
    tools: &Tools,
    file: &OpenFile,
    chosen: &ClzHelper,
) -> Result<Vec<ProjectHelper>, DroppedHelper> {
    let name = chosen.name.rsplit("::").next().unwrap_or_default();
    let mut headers = file.headers_behind(&chosen.include);
    headers.retain(|it| find_word(&it.text, name).next().is_some());
    let headers = tools.projects.indexes.index(&headers, Language::C);
    let all = headers.iter().flat_map(|it| definitions::all(it)).collect_vec();
    let own = all.iter().filter(|it| it.name == name).collect_vec();
    let origin = HelperOrigin::Chosen(chosen.include.clone());
    let found = by_width(file, &chosen.name, &own, &origin, &[name.to_owned()]);
    if found.is_empty() { Err(DroppedHelper::Width(chosen.name.clone())) } else { Ok(found) }
}

/// One for each width of argument that it takes in every build.
fn by_width(
    file: &OpenFile,
    name: &str,
    own: &[&Definition],
    origin: &HelperOrigin,
    names: &[String],
) -> Vec<ProjectHelper> {
    let signatures = own.iter().filter_map(|it| it.signature.as_ref()).collect_vec();
    let is_function = !own.is_empty() && signatures.len() == own.len();
    let parameters =
        signatures.iter().filter_map(|it| it.parameter.as_deref()).unique().collect_vec();
    let is_generic = parameters.is_empty();
    let takes = match () {
        () if own.iter().any(|it| builds::follows_data_model(it)) => return Vec::new(),
        () if is_generic => Takes::SameWidth,
        () if parameters.len() == 1
            && is_function
            && signatures.iter().all(|it| it.parameter.is_some()) =>
        {
            Takes::AnyUnsigned
        }
        () if own.iter().all(|it| builds::conditions(it).next().is_none()) => Takes::SameType,
        () => return Vec::new(),
    };
    let starts_as_int = |it: &&Definition| {
        let text = it.body.joined();
        ["__builtin_clz", "(int)", "((int)", "static_cast<int>"]
            .iter()
            .any(|start| text.starts_with(start))
    };
    let returns_int = !own.is_empty()
        && own
            .iter()
            .all(|it| it.signature.as_ref().map_or(starts_as_int(it), |it| it.returns_int));
    let parameters = if is_generic { vec!["unsigned", "unsigned long long"] } else { parameters };
    let with = |parameter: &str| {
        let plain =
            Helper::function(name, Counts::LeadingZeros, width_of(file, parameter, 0)?, parameter);
        Some(ProjectHelper {
            helper: Helper { takes, returns_int, ..plain },
            origin: origin.clone(),
            is_constexpr: is_function && signatures.iter().all(|it| it.is_constexpr),
            names: names.to_vec(),
            mentions: BTreeSet::new(),
        })
    };
    parameters.into_iter().filter_map(with).collect()
}

//! The lints that a Rust crate turns on beyond the default ones.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use shiftlint_syntax::Source;
use toml::Value;

use crate::layout::cargo_configurations;
use crate::memo::read_text;
use crate::projects::Projects;

impl Projects {
    /// Each lint that a manifest, a flag, or an attribute anywhere in the crate and under any `cfg`, raises.
    /// The roots of other crates that share the file count too. Clippy's have their `clippy::`.
    pub fn raised_lints(&self, source: &Source) -> BTreeSet<String> {
        static RAISED: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)\b(?:warn|deny|forbid)\s*\(((?://.*|[^()])*)\)")
                .expect("a valid pattern")
        });
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?-u)//.*|"[^"]*"|((?:clippy::)?[a-z]\w*)"#).expect("a valid pattern")
        });
        let others = self.crate_sources(source);
        let roots = self.owners_of(&source.path).roots;
        let roots: Vec<Source> = roots.iter().filter_map(|root| self.read(root)).collect();
        let files = others.iter().chain(&roots).chain([source]);
        let lists = files.flat_map(|it| RAISED.captures_iter(&it.text));
        let names = lists
            .filter_map(|list| list.get(1))
            .flat_map(|list| NAME.captures_iter(list.as_bytes()))
            .filter_map(|found| found.get(1))
            .map(|name| String::from_utf8_lossy(name.as_bytes()).into_owned());
        let tables = roots.iter().chain([source]).flat_map(|it| self.lint_tables(&it.path));
        let tables: Vec<Value> = tables.collect();
        names
            .chain(tables.iter().flat_map(raised_in_table))
            .chain(raised_by_flags(&source.path))
            .collect()
    }
}

/// By the `rustflags` of Cargo's configuration, for any target.
fn raised_by_flags(file: &Path) -> Vec<String> {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)["' ]-([WDF]|-warn|-deny|-forbid)["',=\s]*(?<lint>[a-z][\w:-]*)"#)
            .expect("a valid pattern")
    });
    let texts = cargo_configurations(file).filter_map(|path| read_text(&path).ok());
    let text = texts.collect::<String>();
    let found = FLAG.captures_iter(text.as_bytes()).filter_map(|it| it.name("lint"));
    found.map(|it| text[it.range()].replace('-', "_")).collect()
}

fn raised_in_table(lints: &Value) -> impl Iterator<Item = String> {
    [("rust", ""), ("clippy", "clippy::")].into_iter().flat_map(|(tool, prefix)| {
        let levels = lints.get(tool).and_then(Value::as_table).into_iter().flatten();
        let raised =
            levels.filter(|(_, it)| it.get("level").unwrap_or(it).as_str() != Some("allow"));
        raised.map(move |(name, _)| format!("{prefix}{}", name.replace('-', "_")))
    })
}

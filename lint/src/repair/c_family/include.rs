//! Finds a legal place for an `#include`.

use shiftlint_fixes::Layout;
use shiftlint_site::Site;
use shiftlint_syntax::{Directive, Edit, FileKind, line_start, next_line};

/// The edit that includes `header` for the site, which is none if it is there already.
/// `None` if no place is certain to be outside all namespaces, linkage blocks and conditionals.
pub(super) fn ensure(site: &Site, header: &str) -> Option<Option<Edit>> {
    let (text, source, user) = (site.body.text, site.body.source, site.candidate.region.start);
    let first_code = text.code.find(|c: char| !c.is_ascii_whitespace())?;
    let is_module =
        ["module", "export", "import"].iter().any(|word| text.code[first_code..].starts_with(word));
    let is_unconditional = |offset: usize| text.branches_around(offset).next().is_none();
    let name_of = |directive: &Directive| {
        let line = &source[directive.span.clone()];
        line[line.iter().position(|byte| matches!(byte, b'<' | b'"')).unwrap_or(0)..].to_vec()
    };
    let includes =
        text.directives_in(&(0..user)).iter().filter(|directive| directive.name() == "include");
    let includes: Vec<&Directive> =
        includes.filter(|directive| is_unconditional(directive.span.start)).collect();
    if includes.iter().any(|directive| name_of(directive) == header.as_bytes()) {
        return Some(None);
    }
    // After the first code, a macro may have opened a namespace.
    let leading: Vec<&Directive> =
        includes.into_iter().filter(|directive| directive.span.start < first_code).collect();
    let is_alike = |directive: &&&Directive| {
        let name = name_of(directive);
        name[0] == header.as_bytes()[0] && name.contains(&b'.') == header.contains('.')
    };
    let follows = leading
        .iter()
        .filter(is_alike)
        .find(|directive| name_of(directive)[..] > *header.as_bytes());
    let after = leading.iter().rfind(is_alike).or(leading.last());
    let line = format!("#include {header}");
    let insert_at = |offset: usize| Layout::new(source, offset..offset).insert_line(&line);
    if let Some(next) = follows {
        return Some(Some(insert_at(line_start(source, next.span.start))));
    }
    if let Some(previous) = after {
        let comments = text.comments_in(&(previous.span.end..next_line(source, previous.span.end)));
        return Some(Some(insert_at(next_line(
            source,
            comments.last().map_or(previous.span.end, |comment| comment.end),
        ))));
    }
    // A header with no guard and no includes may itself be included inside a namespace.
    let stands_alone =
        text.directives.first().is_some_and(|first| matches!(first.name(), "pragma" | "ifndef"));
    if is_module
        || !is_unconditional(first_code)
        || !(stands_alone
            || matches!(
                FileKind::of(&site.symbols.own.source.path),
                Some(FileKind::C | FileKind::Cpp)
            ))
    {
        return None;
    }
    let last_directive = text
        .directives_in(&(0..first_code))
        .last()
        .map(|directive| next_line(source, directive.span.end));
    let is_paragraph_end =
        |&offset: &usize| source[offset..next_line(source, offset)].trim_ascii().is_empty();
    let after_comments = text
        .comments_in(&(0..first_code))
        .iter()
        .map(|comment| next_line(source, comment.end))
        .find(is_paragraph_end);
    let offset = last_directive
        .or(after_comments.map(|gap| next_line(source, gap)))
        .unwrap_or(line_start(source, first_code.min(3)));
    let is_in_comment =
        text.comments.iter().any(|comment| comment.start < offset && offset < comment.end);
    (!is_in_comment && offset <= first_code).then(|| Some(insert_at(offset)))
}

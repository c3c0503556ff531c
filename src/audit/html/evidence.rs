//! What an open row shows: the claim, the code before and after, and the patch.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use similar::ChangeTag;

use super::parts::{address, badge, change, prose, table};
use crate::audit::matrix;
use crate::audit::site::Site;
use crate::terminal::printable;

/// The words in a formula.
const TERMS: [(&str, &str); 2] =
    [("bits", "its length in binary"), ("digits", "its length in decimal")];

pub fn evidence(site: &Site, copies: &[&Site]) -> Markup {
    html! {
        (claim(site))
        @if let Some(guard) = &site.guard { p.guard { (prose(guard)) } }
        @if let Some(proof) = &site.proof { p { (prose(proof)) } }
        @for reason in &site.reasons { p { b.capital { (site.status) ": " } (prose(reason)) "." } }
        div.pair {
            @if site.fix.is_some() {
                (code(site, "Before", ChangeTag::Insert)) (code(site, "After", ChangeTag::Delete))
            } @else { (code(site, "Code", ChangeTag::Insert)) }
        }
        (sharing(site))
        @if !site.timings.is_empty() {
            p.timings {
                @for timing in &site.timings {
                    span {
                        span.capital { (timing.inputs) } " inputs: " (change(timing)) " "
                        span.quiet { (format!("{:.2} → {:.2} ns", timing.loop_ns, timing.fix_ns)) }
                    }
                }
            }
        }
        @if let Some(reason) = &site.not_measured { p.quiet { "Speed " (reason) "." } }
        @if !site.targets.is_empty() {
            @let targets = matrix::table(&site.targets);
            details { summary { (targets.title) } (table(&targets)) }
        }
        @for copy in copies {
            p.quiet {
                "The same code is at "
                a href=(link(copy)) { code { (printable(&copy.place_in_project)) } } " " (badge(copy.status))
            }
        }
    }
}

fn link(site: &Site) -> String {
    address(&[("at", &site.anchor())])
}

/// It is true of the loop. The function may do more.
fn claim(site: &Site) -> Markup {
    let Some(message) = &site.message else { return html! {} };
    let term =
        site.form.as_ref().and_then(|form| TERMS.iter().find(|it| form.count.contains(it.0)));
    html! {
        p.claim {
            @if let Some(function) = &site.function { "In " code { (printable(function)) } ", " }
            (prose(message))
            @if let Some((word, meaning)) = term { ", where " code { (word) } " is " (meaning) }
            "."
        }
    }
}

fn code(site: &Site, title: &str, left_out: ChangeTag) -> Markup {
    // Deep indentation would fill a phone's screen.
    let lines =
        site.diff_in_context.iter().map(|it| &it.1).filter(|it| !["", "⋮"].contains(&it.trim()));
    let indent =
        lines.map(|line| &line[..line.len() - line.trim_start().len()]).min_by_key(|it| it.len());
    html! {
        figure {
            figcaption { (title) }
            pre { code {
                @for (tag, line) in site.diff_in_context.iter().filter(|line| line.0 != left_out) {
                    @let line = indent.and_then(|it| line.strip_prefix(it)).unwrap_or(line);
                    @match tag {
                        ChangeTag::Delete => del { (line) "\n" },
                        ChangeTag::Insert => ins { (line) "\n" },
                        ChangeTag::Equal => span { (line) "\n" },
                    }
                }
            } }
        }
    }
}

/// The patch is in Base64 because HTML would change its line ends.
fn sharing(site: &Site) -> Markup {
    html! {
        p.sharing {
            a.link href=(link(site)) { "Link" }
            button.copy-link { "Copy link" }
            @if let Some(patch) = &site.patch {
                @if str::from_utf8(patch).is_ok() { button.copy-patch { "Copy patch" } }
                a.patch download="shiftlint.patch"
                    href={ "data:text/x-diff;base64," (BASE64_STANDARD.encode(patch)) } { "Save patch" }
                span.quiet { "for " code { "git apply" } " at the top of the project" }
            }
        }
    }
}

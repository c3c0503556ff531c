//! The small pieces that the page's sections share.

use itertools::Itertools;
use maud::{Markup, html};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use shiftlint_lint::message::code_spans;
use shiftlint_lowering::timing::Timing;

use crate::audit::site::Status;
use crate::audit::table::Table;
use crate::measure::{self, Change};
use crate::terminal::printable;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// A link into the page, whose script reads the filters from the fragment.
pub fn address(filters: &[(&str, &str)]) -> String {
    let pair =
        |(key, value): &(&str, &str)| format!("{key}={}", utf8_percent_encode(value, ESCAPED));
    format!("#{}", filters.iter().map(pair).join("&"))
}

pub fn class(status: Status) -> String {
    status.to_string().replace(' ', "-")
}

pub fn badge(status: Status) -> Markup {
    html! { span class={ "badge " (class(status)) } title=(meaning(status)) { (status) } }
}

pub fn meaning(status: Status) -> &'static str {
    match status {
        Status::Safe => "the fix is proved, with no assumption",
        Status::Unsafe => "the fix is proved if an assumption holds",
        Status::NoFix => "something prevents a rewrite",
        Status::Skipped => "no count, there on purpose, or no gain",
        Status::Unconfirmed => "could not be checked",
    }
}

pub fn prose(text: &str) -> Markup {
    html! {
        @for (part, is_code) in code_spans(&printable(text)) {
            @if is_code { code { (part) } } @else { (part) }
        }
    }
}

pub fn table(table: &Table) -> Markup {
    let numeric = (0..table.header.len()).map(|column| table.is_numeric(column)).collect_vec();
    html! {
        div.scroll { table {
            tr { @for (name, &is) in table.header.iter().zip(&numeric) { th.number[is] { (name) } } }
            @for row in &table.rows {
                tr { @for (cell, &is) in row.iter().zip(&numeric) { td.number[is] { (prose(cell)) } } }
            }
        } }
    }
}

pub fn change(timing: &Timing) -> Markup {
    let change = Change::of(timing);
    html! {
        span.favourable[change == Change::Faster].unfavourable[change == Change::Slower] {
            (measure::in_words(timing))
        }
    }
}

//! The audit as one page that needs nothing else. The templates escape every value.

mod evidence;
mod list;
mod overview;
mod parts;

use maud::{DOCTYPE, PreEscaped, html};

use super::survey::Survey;
use crate::report::counted;

/// The browser itself then refuses any request.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn render(survey: &Survey) -> String {
    let subject = match &survey.projects[..] {
        [(name, _)] => name.clone(),
        projects => counted(projects.len(), "project"),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "shiftlint audit of " (subject) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    h1 { "Counting loops in " (subject) }
                    p {
                        "A loop that counts the digits, bits or bytes of a number can often be a few "
                        "instructions with no branch. Each finding below has its fix, or the reason for none."
                    }
                }
                main {
                    @if !survey.errors.is_empty() {
                        section.errors {
                            h2 { "The audit is incomplete" }
                            ul { @for error in &survey.errors { li { (error) } } }
                        }
                    }
                    (overview::projects(survey))
                    (list::list(survey))
                    (overview::chart(survey))
                    div.counts {
                        @for counts in survey.class_tables().filter(|it| !it.rows.is_empty()) {
                            section { h2 { (counts.title) } (parts::table(&counts)) }
                        }
                    }
                }
                footer { "Made by shiftlint " (env!("CARGO_PKG_VERSION")) }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    };
    page.into_string()
}

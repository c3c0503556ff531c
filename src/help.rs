//! The commands that describe shiftlint itself.

use std::io::Write;

use clap::CommandFactory;
use itertools::Itertools;
use shiftlint_lint::Rule;

use crate::arguments::{Arguments, EXAMPLES};
use crate::exit::Status;
use crate::terminal::Stream;

pub fn rule(name: Option<Rule>, all: bool) -> anyhow::Result<Status> {
    print(match name {
        Some(rule) => page(rule, "#"),
        None if all => {
            let pages = Rule::ALL.iter().map(|rule| page(*rule, "##")).join("\n");
            format!("# Rules\n\n<!-- Made by `shiftlint rule --all`. -->\n\n{pages}")
        }
        None => {
            let row = |rule: &Rule| {
                format!("{:20}{:5}{}\n", rule.name, default_state(*rule), rule.summary())
            };
            Rule::ALL.iter().map(row).join("")
        }
    })
}

fn page(rule: Rule, heading: &str) -> String {
    let body = rule.documentation.replace("\n## ", &format!("\n{heading}# "));
    format!("{heading} {}\n\nDefault: {}.\n\n{body}", rule.name, default_state(rule))
}

fn default_state(rule: Rule) -> &'static str {
    if rule.is_default { "on" } else { "off" }
}

pub fn completions(shell: clap_complete::Shell) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "shiftlint", &mut script);
    print(script)
}

pub fn man() -> anyhow::Result<Status> {
    let command = Arguments::command();
    let manual = clap_mangen::Man::new(command.clone());
    let mut page = Vec::new();
    manual.render_title(&mut page)?;
    manual.render_name_section(&mut page)?;
    manual.render_synopsis_section(&mut page)?;
    manual.render_options_section(&mut page)?;
    // The stock sections would point to a page for each command, and refill the examples.
    writeln!(page, ".SH COMMANDS")?;
    for subcommand in command.get_subcommands() {
        let about = subcommand.get_about().unwrap_or_default();
        writeln!(page, ".TP\n.B {}\n{about}", subcommand.get_name())?;
    }
    for (title, body) in EXAMPLES.split("\n\n").filter_map(|part| part.split_once(":\n")) {
        writeln!(page, ".SH {}\n.nf\n{}\n.fi", title.to_uppercase(), body.replace('-', "\\-"))?;
    }
    print(page)
}

pub fn helper() -> anyhow::Result<Status> {
    print(shiftlint_lint::HELPER_HEADER)
}

pub fn schema() -> anyhow::Result<Status> {
    print(format!("{:#}\n", shiftlint_lint::config::schema()))
}

fn print(text: impl AsRef<[u8]>) -> anyhow::Result<Status> {
    Stream::Stdout.print(text).map(|()| Status::Clean)
}

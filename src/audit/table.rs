//! Tables, for the terminal and for Markdown.

use itertools::Itertools;
use shiftlint_lint::message;

use crate::terminal::printable;

pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(ToString::to_string).collect();
        Self { title: title.into(), header, rows: rows.into_iter().collect() }
    }

    /// Such a column is set flush right.
    pub fn is_numeric(&self, column: usize) -> bool {
        self.rows.iter().all(|row| row[column].parse::<f64>().is_ok())
    }

    /// A table with no rows is left out.
    pub fn for_terminal(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let shown =
            |row: &Vec<String>| row.iter().map(|it| printable(it).into_owned()).collect_vec();
        let rows = [&self.header].into_iter().chain(&self.rows).map(shown).collect_vec();
        let layout = |column: usize| {
            let width = rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
            (width, self.is_numeric(column))
        };
        let layouts = (0..self.header.len()).map(layout).collect_vec();
        let pad = |(cell, &(width, is_numeric)): (&String, &(usize, bool))| match is_numeric {
            true => format!("  {cell:>width$}"),
            false => format!("  {cell:width$}"),
        };
        let line = |row: &Vec<String>| row.iter().zip(&layouts).map(pad).join("");
        let lines = rows.iter().map(|row| format!("{}\n", line(row).trim_end())).join("");
        format!("{}\n{lines}\n", self.title)
    }

    pub fn for_markdown(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let cell = |text: &String| markdown_text(text).replace('|', "\\|");
        let line = |row: &Vec<String>| format!("| {} |\n", row.iter().map(cell).join(" | "));
        let rule = |column| if self.is_numeric(column) { "--:" } else { "---" };
        let rules = (0..self.header.len()).map(rule).join("|");
        format!("{}|{rules}|\n{}\n", line(&self.header), self.rows.iter().map(line).join(""))
    }
}

pub fn markdown_text(text: &str) -> String {
    // GitHub reads `$` as the start of a formula.
    message::as_markdown(&printable(text), "$")
}

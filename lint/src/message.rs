//! A message quotes code in backticks, and has no other markup.

/// The parts of a message, each with whether it stands in backticks.
pub fn code_spans(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let is_plain = text.matches('`').count() % 2 == 1 || text.contains("``");
    text.split(move |c| c == '`' && !is_plain).zip([false, true].into_iter().cycle())
}

/// Keeps the code spans, and escapes all other markup, the characters in `more` included.
pub fn as_markdown(text: &str, more: &str) -> String {
    let is_markup = |c| "\\`*_[]<>&~".contains(c) || more.contains(c);
    let escape = |c: char| if is_markup(c) { format!("\\{c}") } else { c.into() };
    let part = |(part, is_code): (&str, bool)| match is_code {
        true => format!("`{part}`"),
        false => part.chars().map(escape).collect(),
    };
    code_spans(text).map(part).collect()
}

//! Tells the mentions of a name that certainly use it from those that may declare it.

use shiftlint_syntax::{Text, Token, Tokens, type_tokens};

/// How far from a name its declaration is taken to reach.
const MAX_DECLARATION: usize = 4096;

/// No declarator comes after one of these.
const BEFORE_OPERAND: &str = "++ -- = + - / % | ^ ! ~ < <= >= == != << || ? . -> += -= *= /= %= &= |= ^= \
    <<= >>= return case sizeof";
/// No declarator comes before one of these.
const AFTER_OPERAND: &str =
    "++ -- + - * / % & | ^ <= >= == != << && || ? . -> += -= *= /= %= &= |= ^= <<= >>=";
const CONTROL_WORDS: [&str; 5] = ["if", "for", "while", "switch", "catch"];

/// Only a type can take the place of a type, and only a value that of a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Type,
    Value,
}

/// A name among the tokens of its statement, or of a macro's body.
pub struct Mention<'a> {
    pub tokens: Vec<Token<'a>>,
    pub index: usize,
}

pub enum Effect<'a> {
    Use,
    Declaration,
    /// It is declared only if what is called is a macro that does so.
    Argument {
        callee: &'a str,
    },
    /// It is seen only in the function or template whose header this is.
    Parameter,
}

impl<'a> Mention<'a> {
    /// With all up to the `;` or brace that ends its statement.
    pub fn in_code(text: &'a Text, offset: usize) -> Self {
        let rest = &text.code[offset..text.code.len().min(offset + MAX_DECLARATION)];
        let end = offset + rest.find([';', '{', '}']).map_or(rest.len(), |found| found + 1);
        let tokens = text.tokens(&(text.lead_up_to(offset).start..end));
        Self { index: tokens.partition_point(|token| token.start < offset), tokens }
    }

    pub fn read(&self, role: Role) -> Effect<'a> {
        let (tokens, index) = (&self.tokens[..], self.index);
        let (before, after) = (tokens.before(index), tokens.text(index + 1));
        let is_among = |words: &str, word: &str| words.split_whitespace().any(|it| it == word);
        let start = tokens[..index].iter().rposition(|it| matches!(it.text, ";" | "{" | "}"));
        let lead = &tokens[start.map_or(0, |end| end + 1)..index];
        if before == "::" {
            let is_import = lead.has("using") && !lead.has("=") && after != "::";
            return if is_import { Effect::Declaration } else { Effect::Use };
        }
        let is_in_constructor = lead.windows(2).any(|it| it[0].text == ")" && it[1].text == ":");
        let initialises_member =
            is_in_constructor && matches!(before, ":" | ",") && matches!(after, "(" | "{");
        if initialises_member || is_among(BEFORE_OPERAND, before) || is_among(AFTER_OPERAND, after)
        {
            return Effect::Use;
        }
        let open = tokens.enclosing(index).filter(|&open| tokens.text(open) == "(");
        let is_alone = matches!(before, "(" | ",") && matches!(after, ")" | ",");
        let may_declare = match role {
            Role::Type => self.may_declare_type(lead),
            Role::Value => !is_in_initialiser(lead),
        };
        match open {
            // `unsigned (name) = 1` and `void (*name)()`.
            Some(open)
                if may_declare
                    && after == ")"
                    && index - open <= 2
                    && matches!(tokens.text(index + 2), "=" | "(" | "[") =>
            {
                Effect::Declaration
            }
            Some(open) if is_alone => Effect::Argument { callee: tokens.before(open) },
            _ if !may_declare => Effect::Use,
            Some(open) if CONTROL_WORDS.contains(&tokens.before(open)) => Effect::Declaration,
            Some(open) if tokens[..open].last().is_some_and(Token::is_name) && after != "=" => {
                Effect::Parameter
            }
            _ => Effect::Declaration,
        }
    }

    /// `lead` is what stands before it in its statement.
    fn may_declare_type(&self, lead: &[Token]) -> bool {
        let (before, after) = (lead.before(lead.len()), self.tokens.text(self.index + 1));
        let is_first_word = type_tokens(lead).is_empty();
        // Only a declarator ends a statement, with `typedef` in plain sight or not.
        let is_last = matches!(after, ";" | "") && !lead.has("=");
        match before {
            "using" | "struct" | "class" | "union" | "enum" | "typename" => true,
            _ if lead.has("typedef") && !is_first_word && !matches!(after, ">" | ">>") => true,
            _ => is_last,
        }
    }
}

/// Whether the last declarator of `lead` has had its `=`.
fn is_in_initialiser(lead: &[Token]) -> bool {
    let start = lead.enclosing(lead.len()).filter(|&open| lead.text(open) == "[");
    let own = &lead[start.map_or(0, |open| open + 1)..];
    let last = own.outermost().filter(|&it| matches!(own.text(it), "," | "=")).last();
    last.is_some_and(|index| own.text(index) == "=") && !own.has("template") && !own.has("]")
}

#[cfg(test)]
mod tests {
    use shiftlint_syntax::Language;

    use super::*;

    fn is_use(code: &str, role: Role) -> bool {
        let text = Text::new(code.as_bytes(), Language::Cpp);
        matches!(Mention::in_code(&text, code.find("it").unwrap()).read(role), Effect::Use)
    }

    #[test]
    fn a_value_is_used_only_as_an_operand() {
        for code in [
            "a = it;",
            "int b[it + 1];",
            "int a = b * it;",
            "const int S::it;",
            "p->it = 1;",
            "S() : a(1), it(2) {}",
        ] {
            assert!(is_use(code, Role::Value), "{code}");
        }
        for code in [
            "unsigned it UNUSED = 1;",
            "int a = 1, it = 2;",
            "auto [it, b] = c;",
            "auto f = [it = 1] {}",
            "if (const int it = 1; a) {}",
            "decltype(1u) it(10);",
            "unsigned (it) = 1;",
            "using a::it;",
            "DEFINE(it, 1);",
        ] {
            assert!(!is_use(code, Role::Value), "{code}");
        }
    }

    #[test]
    fn a_type_is_declared_by_few_forms() {
        for code in
            ["it v;", "typedef it other;", "const it MAX = 1;", "using a = it;", "vector<it> v;"]
        {
            assert!(is_use(code, Role::Type), "{code}");
        }
        for code in
            ["typedef long it WIDE;", "ALIAS long it;", "using it = long;", "ALIAS(long, it);"]
        {
            assert!(!is_use(code, Role::Type), "{code}");
        }
    }
}

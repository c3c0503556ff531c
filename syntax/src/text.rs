//! A file with its comments, literals and directives blanked, and its braces paired.

use crate::edit::Span;
use crate::language::Language;
use crate::lexer::{Lexeme, Lexer, is_name_byte};
use crate::lines::content_start;
use crate::tokens::{Token, Tokens, tokenize};

pub struct Text {
    /// ASCII, with every byte at its offset in the file.
    pub code: String,
    pub language: Language,
    pub comments: Vec<Span>,
    pub directives: Vec<Directive>,
    /// In the order of their starts.
    pub branches: Vec<Branch>,
    /// In the order of their starts.
    pub braces: Vec<Brace>,
}

pub struct Directive {
    pub span: Span,
    /// Masked like the code.
    pub code: String,
}

/// What a `#define` says.
pub struct Macro<'a> {
    pub name: Token<'a>,
    /// With their parentheses.
    pub parameters: Vec<Token<'a>>,
    pub body: Vec<Token<'a>>,
}

/// One side of an `#if`, from its directive to the next.
pub struct Branch {
    pub span: Span,
    pub directive: usize,
    /// The index of the first branch of the same `#if`.
    pub group: usize,
}

pub struct Brace {
    pub span: Span,
    pub parent: Option<usize>,
}

impl Directive {
    /// From the directive's name on.
    pub fn tokens(&self) -> Vec<Token<'_>> {
        tokenize(&self.code[1..], self.span.start + 1, Language::C)
    }

    pub fn as_macro(&self) -> Option<Macro<'_>> {
        let mut tokens = self.tokens();
        let name = *tokens.get(1).filter(|_| self.name() == "define")?;
        let has_parameters = tokens.text(2) == "(" && name.span().end == tokens[2].start;
        let body = tokens.split_off(if has_parameters { tokens.closing(2) + 1 } else { 2 });
        Some(Macro { name, parameters: tokens.split_off(2), body })
    }

    pub fn name(&self) -> &str {
        let rest = self.code[1..].trim_start();
        &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()]
    }
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

/// `code`, which starts at `offset`, with `span` blanked.
pub fn blank_span(code: &mut String, offset: usize, span: &Span) {
    code.replace_range(span.start - offset..span.end - offset, &" ".repeat(span.len()));
}

/// The offsets at which `word` stands as a whole word.
pub fn find_word<'a>(bytes: &'a [u8], word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_name_at = |offset: usize| bytes.get(offset).is_some_and(|&byte| is_name_byte(byte));
    memchr::memmem::find_iter(bytes, word)
        .filter(move |&start| !is_name_at(start.wrapping_sub(1)) && !is_name_at(start + word.len()))
}

impl Text {
    pub fn new(source: &[u8], language: Language) -> Self {
        let first = content_start(source);
        let mut masked = vec![b' '; source.len()];
        memchr::memchr_iter(b'\n', source).for_each(|newline| masked[newline] = b'\n');
        let (mut comments, mut directives, mut braces) =
            (Vec::new(), Vec::<Span>::new(), Vec::new());
        let (mut previous_end, mut starts_line, mut in_directive) = (first, true, false);
        for (lexeme, span) in Lexer::new(source, first, language) {
            if ends_line(&source[previous_end..span.start]) {
                (starts_line, in_directive) = (true, false);
            }
            previous_end = span.end;
            if lexeme == Lexeme::Comment {
                comments.push(span);
                continue;
            }
            if std::mem::take(&mut starts_line)
                && language.has_preprocessor()
                && source[span.start] == b'#'
            {
                in_directive = true;
                directives.push(span.clone());
            }
            match (directives.last_mut().filter(|_| in_directive), source[span.start]) {
                (Some(directive), _) => directive.end = span.end,
                (None, b'{' | b'}') => braces.push(span.start),
                _ => {}
            }
            mask_lexeme(lexeme, &source[span.clone()], &mut masked[span]);
        }
        let take_directive = |span: Span| {
            let code = String::from_utf8_lossy(&masked[span.clone()]).into_owned();
            blank(&mut masked[span.clone()]);
            Directive { span, code }
        };
        let mut directives: Vec<Directive> = directives.into_iter().map(take_directive).collect();
        let branches = branches(&directives, source.len());
        for dead in branches
            .iter()
            .filter(|branch| is_dead(branch, &branches, &directives))
            .collect::<Vec<_>>()
        {
            blank(&mut masked[dead.span.clone()]);
            let inside = directives[dead.directive + 1..]
                .iter_mut()
                .take_while(|inner| inner.span.start < dead.span.end);
            inside.for_each(|inner| inner.code = "#".to_owned());
        }
        let braces = pair_braces(&masked, &braces, &directives);
        let code = String::from_utf8(masked).expect("masking leaves only ASCII");
        Self { code, language, comments, directives, branches, braces }
    }

    pub fn tokens(&self, span: &Span) -> Vec<Token<'_>> {
        tokenize(&self.code[span.clone()], span.start, self.language)
    }

    /// The braces around `offset`, innermost first.
    pub fn braces_around(&self, offset: usize) -> impl Iterator<Item = &Brace> {
        let last = self.braces.partition_point(|brace| brace.span.start < offset).checked_sub(1);
        let chain = std::iter::successors(last, |&index| self.braces[index].parent);
        chain.map(|index| &self.braces[index]).filter(move |brace| offset < brace.span.end)
    }

    /// From the end of the previous statement or item up to `offset`.
    pub fn lead_up_to(&self, offset: usize) -> Span {
        let floor = offset.saturating_sub(8192);
        let (mut depth, mut later) = (0, 0);
        let is_boundary = |&byte: &u8| {
            depth = (depth + i32::from(matches!(byte, b')' | b']'))
                - i32::from(matches!(byte, b'(' | b'[')))
            .max(0);
            // `$(` opens a repetition in a Rust macro.
            let opens_repetition = std::mem::replace(&mut later, byte) == b'(' && byte == b'$';
            depth == 0 && (opens_repetition || matches!(byte, b';' | b'{' | b'}'))
        };
        self.code.as_bytes()[floor..offset].iter().rposition(is_boundary).map_or(floor, |found| {
            floor + found + 1 + usize::from(self.code[floor + found..].starts_with('$'))
        })..offset
    }

    /// What stands before a brace: a signature, `struct S`, `if (x)`.
    pub fn header_of(&self, brace: &Brace) -> Vec<Token<'_>> {
        self.tokens(&self.lead_up_to(brace.span.start))
    }

    pub fn directives_in(&self, span: &Span) -> &[Directive] {
        let position =
            |offset| self.directives.partition_point(|directive| directive.span.start < offset);
        &self.directives[position(span.start)..position(span.end)]
    }

    pub fn directive_at(&self, offset: usize) -> Option<&Directive> {
        self.directives_in(&(0..offset)).last().filter(|directive| offset < directive.span.end)
    }

    pub fn branches_in(&self, span: &Span) -> &[Branch] {
        let position = |offset| self.branches.partition_point(|branch| branch.span.start < offset);
        &self.branches[position(span.start)..position(span.end)]
    }

    pub fn comments_in(&self, span: &Span) -> &[Span] {
        let position = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[position(span.start)..position(span.end)]
    }

    /// The branches around `offset`, innermost first, but for an include guard.
    pub fn branches_around(&self, offset: usize) -> impl Iterator<Item = &Branch> {
        let around = self
            .branches_in(&(0..offset))
            .iter()
            .rev()
            .filter(move |branch| offset < branch.span.end);
        around.filter(|branch| !self.is_include_guard(branch))
    }

    /// Whether every way through an `#if` meets one of the offsets, or an `#error`.
    pub fn is_on_every_side(&self, group: usize, marks: &[usize]) -> bool {
        let errors = self.directives.iter().filter(|it| it.name() == "error");
        let all = marks.iter().copied().chain(errors.map(|it| it.span.start + 1));
        let mut sides = self.branches[group..].iter().filter(|side| side.group == group);
        let is_met = |side: &Branch| {
            all.clone().filter(|mark| side.span.contains(mark)).any(|mark| {
                let inner =
                    self.branches_around(mark).take_while(|it| it.directive != side.directive);
                inner.last().is_none_or(|nested| self.is_on_every_side(nested.group, marks))
            })
        };
        sides.clone().any(|side| self.directives[side.directive].name() == "else")
            && sides.all(is_met)
    }

    /// The macro that keeps the file from being read twice.
    pub fn include_guard(&self) -> Option<&str> {
        let first = self.branches.first().filter(|first| self.is_include_guard(first))?;
        Some(self.directives[first.directive + 1].tokens().text(1))
    }

    fn is_include_guard(&self, branch: &Branch) -> bool {
        let is_blank = |code: &str| code.trim_start().is_empty();
        let is_define = |directive: &Directive| directive.name() == "define";
        let defines = self.directives.get(branch.directive + 1).filter(|next| is_define(next));
        branch.group == 0
            && defines.is_some_and(|define| {
                let words = define.tokens();
                let test = self.directives[branch.directive].tokens();
                let tested = test.iter().skip(1).filter(|it| it.is_name() && it.text != "defined");
                tested.map(|it| it.text).eq([words.text(1)]) && matches!(words.text(2), "" | "1")
            })
            && is_blank(&self.code[..branch.span.start])
            && is_blank(&self.code[branch.span.end..])
            && !self.directives_in(&(branch.span.end..self.code.len())).iter().any(is_define)
    }
}

/// Whether the gap between two lexemes holds a line end that no backslash hides.
fn ends_line(gap: &[u8]) -> bool {
    let continued =
        |newline: usize| gap[..newline].ends_with(b"\\") || gap[..newline].ends_with(b"\\\r");
    (0..gap.len()).any(|index| gap[index] == b'\n' && !continued(index))
}

fn mask_lexeme(lexeme: Lexeme, source: &[u8], masked: &mut [u8]) {
    if lexeme == Lexeme::Literal {
        masked.fill(b' ');
        masked[0] = b'"';
        masked[source.len() - 1] = b'"';
        return;
    }
    for (masked, &byte) in masked.iter_mut().zip(source) {
        *masked = if byte.is_ascii() { byte } else { b'A' + byte % 26 };
    }
}

fn branches(directives: &[Directive], end: usize) -> Vec<Branch> {
    let (mut branches, mut open) = (Vec::<Branch>::new(), Vec::<usize>::new());
    for (index, directive) in directives.iter().enumerate() {
        let (name, start) = (directive.name(), directive.span.start);
        let mut group = name.starts_with("if").then_some(branches.len());
        if (name.starts_with("el") || name == "endif")
            && let Some(previous) = open.pop()
        {
            branches[previous].span.end = start;
            group = (name != "endif").then_some(branches[previous].group);
        }
        if let Some(group) = group {
            open.push(branches.len());
            branches.push(Branch { span: start..end, directive: index, group });
        }
    }
    branches
}

/// Under `#if 0`, or after `#if 1`.
fn is_dead(branch: &Branch, branches: &[Branch], directives: &[Directive]) -> bool {
    let tests = |branch: &Branch, words: [&str; 2]| {
        let directive = &directives[branch.directive];
        let condition = directive.code[1..].trim_start()[directive.name().len()..]
            .trim_matches([' ', '(', ')']);
        matches!(directive.name(), "if" | "elif")
            && words.iter().any(|word| {
                condition.strip_prefix(word).is_some_and(|rest| {
                    rest.is_empty()
                        || (*word == "0"
                            && rest.trim_start().starts_with("&&")
                            && !rest.contains("||"))
                })
            })
    };
    let first = &branches[branch.group];
    tests(branch, ["0", "false"])
        || (first.directive != branch.directive && tests(first, ["1", "true"]))
}

/// Each side of an `#if` starts from the braces that were open before it.
fn pair_braces(masked: &[u8], positions: &[usize], directives: &[Directive]) -> Vec<Brace> {
    let mut braces: Vec<Brace> = Vec::new();
    let (mut open, mut saved) = (None, Vec::new());
    let mut directives = directives.iter().peekable();
    for &position in positions {
        while let Some(directive) = directives.next_if(|directive| directive.span.start < position)
        {
            match directive.name() {
                "endif" => drop(saved.pop()),
                name if name.starts_with("if") => saved.push(open),
                name if name.starts_with("el") => open = saved.last().copied().unwrap_or(open),
                _ => {}
            }
        }
        match (masked[position], open) {
            (b'{', _) => {
                braces.push(Brace { span: position..masked.len(), parent: open });
                open = Some(braces.len() - 1);
            }
            (b'}', Some(index)) => {
                braces[index].span.end = position + 1;
                open = braces[index].parent;
            }
            _ => {}
        }
    }
    braces
}

//! Keeps the constants, typedefs and macros in use that only the removed code is certain to use.

use itertools::Itertools;
use shiftlint_fixes::{Expression, Statement};
use shiftlint_project::{Symbol, SymbolKind};
use shiftlint_site::Site;
use shiftlint_syntax::{
    ASSIGNMENTS, Language, Token, Tokens, find_word, function_around, is_unit, names_integer,
    tokenize,
};

use crate::repair::attempt::Caveat;
use crate::repair::removal::{Leftovers, Removal, discard};

/// No declarator follows these. `*`, `&`, `>` and `>>` may end a type.
const BEFORE_OPERAND: &str = "= == != < <= >= << + - / % | ^ += -= *= /= %= |= &= <<= >>= return";
/// A macro with one of these is no plain expression.
const STATEMENT_WORDS: [&str; 10] =
    [";", "{", "++", "--", "if", "else", "while", "for", "break", "return"];

/// Whether the code at `offset` is under no `#if` that the loop is not under.
pub(super) fn is_unconditional(site: &Site, offset: usize) -> bool {
    let mut branches = site.body.text.branches_around(offset);
    branches.all(|branch| branch.span.contains(&site.candidate.region.start))
}

pub(super) fn keep_definitions(removal: &Removal, leftovers: &mut Leftovers) {
    let (body, symbols) = (removal.site.body, removal.site.symbols);
    let mut used = symbols.names_behind_macros(removal.written.iter().cloned());
    for index in removal.dropped_names() {
        let name = body.tokens[index].text;
        if !used.insert(name.to_owned()) {
            continue;
        }
        let path = body.spelling(&removal.path_to(index).span());
        if !symbols.is_macro(name) {
            leftovers.before_stores.extend(unused(removal, name).map(|symbol| match symbol.kind {
                SymbolKind::Type(_) => Statement::DiscardType(Expression::quoted(&path)),
                _ => discard(&path),
            }));
            continue;
        }
        let behind = symbols.names_behind_macros([name.to_owned()].into_iter());
        let newly_used = behind.iter().sorted().filter(|it| used.insert((*it).clone()));
        let hidden = newly_used.filter_map(|it| Some((unused(removal, it)?, it))).collect_vec();
        if hidden.is_empty() && unused(removal, name).is_none() {
            continue;
        }
        let Some(statement) = macro_use(removal, index, &behind.iter().collect_vec()) else {
            leftovers.assumptions.push(Caveat::LeftUnused(path));
            continue;
        };
        // To clang, a constant that stands only in a `sizeof` is not needed.
        if matches!(statement, Statement::DiscardType(_)) {
            let constants =
                hidden.iter().filter(|it| matches!(it.0.kind, SymbolKind::Constant { .. }));
            leftovers.before_stores.extend(constants.map(|it| discard(it.1)));
        }
        leftovers.before_stores.push(statement);
    }
}

/// A statement that expands the macro at this token index and has no effect.
fn macro_use(removal: &Removal, index: usize, behind: &[&String]) -> Option<Statement> {
    let (site, tokens) = (removal.site, &removal.site.body.tokens);
    let name = site.environment.get(tokens[index].text)?.name.as_str();
    let own = site.symbols.macro_texts(name);
    let is_called = own.iter().any(|text| text.starts_with('('));
    let call = &tokens[index..=if is_called { tokens.closing(index + 1) } else { index }];
    let inner = behind.iter().flat_map(|name| site.symbols.macro_texts(name));
    let expansion = own.iter().cloned().chain(inner).join(" ");
    let expansion = tokenize(&expansion, 0, Language::C);
    let acts = |word: &&str| call.has(word) || expansion.has(word);
    let loses_scope = |token: &Token| {
        site.body.binding_at(token.start).is_some_and(|id| {
            removal.undeclared.contains(&id)
                || removal.span.contains(&site.body.bindings[id].name.start)
        })
    };
    if own.iter().any(|text| text.trim().is_empty())
        || ASSIGNMENTS.iter().chain(&STATEMENT_WORDS).any(acts)
        || call.iter().any(loses_scope)
    {
        return None;
    }
    let names_type = |token: &Token| {
        names_integer(token.text)
            || site.environment.get(token.text).is_some_and(|it| it.aliased.is_some())
    };
    let call = Expression::quoted(&site.body.spelling(&call.span()));
    let is_unevaluated = is_called
        || expansion.first().is_some_and(names_type)
        || expansion.last().is_some_and(names_type);
    Some(if is_unevaluated {
        Statement::DiscardType(call)
    } else {
        Statement::Discard(call.passed_to(""))
    })
}

/// The file's definition of the name, if some build may warn that nothing uses it any more.
fn unused(removal: &Removal, name: &str) -> Option<Symbol> {
    let (site, text) = (removal.site, removal.site.body.text);
    let definitions = site.symbols.own_symbols(name, removal.span.start);
    let is_warned_of = |symbol: &&Symbol| match symbol.kind {
        SymbolKind::Constant { .. } => true,
        SymbolKind::Type(_) => symbol.block.is_some(),
        SymbolKind::Macro { .. } => is_unit(&site.symbols.own.source.path),
        _ => false,
    };
    let symbol = definitions.iter().find(is_warned_of)?;
    let mut uses = find_word(text.code.as_bytes(), name).filter(|&at| at > symbol.offset);
    let is_used =
        definitions.len() == 1 && uses.any(|at| is_certain_use(removal, name, symbol, at));
    (!is_used).then(|| symbol.clone())
}

/// Whether every build takes the word at `offset` for a use of `symbol`, after any fixes.
fn is_certain_use(removal: &Removal, name: &str, symbol: &Symbol, offset: usize) -> bool {
    let (site, text, own) = (removal.site, removal.site.body.text, &removal.site.body.function);
    let is_own = (own.header.start..own.body.end).contains(&offset);
    // The function, or else the declaration.
    let extent = match function_around(text, offset) {
        Some(function) => function.header.start..function.body.end,
        None => text.lead_up_to(offset).start..offset + name.len(),
    };
    let may_go = match is_own {
        true => removal.may_remove(offset),
        false => removal.hits.iter().any(|hit| extent.contains(&hit.start())),
    };
    let meant = site.symbols.own_symbols(name, offset);
    if may_go
        || !is_unconditional(site, offset)
        || !matches!(&meant[..], [it] if it.offset == symbol.offset)
    {
        return false;
    }
    let tokens = text.tokens(&extent);
    let index = tokens.partition_point(|token| token.start < offset);
    // Any call may be one of a macro that is not at hand, and may even hold whole functions.
    let is_call = |open: usize| {
        tokens.text(open) == "("
            && tokens[..open].last().is_some_and(Token::is_name)
            && !matches!(tokens.before(open), "if" | "while" | "for" | "switch" | "return")
    };
    let earlier = |byte| memchr::memchr_iter(byte, &text.code.as_bytes()[..extent.start]).count();
    let mut brackets = std::iter::successors(tokens.enclosing(index), |&it| tokens.enclosing(it));
    let is_in_call =
        !own.header.contains(&offset) && (brackets.any(is_call) || earlier(b'(') != earlier(b')'));
    // A template may never be instantiated.
    let is_in_template =
        !is_own && text.braces_around(offset).any(|it| text.header_of(it).has("template"));
    // A local or a member may have the constant's name.
    let may_be_namesake = |index: usize| {
        tokens[index].text == name
            && tokens[index].start != symbol.offset
            && !(is_own && removal.may_remove(tokens[index].start))
            && !BEFORE_OPERAND.split(' ').contains(&tokens.before(index))
            && tokens[index.saturating_sub(3)..index].joined() != "(void)"
    };
    let is_constant = matches!(symbol.kind, SymbolKind::Constant { .. });
    !(is_in_call || (is_constant && (is_in_template || (0..tokens.len()).any(may_be_namesake))))
}

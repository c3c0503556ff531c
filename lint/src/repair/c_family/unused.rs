//! Keeps the constants and local typedefs in use that only the removed code is certain to use.

use itertools::Itertools;
use shiftlint_fixes::{Expression, Statement};
use shiftlint_project::{Symbol, SymbolKind};
use shiftlint_site::Site;
use shiftlint_syntax::{Token, Tokens, Use, find_word, function_around};

use crate::repair::attempt::Caveat;
use crate::repair::language::Repairer;
use crate::repair::removal::{Leftovers, Removal, discard};

/// No declarator follows these. `*`, `&`, `>` and `>>` may end a type.
const BEFORE_OPERAND: &str = "= == != < <= >= << + - / % | ^ += -= *= /= %= |= &= <<= >>= return";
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
        let own = (name.to_owned(), body.spelling(&removal.path_to(index).span()));
        let behind =
            symbols.names_behind_macros([name.to_owned()].into_iter()).into_iter().sorted();
        let hidden = behind.filter(|it| used.insert(it.clone())).map(|it| (it.clone(), it));
        for (index, (name, path)) in [own].into_iter().chain(hidden).enumerate() {
            match unused(removal, &name) {
                None => {}
                // A build whose macro does not name it may not have it.
                Some(symbol) if index > 0 && !is_unconditional(removal.site, symbol.offset) => {
                    leftovers.assumptions.push(Caveat::LeftUnused(path))
                }
                Some(Symbol { kind: SymbolKind::Type(_), .. }) => {
                    leftovers.before_stores.push(Statement::DiscardType(Expression::quoted(&path)))
                }
                Some(_) => leftovers.before_stores.push(discard(&path)),
            }
        }
    }
}

/// The loop's test may have been the only read that every build has of a local that it sets.
pub(super) fn keep_stores_read(
    language: &dyn Repairer,
    removal: &Removal,
    leftovers: &mut Leftovers,
) {
    let body = removal.site.body;
    for variable in removal.site.variables.iter().filter(|it| it.is_written && it.is_live) {
        let Some(binding) = variable.binding.filter(|_| !variable.escapes) else { continue };
        let outside = body.bindings[binding].mentions.iter().map(|&it| (body.tokens[it].start, it));
        let reads = outside.filter(|it| !removal.span.contains(&it.0));
        let reads = reads.filter(|it| body.use_at(it.1) != Use::Overwritten).collect_vec();
        if !reads.is_empty() && !reads.iter().any(|it| language.is_in_every_build(it.0)) {
            leftovers.after_stores.push(discard(&variable.text));
        }
    }
}

/// The file's definition of the name, if some build may warn that nothing uses it any more.
fn unused(removal: &Removal, name: &str) -> Option<Symbol> {
    let (site, text) = (removal.site, removal.site.body.text);
    let definitions = site.symbols.own_symbols(name, removal.span.start);
    let is_warned_of = |symbol: &&Symbol| match symbol.kind {
        SymbolKind::Constant { .. } => true,
        SymbolKind::Type(_) => symbol.block.is_some(),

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

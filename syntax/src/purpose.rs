//! Signs that a loop is there on purpose: as the twin of a builtin, or as a test's oracle.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::body::Body;
use crate::candidate::Candidate;
use crate::declaration::names_integer;
use crate::edit::Span;
use crate::text::{Branch, find_word};
use crate::tokens::{Token, Tokens};
use crate::tree::{Node, NodeKind};

static BIT_SCAN: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?i-u)c[lt]z|lzcnt|_bsr|bit_?scan|countl_zero|bit_width|bit_ceil|leading_?zero|popcount|popcnt|\bilog|\bfls|next_power_of_two";
    Regex::new(names).expect("a valid pattern")
});

/// What compilers call where the machine has no instruction for a count, a division or a shift.
pub static RUNTIME_HELPER: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?-u)\b__((clz|u?div|u?mod|u?divmod|mul|lshr|ash[lr])[hsdt]i[234]|aeabi_(u?[il]div\w*|l(mul|ls[lr]|asr)))\b";
    Regex::new(names).expect("a valid pattern")
});

/// Words in a function's name that say it stands beside a faster one.
const TWIN_WORDS: [&str; 10] = [
    "fallback",
    "constexpr",
    "portable",
    "slow",
    "naive",
    "reference",
    "oracle",
    "software",
    "generic",
    "compiletime",
];

/// Why a loop is taken to stand in for a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Twin {
    #[error("it is the portable branch beside a bit-counting builtin")]
    PortableBranch,
    #[error("a bit-counting builtin serves every other case, or it runs only in the compiler")]
    CompileTime,
    #[error("its name marks it as the twin of a bit-counting builtin")]
    Named,
    #[error("it is the compiler's own runtime helper, which the rewrite may call")]
    RuntimeHelper,
}

/// What a fix assumes of a loop that may be there on purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Oracle {
    #[error("the loop is not a test's oracle")]
    InTest,
    #[error("the loop is not there on purpose, although its function is named `{0}`")]
    Named(&'static str),
}

fn attribute_marks_test(header: &[Token]) -> bool {
    (0..header.len())
        .filter(|&index| header.text(index) == "#" && header.text(index + 1) == "[")
        .any(|index| {
            let attribute = &header[index..=header.closing(index + 1)];
            let names_test =
                attribute.iter().any(|token| token.text.ends_with("test") || token.text == "bench");
            names_test && !attribute.has("not") && !attribute.has("cfg_attr")
        })
}

/// Whether the path, from the project's folder, is that of a test.
pub fn is_test_path(path: &Path) -> bool {
    let is_test = |word: &str| {
        matches!(
            word,
            "test"
                | "tests"
                | "testing"
                | "unittest"
                | "unittests"
                | "testsuite"
                | "selftests"
                | "fuzz"
        )
    };
    let folders =
        path.parent().into_iter().flat_map(Path::iter).map(|folder| folder.to_string_lossy());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let words: Vec<&str> = stem.split(['_', '-', '.']).collect();
    folders.into_iter().any(|folder| is_test(&folder.to_lowercase()))
        || (words.len() > 1 && [words[0], words[words.len() - 1]].into_iter().any(is_test))
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

impl Body<'_> {
    fn scans_bits(&self, span: &Span) -> bool {
        BIT_SCAN.is_match(&self.text.code[span.clone()])
            || self
                .text
                .directives_in(span)
                .iter()
                .any(|directive| BIT_SCAN.is_match(&directive.code))
    }

    fn twin_word(&self) -> Option<&'static str> {
        let name = self.name().to_lowercase().replace('_', "");
        TWIN_WORDS.into_iter().find(|word| name.contains(word))
    }

    /// Why the candidate is the portable or compile-time twin of a builtin, if it is.
    pub fn twin_reason(&self, candidate: &Candidate) -> Option<Twin> {
        if RUNTIME_HELPER.is_match(self.name()) {
            Some(Twin::RuntimeHelper)
        } else if self.has_conditional_twin(candidate) {
            Some(Twin::PortableBranch)
        } else if candidate.form.operand().is_some() {
            // No compiler takes a logarithm or a string for want of a builtin.
            None
        } else if self.header.has("consteval") || self.has_twin_statement(candidate) {
            Some(Twin::CompileTime)
        } else if self.twin_word().is_some() && self.scans_bits(&(0..self.text.code.len())) {
            Some(Twin::Named)
        } else {
            None
        }
    }

    /// Another Rust function of this name, for another `cfg`, that counts bits.
    fn has_gated_twin(&self) -> bool {
        let (text, name) = (self.text, self.name());
        let body_after =
            |start| text.braces.get(text.braces.partition_point(|brace| brace.span.start < start));
        let namesakes = find_word(text.code.as_bytes(), name)
            .filter(|&start| text.code[..start].ends_with("fn "));
        let mut bodies =
            namesakes.filter_map(body_after).filter(|brace| brace.span != self.function.body);
        self.header.has("cfg")
            && !name.is_empty()
            && bodies.any(|brace| self.scans_bits(&brace.span))
    }

    /// Whether `own`, a branch around the loop, is for builds that lack a bit-counting builtin.
    fn is_fallback_branch(&self, own: &Branch) -> bool {
        let text = self.text;
        let group = text.branches[own.group..].iter().take(64);
        let mut others =
            group.filter(|side| side.group == own.group && side.span != own.span).peekable();
        if others.peek().is_none() {
            let test = &text.directives[own.directive];
            return BIT_SCAN.is_match(&test.code)
                && (test.name() == "ifndef" || test.code.contains('!'));
        }
        let is_in_function = self.header.first().is_some_and(|first| first.start < own.span.start);
        let replaces_function = |side: &Branch| {
            find_word(text.code[side.span.clone()].as_bytes(), self.name()).next().is_some()
                || text
                    .directives_in(&side.span)
                    .iter()
                    .any(|directive| directive.name() == "define")
        };
        others
            .any(|side| (is_in_function || replaces_function(side)) && self.scans_bits(&side.span))
    }

    fn has_conditional_twin(&self, candidate: &Candidate) -> bool {
        let mut branches = self.text.branches_around(candidate.region.start);
        self.has_gated_twin() || branches.any(|own| self.is_fallback_branch(own))
    }

    /// Whether an `if` tests only names that are the same for every value and every instantiation,
    /// such as `kIsArchAmd64`.
    fn tests_a_switch(&self, test: &Node, candidate: &Candidate) -> bool {
        let tokens = test.condition.as_ref().map_or(&[][..], |span| self.tokens_in(span));
        let is_fixed = |(index, token): (usize, &Token)| {
            let local = self.binding_at(token.start).map(|id| &self.bindings[id]);
            match local {
                _ if !token.is_name() => token.text != "<" && token.text != ".",
                Some(local) => {
                    local.declared.is_const
                        && local.init.as_ref().is_some_and(|init| {
                            self.tokens_in(init)
                                .iter()
                                .all(|it| self.binding_at(it.start).is_none())
                        })
                }
                None if tokens.before(index.max(1) - 1) == "sizeof" => {
                    token.text == "void" || names_integer(token.text)
                }
                None => {
                    token.text == "sizeof"
                        || !(self.header.has(token.text)
                            || self.tokens_in(&candidate.region).has(token.text)
                            || token.text.ends_with("is_constant_evaluated"))
                }
            }
        };
        !tokens.is_empty() && tokens.iter().enumerate().all(is_fixed)
    }

    /// A twin within the function: in the other branch of a test on the build, or returned before.
    fn has_twin_statement(&self, candidate: &Candidate) -> bool {
        let is_compile_time = |condition: &[Token]| {
            condition.iter().any(|token| {
                token.text.ends_with("is_constant_evaluated") || token.text == "consteval"
            })
        };
        let is_sole = |condition: &[Token]| {
            !["&&", "||", "sizeof"].iter().any(|operator| condition.has(operator))
        };
        let user = candidate.region.start;
        let chain = std::iter::once(candidate.first).chain(self.ancestors(candidate.first));
        chain.into_iter().any(|child| {
            let returned_before = self.siblings(child).0.iter().rev().take(8).any(|&earlier| {
                let node = &self.nodes[earlier];
                let condition =
                    node.condition.as_ref().map_or(&[][..], |span| self.tokens_in(span));
                let serves_all = match node.kind {
                    NodeKind::If => {
                        let is_build_test = is_sole(condition)
                            && (is_compile_time(condition) || condition.has("cfg"));
                        (is_build_test || self.tests_a_switch(node, candidate))
                            && self.returns_in(&node.span)
                    }
                    NodeKind::Return | NodeKind::Block => self.is_conditional(&node.span, user),
                    _ => false,
                };
                serves_all && self.scans_bits(&node.span)
            });
            let beside =
                self.nodes[child].parent.map(|parent| &self.nodes[parent]).is_some_and(|outer| {
                    let head = self.tokens_in(
                        &(outer.span.start
                            ..outer
                                .then
                                .map_or(outer.span.start, |then| self.nodes[then].span.start)),
                    );
                    let is_build_test = head.has("cfg")
                        || head.iter().any(|token| token.text.ends_with("_feature_detected"));
                    match outer.kind {
                        NodeKind::If if is_compile_time(head) => {
                            is_sole(head) && (outer.then == Some(child)) != head.has("!")
                        }
                        // What a fix leaves to the types that its closed form does not serve.
                        NodeKind::If if head.joined().ends_with(") <=8)") && head.has("sizeof") => {
                            outer.otherwise == Some(child)
                        }
                        NodeKind::If if is_build_test => self.scans_bits(&outer.span),
                        NodeKind::If => {
                            let mut branches = [outer.then, outer.otherwise].into_iter().flatten();
                            self.tests_a_switch(outer, candidate)
                                && branches
                                    .any(|it| it != child && self.scans_bits(&self.nodes[it].span))
                        }
                        NodeKind::Block => {
                            self.tokens.before(self.index_at(self.nodes[child].span.start)) == "]"
                                && self.is_conditional(&self.nodes[child].span, usize::MAX)
                                && self.scans_bits(&outer.span)
                        }
                        _ => false,
                    }
                });
            // tree-sitter does not know `if consteval`.
            let is_consteval = self.tokens.before(self.index_at(self.nodes[child].span.start))
                == "consteval"
                && self.tokens.before(self.index_at(self.nodes[child].span.start) - 1) == "if";
            returned_before || beside || is_consteval
        })
    }

    /// Why a fix may defeat the loop's purpose, as an assumption.
    pub fn oracle_assumption(&self, is_test_file: bool) -> Option<Oracle> {
        let name = self.name();
        let is_test_macro =
            !name.contains(char::is_lowercase) && (name.contains("TEST") || name == "SCENARIO");
        let is_test = is_test_file
            || is_test_macro
            || name.to_lowercase().starts_with("test")
            || (self
                .text
                .braces_around(self.function.body.start + 1)
                .any(|brace| attribute_marks_test(&self.text.header_of(brace))));
        if is_test {
            return Some(Oracle::InTest);
        }
        self.twin_word().map(Oracle::Named)
    }
}

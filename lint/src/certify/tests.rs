//! Correct fixes are certified by the real clang, and no mutant of one is.
//!
//! A fix is written into its source: `«old→new»` is the loop and its rewrite, and `‹old→new›` is
//! another edit. A mutant is the same text with one piece replaced.

use itertools::Itertools;
use shiftlint_lowering::Worker;
use shiftlint_project::BuildSettings;
use shiftlint_recurrence::certificate::Mismatch;
use shiftlint_recurrence::{Fault, Refutation};

use self::Why::*;
use super::certification::Certificate;
use super::{Certification, Refusal};
use crate::change::Change;
use crate::open_file::BuildContext;
use crate::{Edit, Linter, Options, Settings, Source};

/// What `@LOOP` and `@FORM` stand for. Both leave the count in `n`; only the loop changes `v`.
const LOOP: &str = "while (v >= 128) { v >>= 7; n++; }";
const FORM: &str = "n += (63 - __builtin_clzll(v | 1)) / 7;";

/// The source, and a change for each rewrite in it. Another edit belongs to the next rewrite.
fn read(marked: &str) -> (String, Vec<Change>) {
    let marked = marked.replace("@LOOP", LOOP).replace("@FORM", FORM);
    let marked = format!("typedef unsigned long long u64;\n{marked}\n");
    let (mut text, mut edits, mut changes) = (String::new(), Vec::new(), Vec::<Change>::new());
    let mut rest = &*marked;
    while let Some(at) = rest.find(['«', '‹']) {
        let (plain, edit) = rest.split_at(at);
        let is_rewrite = edit.starts_with('«');
        let (edit, after) = edit.trim_start_matches(['«', '‹']).split_once(['»', '›']).unwrap();
        let (old, new) = edit.split_once('→').unwrap();
        text.extend([plain, old]);
        let region = text.len() - old.len()..text.len();
        edits.push(Edit::new(region.clone(), new));
        if is_rewrite {
            let init = old
                .starts_with("for (")
                .then(|| region.start + 5..region.start + old.find(';').unwrap());
            let (rewrite, edits) = (edits.len() - 1, std::mem::take(&mut edits));
            let kept_init = init.clone().and_then(|init| new.find(&format!("{};", &text[init])));
            changes.push(Change { edits, region, init, kept_init, rewrite, ..Change::default() });
        }
        rest = after;
    }
    changes.last_mut().unwrap().edits.extend(edits);
    (text + rest, changes)
}

fn verdicts(name: &str, marked: &str) -> Vec<Certification> {
    let (text, changes) = read(marked);
    let folder = tempfile::tempdir().unwrap();
    let source = Source::new(folder.path().join(name), text.into_bytes());
    let options = Options { no_cache: true, ..Options::default() };
    let linter = Linter::with_worker(options, Worker::in_process()).unwrap();
    let settings = Settings {
        build: BuildSettings { clang_flags: vec!["-std=c++20".into()], ..Default::default() },
        ..Settings::default()
    };
    let context = BuildContext::of(&linter.tools, &source, &settings).unwrap();
    let results = linter.tools.try_each(&source, &context, &changes.iter().collect_vec()).unwrap();
    results.into_iter().map(|(verdict, _)| verdict).collect()
}

/// The refusal that a mutant must get.
#[derive(Clone, Copy, Debug)]
enum Why {
    /// The prover has an input for which the result differs.
    Differs,
    /// The prover has an input for which the rewrite has undefined behaviour.
    Undefined,
    Signature,
    Steps,
    Operand,
    SideEffect,
    Aliasing,
    /// The new type has this in it.
    Type(&'static str),
    /// The compiler's message has this in it.
    Says(&'static str),
}

impl Why {
    fn is(self, refusal: &Refusal) -> bool {
        match (self, refusal) {
            (Type(text), Refusal::Type { after, .. }) => after.contains(text),
            (Says(text), Refusal::Diagnostic(message)) => message.contains(text),
            (_, Refusal::Mismatch(mismatch)) => matches!(
                (self, mismatch),
                (Differs, Mismatch::Result(Refutation::Differs(_)))
                    | (Undefined, Mismatch::Result(Refutation::Faults(_, Fault::Undefined)))
                    | (Signature, Mismatch::Signature)
                    | (Steps, Mismatch::Steps)
                    | (Operand, Mismatch::Operand)
                    | (SideEffect, Mismatch::SideEffect)
                    | (Aliasing, Mismatch::Aliasing)
            ),
            _ => false,
        }
    }
}

#[track_caller]
fn certificate(name: &str, marked: &str) -> Certificate {
    match &verdicts(name, marked)[..] {
        [Certification::Certified(certificate)] if certificate.functions > 0 => certificate.clone(),
        other => panic!("{other:?} for\n{marked}"),
    }
}

/// `correct` is certified for every input, and each replacement in it is refused.
#[track_caller]
fn only_the_fix_passes(name: &str, correct: &str, mutants: &[(&str, &str, Why)]) {
    let Certificate { excluded, adds_access, .. } = certificate(name, correct);
    assert!(excluded.is_empty() && !adds_access, "{excluded:?}, {adds_access}");
    let fault = |&(old, new, why): &(&str, &str, Why)| {
        assert_eq!(correct.matches(old).count(), 1, "{old}");
        match &verdicts(name, &correct.replace(old, new))[..] {
            [Certification::Refused { refusal, .. }] if why.is(refusal) => None,
            other => Some(format!("`{old}` to `{new}`: {other:?}, not {why:?}")),
        }
    };
    let faults = mutants.iter().filter_map(fault).join("\n");
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_wrong_constant() {
    let fix =
        "int f(u64 v) { int n = 1; «@LOOP→n += (63 - __builtin_clzll(v | 1)) / 7;» return n; }";
    let mutants = [
        ("63", "64", Differs),
        ("/ 7", "/ 8", Differs),
        ("| 1", "| 128", Differs),
        ("n +=", "n =", Differs),
        ("v | 1", "v", Undefined),
        ("(v | 1)", "((unsigned)v | 1)", Differs),
        ("/ 7", "/ 7 + (v == 0x123456789abc)", Differs),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_dropped_update_of_a_live_variable() {
    let update = " v >>= 7 * (n - 1);";
    for user in ["return v + (u64)n;", "use(v); return (u64)n;", "kept = v; return (u64)n;"] {
        let fix = format!(
            "void use(u64); u64 kept; u64 f(u64 v) {{ int n = 1; «@LOOP→@FORM{update}» {user} }}"
        );
        let mutants = [(update, "", Differs), (update, " v &= 127;", Differs)];
        only_the_fix_passes("a.c", &fix, &mutants);
    }
}

#[test]
fn a_variable_that_only_an_outer_loop_reads() {
    let fix = "int f(u64 v, int rounds) { int all = 0; while (rounds--) { int n = 1; \
               «@LOOP→@FORM v >>= 7 * (n - 1);» all ^= n; } return all; }";
    only_the_fix_passes("a.c", fix, &[(" v >>= 7 * (n - 1);", "", Differs)]);
}

#[test]
fn a_variable_that_only_a_destructor_reads() {
    let fix = "struct Log { u64 *seen; ~Log(); };\n\
        int f(u64 v) { Log log{&v}; int n = 1; «@LOOP→@FORM v >>= 7 * (n - 1);» return n; }";
    only_the_fix_passes("a.cc", fix, &[(" v >>= 7 * (n - 1);", "", Differs)]);
}

#[test]
fn a_dropped_or_misplaced_store() {
    let fix = "int other;\nvoid f(u64 v, unsigned *size) {\n\
        «do { v >>= 7; ++*size; } while (v);→*size += (unsigned)(70 - __builtin_clzll(v | 1)) / 7;» }";
    let mutants = [
        ("*size += (unsigned)(70 - __builtin_clzll(v | 1)) / 7;", "(void)size; (void)v;", Steps),
        ("*size +=", "*size =", Differs),
        ("*size +=", "size[1] +=", Differs),
        ("/ 7;", "/ 7; other = 0;", Aliasing),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_store_beside_the_loop() {
    let fix = "int done; int f(u64 v) { int n = 1; «@LOOP→@FORM» done = 1; return n; }";
    let mutants = [
        ("done = 1;", "‹done = 1;→›", Steps),
        ("done = 1;", "done = ‹1→2›;", Operand),
        ("done = 1;", "‹done→*(volatile int *)&done› = 1;", Steps),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_store_that_the_loop_may_not_make_is_noted() {
    let fix = "void f(u64 v, unsigned *n) { «while (v >= 128) { v >>= 7; ++*n; }→\
               if (v >= 128) *n += (unsigned)(63 - __builtin_clzll(v | 1)) / 7;» }";
    assert!(!certificate("a.c", fix).adds_access);
    assert!(certificate("a.c", &fix.replace("if (v >= 128) ", "")).adds_access);
}

#[test]
fn places_that_may_be_one_object() {
    let fix = "struct s { u64 v, n; };\nvoid f(struct s *a, struct s *b) { (void)b;\n\
        «do { a->v >>= 7; a->n++; } while (a->v);→\
        a->n += (u64)(70 - __builtin_clzll(a->v | 1)) / 7; a->v = 0;» }";
    only_the_fix_passes("a.c", fix, &[(" a->v = 0;", "", Differs)]);
    let shared = verdicts("a.c", &fix.replace("a->n", "b->n"));
    assert!(matches!(&shared[0], Certification::Refused { refusal, .. } if Aliasing.is(refusal)));
}

#[test]
fn another_return_type() {
    let fix = "auto f(u64 v) { ‹long n = 1;→› «@LOOP return n;→\
               return 1L + (63 - __builtin_clzll(v | 1)) / 7;» }";
    let mutants = [
        ("1L", "1", Type("int (")),
        // These two have the IR of the right fix.
        ("1L", "1LL", Type("long long (")),
        (
            "1L + (63 - __builtin_clzll(v | 1))",
            "1UL + unsigned(63 - __builtin_clzll(v | 1))",
            Type("unsigned long ("),
        ),
    ];
    only_the_fix_passes("a.cc", fix, &mutants);
}

#[test]
fn another_type_of_a_variable() {
    let fix = "long long f(u64 v) { ‹long n = 1;→› «@LOOP→\
               long n = 1 + (63 - __builtin_clzll(v | 1)) / 7;» return n; }";
    let mutants =
        [("→long n", "→auto n", Type("int")), ("→long n", "→long long n", Type("long long"))];
    only_the_fix_passes("a.cc", fix, &mutants);
}

#[test]
fn another_linkage() {
    let fix = "int f(u64 v) { int n = 1; «@LOOP→@FORM» return n; }\nint g(void) { return f(1); }";
    only_the_fix_passes("a.c", fix, &[("int f", "‹int→static int› f", Signature)]);
}

#[test]
fn a_declaration_moved_past_a_goto() {
    let fix =
        "int f(u64 v, int skip) { int n = 1; if (skip) goto out; «@LOOP→@FORM» out: return n; }";
    let old = "int n = 1; if (skip) goto out; «@LOOP→";
    let moved = "‹int n = 1;→› if (skip) goto out; «@LOOP→int n = 1; ";
    only_the_fix_passes("a.cc", fix, &[(old, moved, Says("cannot jump"))]);
    // C allows the jump, and leaves `n` without a value.
    only_the_fix_passes("a.c", fix, &[(old, moved, Says("uninitialized"))]);
    let unwarned = format!("#pragma clang diagnostic ignored \"-Wuninitialized\"\n{fix}");
    only_the_fix_passes("a.c", &unwarned, &[(old, moved, Operand)]);
}

#[test]
fn a_temporary_that_hides_a_global() {
    let fix = "int bits;\nint f(u64 v) { int n = 1; \
        «@LOOP→int top = 63 - __builtin_clzll(v | 1); n += top / 7;» return n ^ bits; }";
    let old = "top = 63 - __builtin_clzll(v | 1); n += top";
    let hiding = old.replace("top", "bits");
    only_the_fix_passes("a.c", fix, &[(old, &hiding, Says("-Wshadow"))]);
    let unwarned = format!("#pragma clang diagnostic ignored \"-Wshadow\"\n{fix}");
    only_the_fix_passes("a.c", &unwarned, &[(old, &hiding, Steps)]);
}

#[test]
fn a_call_in_the_first_clause_of_a_for() {
    let fix = "u64 next(void), last(void);\nint f(u64 v) { int n = 1; \
        «for (v ^= next(); v >= 128; v >>= 7) n++;→{ v ^= next(); @FORM }» return n; }";
    let mutants = [
        ("{ v ^= next();", "{", Steps),
        ("{ v ^= next();", "{ v ^= last();", Steps),
        ("{ v ^= next();", "{ v ^= next(); next();", SideEffect),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_rewrite_may_start_with_the_first_clause_of_a_for() {
    let fix = "u64 next(void);\nint f(u64 v) { int n = 1; \
        «for (v ^= next(); v >= 128; v >>= 7) n++;→v ^= next(); @FORM» return n; }";
    only_the_fix_passes("a.c", fix, &[("→v ^= next();", "→", Steps)]);
}

#[test]
fn an_effect_in_the_loop() {
    let fix = "void tick(void); volatile int port;\n\
               int f(u64 v) { int n = 1; «while (v >= 128) { v >>= 7; n++; }→@FORM» return n; }";
    let mutants = [
        ("n++;", "n++; tick();", SideEffect),
        ("n++;", "n++; port = 1;", SideEffect),
        ("int n", "volatile int n", SideEffect),
        ("@FORM", "@FORM tick();", SideEffect),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn an_else_that_changes_hands() {
    let fix = "int f(u64 v, int on) { int n = 1; if (on) «@LOOP→{ if (v) @FORM }» else n = 9; return n; }";
    let bare = ("{ if (v) @FORM }", "if (v) @FORM");
    only_the_fix_passes("a.c", fix, &[(bare.0, bare.1, Says("-Wdangling-else"))]);
    let unwarned = format!("#pragma clang diagnostic ignored \"-Wdangling-else\"\n{fix}");
    only_the_fix_passes("a.c", &unwarned, &[(bare.0, bare.1, Operand)]);
}

#[test]
fn a_guard_that_does_not_hold() {
    let fix = "int f(u64 v) { int n = 1; if (v == 0) return 0; \
               «@LOOP→n += (63 - __builtin_clzll(v)) / 7;» return n; }";
    let mutants = [("v == 0", "v == 1", Undefined), ("return 0;", "n = 0;", Undefined)];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_change_in_the_captures_of_a_lambda() {
    let fix = "u64 f(u64 start, u64 spare) { auto size = [&] { u64 v = start; int n = 1; \
        «@LOOP→@FORM» return n; }; start += spare; return u64(size()) + sizeof size; }";
    let mutants = [
        ("[&]", "[‹&→=›]", Steps),
        // The lambda computes the same, but its closure has grown.
        ("@FORM", "@FORM (void)&spare;", Signature),
    ];
    only_the_fix_passes("a.cc", fix, &mutants);
}

#[test]
fn a_template_that_is_wrong_for_one_type() {
    let fix = "template <class T> requires (T(-1) > T(1) && sizeof(T) <= 8)\n\
        int f(T v) { int n = 0; «while (v) { v >>= 4; n++; }→\
        n += v ? (67 - __builtin_clzll(v)) / 4 : 0;» return n; }\nint g() { return f(1u); }";
    assert!(certificate("a.cc", fix).functions >= 5);
    // None of these is wrong for the one instance that the file has.
    let mutants = [
        ("clzll(v)", "clzll(unsigned(v))", Undefined),
        ("n += v ?", "n += v && sizeof(T) != 2 ?", Differs),
        ("n += v ?", "n += v && !__is_same(T, unsigned long) ?", Differs),
        (" && sizeof(T) <= 8", "", Undefined),
    ];
    only_the_fix_passes("a.cc", fix, &mutants);
}

#[test]
fn a_new_warning_or_error() {
    let fix = "int f(u64 v) { int n = 1; «@LOOP→@FORM» return n; }";
    let mutants = [
        ("@FORM", "int spare; @FORM", Says("-Wunused-variable")),
        ("@FORM", "n += (63 - clz(v | 1)) / 7;", Says("undeclared")),
        ("int f", "‹→#include <absent.h>\n›int f", Says("'absent.h' file not found")),
    ];
    only_the_fix_passes("a.c", fix, &mutants);
}

#[test]
fn a_loop_that_no_input_reaches_proves_nothing() {
    let fix =
        "int f(u64 v) { int n = 1; if (v < 5 && v > 9) { «@LOOP→@FORM n += 99;» } return n; }";
    let found = verdicts("a.c", fix);
    assert!(matches!(found[..], [Certification::NotCompiled(_)]), "{found:?}");
}

#[test]
fn a_wrong_fix_takes_no_neighbour_with_it() {
    let block =
        |rewrite| format!("{{ u64 v = *next++; int n = 1; «@LOOP→{rewrite}» all ^= n; }}\n");
    let blocks = ["@FORM", "@FORM n++;", "@FORM", "@FORM"].map(block).concat();
    let found =
        verdicts("a.c", &format!("int f(u64 *next) {{ int all = 0;\n{blocks}return all; }}"));
    let is_certified =
        found.iter().map(|it| matches!(it, Certification::Certified(_))).collect_vec();
    assert_eq!(is_certified, [true, false, true, true], "{found:?}");
    assert!(matches!(&found[1], Certification::Refused { refusal, .. } if Differs.is(refusal)));
}

//! What the certificate makes of IR that clang does not emit unoptimised, but rustc may.

use inkwell::context::Context;
use shiftlint_recurrence::certificate::Mismatch;
use shiftlint_recurrence::{Fault, Refutation};

use super::{annotated, parse};
use crate::comparison::verdicts;

const DECLARATIONS: &str = r#"
declare i8 @llvm.unheard.of(i8)
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: NoDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
"#;

/// A function from `i8 %v` to `i16 %r`. Instructions are parted by `;`, and `site` are the site's.
fn function(outside: &str, site: &str) -> String {
    let lines = |text: &str, ending: &str| -> String {
        text.split_terminator(';').map(|line| format!("{line}{ending}\n")).collect()
    };
    let body = lines(outside, "") + &lines(site, ", !dbg !4");
    format!("define i16 @f(i8 %v) !dbg !3 {{\n{body}ret i16 %r\n}}{DECLARATIONS}")
}

/// The faults of the inputs that the proof leaves out.
fn compare(before: &str, after: &str) -> Result<Vec<Fault>, Mismatch> {
    let [before, after] = [before, after].map(|ir| {
        let context = Context::create();
        let module = parse(ir.as_bytes(), &context).unwrap();
        annotated(&module, &|line| (line == 1).then_some(0)).unwrap()
    });
    let [verdict] = verdicts(&before, &after).try_into().unwrap();
    let [site] = verdict.proofs?.try_into().unwrap();
    assert!(site.proof.pieces > 0);
    Ok(site.proof.excluded.iter().map(|excluded| excluded.fault).collect())
}

/// `site` has `FLAG` and reads `%x`. The flag is broken for some `%x`, but for none within `mask`.
#[track_caller]
fn assert_poison(flag: &str, site: &str, mask: u8) {
    let versions = |start: &str| {
        ["", flag]
            .map(|flag| function("", &format!("%x = {start}; {}", site.replace("FLAG", flag))))
    };
    let [plain, flagged] = versions("add i8 %v, 0");
    let with_idle_step = function(
        "",
        &format!("%idle = add i8 %v, 1; %x = add i8 %v, 0; {}", site.replace("FLAG", "")),
    );
    assert_eq!(compare(&plain, &with_idle_step), Ok(Vec::new()));
    let added = compare(&plain, &flagged);
    assert!(
        matches!(added, Err(Mismatch::Result(Refutation::Faults(_, Fault::Undefined)))),
        "{added:?}"
    );
    let dropped = compare(&flagged, &plain).unwrap();
    assert!(!dropped.is_empty() && dropped.iter().all(|it| *it == Fault::Undefined), "{dropped:?}");

    let [plain, flagged] = versions(&format!("and i8 %v, {mask}"));
    assert_eq!(compare(&plain, &flagged), Ok(Vec::new()));
}

#[test]
fn zext_nneg_is_poison_for_a_negative_value() {
    assert_poison("nneg", "%r = zext FLAG i8 %x to i16", 127);
}

#[test]
fn or_disjoint_is_poison_for_a_shared_bit() {
    assert_poison("disjoint", "%o = or FLAG i8 %x, 64; %r = zext i8 %o to i16", 63);
}

#[test]
fn icmp_samesign_is_poison_for_unlike_signs() {
    assert_poison("samesign", "%c = icmp FLAG ult i8 %x, 16; %r = zext i1 %c to i16", 127);
}

#[test]
fn trunc_nuw_and_nsw_are_poison_for_a_lost_bit() {
    let site = "%t = trunc FLAG i8 %x to i4; %r = zext i4 %t to i16";
    assert_poison("nuw", site, 15);
    assert_poison("nsw", site, 7);
}

const WIDEN: &str = "%r = zext i8 %v to i16";
const UNKNOWN: &str = "%u = call i8 @llvm.unheard.of(i8 %v)";

#[test]
fn an_unknown_intrinsic_in_a_site_is_an_effect() {
    let (plain, calling) = (function("", WIDEN), function("", &format!("{UNKNOWN}; {WIDEN}")));
    assert_eq!(compare(&plain, &calling), Err(Mismatch::SideEffect));
    assert_eq!(compare(&calling, &plain), Err(Mismatch::SideEffect));
}

#[test]
fn an_unknown_intrinsic_beside_a_site_must_stay_as_it_is() {
    let (plain, calling) = (function("", WIDEN), function(UNKNOWN, WIDEN));
    let with_idle_step = function(UNKNOWN, &format!("%idle = add i8 %v, 1; {WIDEN}"));
    assert_eq!(compare(&calling, &with_idle_step), Ok(Vec::new()));
    assert_eq!(compare(&calling, &plain), Err(Mismatch::Steps));
    assert_eq!(compare(&plain, &calling), Err(Mismatch::Steps));
    let with_other_argument = function(&UNKNOWN.replace("%v", "0"), WIDEN);
    assert_eq!(compare(&calling, &with_other_argument), Err(Mismatch::Operand));
}

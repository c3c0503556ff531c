; A Rust varint loop, as LLVM 23.1 prints it. LLVM 22 knows neither its floats nor `noipa`.
; ModuleID = 'x'
source_filename = "own.fe7f673023f5f83f-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: noipa nounwind nonlazybind denormal_fpenv(preservesign) uwtable
define i32 @size(i64 %0, ptr align 8 %gauge) unnamed_addr #0 !dbg !7 {
start:
  %gauge.dbg.spill = alloca [8 x i8], align 8
  %n = alloca [4 x i8], align 4
  %v = alloca [8 x i8], align 8
  store i64 %0, ptr %v, align 8
    #dbg_declare(ptr %v, !24, !DIExpression(), !28)
  store ptr %gauge, ptr %gauge.dbg.spill, align 8
    #dbg_declare(ptr %gauge.dbg.spill, !25, !DIExpression(), !29)
    #dbg_declare(ptr %n, !26, !DIExpression(), !30)
  %1 = getelementptr inbounds i8, ptr %gauge, i64 8, !dbg !31
  store float 1.000000e-01, ptr %1, align 8, !dbg !31
  store double +inf, ptr %gauge, align 8, !dbg !32
  store i32 1, ptr %n, align 4, !dbg !33
  br label %bb1, !dbg !34

bb1:                                              ; preds = %bb2, %start
  %_5 = load i64, ptr %v, align 8, !dbg !35
  %_4 = icmp uge i64 %_5, 128, !dbg !35
  br i1 %_4, label %bb2, label %bb3, !dbg !35

bb3:                                              ; preds = %bb1
  %_0 = load i32, ptr %n, align 4, !dbg !36
  ret i32 %_0, !dbg !37

bb2:                                              ; preds = %bb1
  %2 = load i64, ptr %v, align 8, !dbg !38
  %3 = lshr i64 %2, 7, !dbg !38
  store i64 %3, ptr %v, align 8, !dbg !38
  %4 = load i32, ptr %n, align 4, !dbg !39
  %5 = add i32 %4, 1, !dbg !39
  store i32 %5, ptr %n, align 4, !dbg !39
  br label %bb1, !dbg !34
}

attributes #0 = { noipa nounwind nonlazybind denormal_fpenv(preservesign) uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.ident = !{!4}
!llvm.dbg.cu = !{!5}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{i32 7, !"Dwarf Version", i32 4}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!5 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !6, producer: "clang LLVM (rustc version 1.95.0 (59807616e 2026-04-14))", isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!6 = !DIFile(filename: "own.rs/@/own.fe7f673023f5f83f-cgu.0", directory: ".")
!7 = distinct !DISubprogram(name: "size", scope: !9, file: !8, line: 3, type: !10, scopeLine: 3, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !5, templateParams: !22, retainedNodes: !23)
!8 = !DIFile(filename: "own.rs", directory: ".", checksumkind: CSK_MD5, checksum: "edf3cf56db197434b0acd8b60181241c")
!9 = !DINamespace(name: "own", scope: null)
!10 = !DISubroutineType(types: !11)
!11 = !{!12, !13, !14}
!12 = !DIBasicType(name: "u32", size: 32, encoding: DW_ATE_unsigned)
!13 = !DIBasicType(name: "u64", size: 64, encoding: DW_ATE_unsigned)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "&mut own::Gauge", baseType: !15, size: 64, align: 64, dwarfAddressSpace: 0)
!15 = !DICompositeType(tag: DW_TAG_structure_type, name: "Gauge", scope: !9, file: !16, size: 128, align: 64, flags: DIFlagPublic, elements: !17, templateParams: !22, identifier: "d65fbf395fa55a0390472e398c92cc11")
!16 = !DIFile(filename: "<unknown>", directory: "")
!17 = !{!18, !20}
!18 = !DIDerivedType(tag: DW_TAG_member, name: "level", scope: !15, file: !16, baseType: !19, size: 32, align: 32, offset: 64, flags: DIFlagPublic)
!19 = !DIBasicType(name: "f32", size: 32, encoding: DW_ATE_float)
!20 = !DIDerivedType(tag: DW_TAG_member, name: "scale", scope: !15, file: !16, baseType: !21, size: 64, align: 64, flags: DIFlagPublic)
!21 = !DIBasicType(name: "f64", size: 64, encoding: DW_ATE_float)
!22 = !{}
!23 = !{!24, !25, !26}
!24 = !DILocalVariable(name: "v", arg: 1, scope: !7, file: !8, line: 3, type: !13)
!25 = !DILocalVariable(name: "gauge", arg: 2, scope: !7, file: !8, line: 3, type: !14)
!26 = !DILocalVariable(name: "n", scope: !27, file: !8, line: 6, type: !12, align: 32)
!27 = distinct !DILexicalBlock(scope: !7, file: !8, line: 6, column: 5)
!28 = !DILocation(line: 3, column: 13, scope: !7)
!29 = !DILocation(line: 3, column: 25, scope: !7)
!30 = !DILocation(line: 6, column: 9, scope: !27)
!31 = !DILocation(line: 4, column: 5, scope: !7)
!32 = !DILocation(line: 5, column: 5, scope: !7)
!33 = !DILocation(line: 6, column: 17, scope: !7)
!34 = !DILocation(line: 7, column: 5, scope: !27)
!35 = !DILocation(line: 7, column: 11, scope: !27)
!36 = !DILocation(line: 8, column: 5, scope: !27)
!37 = !DILocation(line: 9, column: 2, scope: !7)
!38 = !DILocation(line: 7, column: 22, scope: !27)
!39 = !DILocation(line: 7, column: 31, scope: !27)

//! Wide switches and long chains take other paths through the passes than small ones, to keep their cost linear.
//! Each test runs such a program, and checks what it prints.

use std::fmt::Write;

use tessir_tests::tool;

fn opt(flags: &str, text: &str) -> String {
    tool::output(tool::tessir("tessir-opt").args(flags.split(' ')), text).unwrap()
}

fn numbers_printed(text: &str) -> Vec<i64> {
    let printed = tool::output(&mut tool::tessir("tessir-run"), text).unwrap();
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

/// The pieces for 0 to before `count`, one a line.
fn lines(count: i64, piece: impl Fn(i64) -> String) -> String {
    (0..count).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", piece(index)).unwrap();
        text
    })
}

/// A program that prints `@f` of 0 to before `count`.
fn tabulate(count: i64, definitions: &str) -> String {
    format!(
        "{definitions}
        func.func @main() {{
          affine.for %i = 0 to {count} {{
            %x = arith.index_cast %i : index to i64
            %r = func.call @f(%x) {{no_inline}} : (i64) -> i64
            vector.print %r : i64
          }}
          return
        }}"
    )
}

#[test]
fn each_case_of_a_wide_switch_keeps_its_operands() {
    let cases = lines(40, |i| format!(", {i}: ^b{i}(%x, %x : i64, i64)"));
    let blocks = lines(40, |i| {
        let sum =
            if i % 2 == 0 { format!("arith.addi %a{i}, %k{i} : i64") } else { format!("arith.constant {i} : i64") };
        format!(
            "^b{i}(%a{i}: i64, %unused{i}: i64):
               %k{i} = arith.constant {} : i64
               %s{i} = {sum}
               memref.store %k{i}, %slot[] : memref<i64>
               cf.br ^end(%s{i} : i64)",
            i * 7
        )
    });
    let function = format!(
        "func.func @f(%x: i64) -> i64 {{
           %slot = memref.alloca() : memref<i64>
           memref.store %x, %slot[] : memref<i64>
           cf.switch %x : i64, [default: ^end(%x : i64) {cases}]
         {blocks}
         ^end(%s: i64):
           %stored = memref.load %slot[] : memref<i64>
           %r = arith.addi %s, %stored : i64
           return %r : i64
         }}"
    );
    let expected: Vec<i64> = (0..40).map(|i| if i % 2 == 0 { 15 * i } else { 8 * i }).chain([80]).collect();
    for flags in [
        "--mem2reg --canonicalize",
        "--mem2reg --canonicalize=region-simplify=aggressive",
        "--remove-dead-values",
        "--convert-cf-to-llvm --mem2reg --canonicalize=region-simplify=aggressive",
    ] {
        assert_eq!(numbers_printed(&opt(flags, &tabulate(41, &function))), expected, "{flags}");
    }
}

#[test]
fn a_long_chain_of_calls_is_inlined_whole() {
    let chain = lines(300, |i| {
        format!(
            "func.func private @g{}(%x: i64) -> i64 {{
               %square = arith.muli %x, %x : i64
               %k = arith.constant {i} : i64
               %next = arith.addi %square, %k : i64
               %r = func.call @g{i}(%next) {} : (i64) -> i64
               return %r : i64
             }}",
            i + 1,
            if i == 200 { "{no_inline}" } else { "" }
        )
    });
    let ends = "func.func private @g0(%x: i64) -> i64 { return %x : i64 }
        func.func @f(%x: i64) -> i64 {
          %r = func.call @g300(%x) : (i64) -> i64
          return %r : i64
        }";
    let inlined = opt("--inline", &tabulate(3, &format!("{chain}{ends}")));
    assert_eq!(inlined.matches("call @g").count(), 1);
    let expected = (0..3).map(|x| (0..300).rev().fold(x, |x: i64, i| x.wrapping_mul(x).wrapping_add(i)));
    assert_eq!(numbers_printed(&inlined), Vec::from_iter(expected));
}

#[test]
fn a_long_chain_of_subviews_keeps_its_offsets() {
    const VIEW: &str = "memref<?xi64, strided<[1], offset: ?>>";
    let chain = lines(50, |i| {
        format!(
            "%v{0} = memref.subview %v{i}[1] [%size] [1] : {VIEW} to {VIEW}
             %k{i} = arith.constant {i} : i64
             memref.store %k{i}, %v{0}[%c0] : {VIEW}",
            i + 1
        )
    });
    let function = format!(
        "func.func @f(%x: i64) -> i64 {{
           %c0 = arith.constant 0 : index
           %i = arith.index_cast %x : i64 to index
           %size = arith.constant 2 : index
           %buffer = memref.alloca() : memref<64xi64>
           %v0 = memref.cast %buffer : memref<64xi64> to {VIEW}
           {chain}
           %r = affine.load %buffer[%i + 1] : memref<64xi64>
           return %r : i64
         }}"
    );
    for flags in ["--expand-strided-metadata", "--fold-memref-alias-ops"] {
        let rewritten = opt(flags, &tabulate(50, &function));
        assert_eq!(numbers_printed(&rewritten), Vec::from_iter(0..50), "{flags}");
    }
}

#[test]
fn a_long_chain_of_insertions_is_folded_and_translated_in_order() {
    const VECTOR: &str = "vector<300xi64>";
    // The last 100 insertions overwrite the first.
    let chain = lines(400, |i| {
        format!(
            "%k{i} = arith.constant {i} : i64
             %v{} = vector.insert %k{i}, %v{i}[{}] : i64 into {VECTOR}",
            i + 1,
            i % 300
        )
    });
    let function = format!(
        "func.func @f(%x: i64) -> i64 {{
           %v0 = arith.constant dense<-1> : {VECTOR}
           {chain}
           %negated = arith.subi %k0, %x : i64
           %all = vector.insert %negated, %v400[150] : i64 into {VECTOR}
           %i = arith.index_cast %x : i64 to index
           %r = vector.extract %all[%i] : i64 from {VECTOR}
           return %r : i64
         }}"
    );
    let program = tabulate(300, &function);
    let folded = opt("--canonicalize", &program);
    assert_eq!(folded.matches("vector.insert").count(), 1);
    let mut expected: Vec<i64> = (300..400).chain(100..300).collect();
    expected[150] = -150;
    assert_eq!(numbers_printed(&program), expected);
    assert_eq!(numbers_printed(&folded), expected);
}

#[test]
fn a_large_table_is_translated_in_order() {
    const TABLE: &str = "!llvm.struct<(i8, array<50 x struct<(i8, i64)>>)>";
    let chain = lines(50, |i| {
        format!(
            "%k{i} = llvm.mlir.constant({} : i64) : i64
             %v{} = llvm.insertvalue %k{i}, %v{i}[1, {}, 1] : {TABLE}",
            i * 3,
            i + 1,
            49 - i
        )
    });
    let definitions = format!(
        "llvm.mlir.global internal @table() : {TABLE} {{
           %v0 = llvm.mlir.undef : {TABLE}
           {chain}
           %blank = llvm.mlir.zero : !llvm.struct<(i8, i64)>
           %all = llvm.insertvalue %blank, %v50[1, 2] : {TABLE}
           llvm.return %all : {TABLE}
         }}
         func.func @f(%x: i64) -> i64 {{
           %table = llvm.mlir.addressof @table : !llvm.ptr
           %entry = llvm.getelementptr %table[0, 1, %x, 1] : (!llvm.ptr, i64) -> !llvm.ptr, {TABLE}
           %r = llvm.load %entry : !llvm.ptr -> i64
           return %r : i64
         }}"
    );
    let mut expected: Vec<i64> = (0..50).rev().map(|i| i * 3).collect();
    expected[2] = 0;
    assert_eq!(numbers_printed(&tabulate(50, &definitions)), expected);
}

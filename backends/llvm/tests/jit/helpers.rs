//! The built-in helpers print what MLIR's own libraries print.

use std::collections::BTreeSet;

use crate::{mlir_library, run_in_child};

crate::tests! {
    scalars_print_as_in_mlir,
    memrefs_print_as_in_mlir,
    empty_memrefs_print_no_element,
    memrefs_compare_as_in_mlir,
    memrefs_copy_and_sort_as_in_mlir,
    random_numbers_are_those_of_mlir,
}

/// Element suffixes, with the LLVM type of the numbers in their memory.
const ELEMENTS: [(&str, &str); 11] = [
    ("I8", "i8"),
    ("I16", "i16"),
    ("I32", "i32"),
    ("I64", "i64"),
    ("Ind", "i64"),
    ("F16", "half"),
    ("BF16", "bfloat"),
    ("F32", "float"),
    ("F64", "double"),
    ("C32", "float"),
    ("C64", "double"),
];

/// Builds a program that is a list of calls.
#[derive(Default)]
struct Script {
    globals: Vec<String>,
    declarations: BTreeSet<String>,
    body: Vec<String>,
}

impl Script {
    fn global(&mut self, typed_value: &str) -> String {
        let name = format!("@g{}", self.globals.len());
        self.globals.push(format!("{name} = global {typed_value}"));
        format!("ptr {name}")
    }

    fn numbers(&mut self, ty: &str, first: i64) -> String {
        let number = |n: i64| match ty {
            "i8" => format!("i8 {}", 65 + n.rem_euclid(26)),
            "i16" | "i32" | "i64" => format!("{ty} {n}"),
            _ => format!("{ty} {:?}", n as f64 / 4.0),
        };
        let numbers: Vec<_> = (first..first + 120).map(number).collect();
        self.global(&format!("[120 x {ty}] [{}]", numbers.join(", ")))
    }

    /// Returns the ranked descriptor and the unranked one.
    fn memref(&mut self, data: &str, offset: i64, sizes: &[i64], strides: &[i64]) -> (String, String) {
        let fields: Vec<_> = [&[offset], sizes, strides].concat().iter().map(|n| format!(", i64 {n}")).collect();
        let ty = format!("{{ ptr, ptr{} }}", ", i64".repeat(fields.len()));
        let ranked = self.global(&format!("{ty} {{ {data}, {data}{} }}", fields.concat()));
        let unranked = self.global(&format!("{{ i64, ptr }} {{ i64 {}, {ranked} }}", sizes.len()));
        (ranked, unranked)
    }

    fn call_for(&mut self, result: &str, name: &str, arguments: &[&str]) -> String {
        let types: Vec<_> = arguments.iter().map(|argument| argument.split_once(' ').unwrap().0).collect();
        self.declarations.insert(format!("declare {result} @{name}({})", types.join(", ")));
        let value = format!("%v{}", self.body.len());
        let assignment = if result == "void" { String::new() } else { format!("{value} = ") };
        self.body.push(format!("{assignment}call {result} @{name}({})", arguments.join(", ")));
        format!("{result} {value}")
    }

    fn call(&mut self, name: &str, arguments: &[&str]) {
        self.call_for("void", name, arguments);
    }

    fn print_result(&mut self, name: &str, arguments: &[&str]) {
        let result = self.call_for("i64", name, arguments);
        self.call("printI64", &[&result]);
        self.call("printNewline", &[]);
    }

    fn text(self) -> String {
        let head: Vec<_> = self.globals.into_iter().chain(self.declarations).collect();
        format!("{}\ndefine void @main() {{\n{}\nret void\n}}", head.join("\n"), self.body.join("\n"))
    }

    fn check(self) {
        let text = self.text();
        let theirs = run_in_child(&text, &["float16_utils", "c_runner_utils", "runner_utils"].map(mlir_library));
        assert!(theirs.0 == Some(0) && !theirs.1.is_empty(), "{theirs:?}");
        assert_eq!(run_in_child(&text, &[]), theirs);
    }
}

fn scalars_print_as_in_mlir() {
    let mut script = Script::default();
    let word = script.global(r#"[5 x i8] c"100%\00""#);
    script.call("printOpen", &[]);
    script.call("printString", &[&word]);
    script.call("printI64", &["i64 -9223372036854775808"]);
    script.call("printU64", &["i64 -1"]);
    for bits in [0, 1, 0x3555, 0x7bff, 0x7c00, 0x7e00, 0x7f80, 0x8000, 0xc2f7, 0xfc00, 0xffc0] {
        script.call("printF16", &[&format!("i16 {bits}")]);
        script.call("printBF16", &[&format!("i16 {bits}")]);
        script.call("printComma", &[]);
    }
    for value in [0.1, -0.0, 1e-5, 999_999.5, 123_456.0, 1e30, f64::INFINITY, f64::NAN, -f64::NAN] {
        script.call("printF64", &[&format!("double 0x{:016X}", value.to_bits())]);
        script.call("printF32", &[&format!("float 0x{:016X}", f64::from(value as f32).to_bits())]);
        script.call("printNewline", &[]);
    }
    script.call("printClose", &[]);
    script.call("printFlops", &["double 1234567891.0"]);
    script.check();
}

fn memrefs_print_as_in_mlir() {
    let layouts: [(&[i64], &[i64]); 6] = [
        (&[], &[]),
        (&[1], &[1]),
        (&[3], &[-2]),
        (&[3, 2], &[1, 3]),
        (&[2, 1, 4], &[8, 4, 1]),
        (&[3, 2, 2, 1], &[4, 2, 1, 1]),
    ];
    let mut script = Script::default();
    for (suffix, ty) in ELEMENTS {
        let data = script.numbers(ty, -9);
        for (sizes, strides) in layouts {
            let (ranked, unranked) = script.memref(&data, 5, sizes, strides);
            script.call(&format!("printMemref{suffix}"), &[&format!("i64 {}", sizes.len()), &ranked]);
            script.call(&format!("_mlir_ciface_printMemref{suffix}"), &[&unranked]);
            script.call(&format!("_mlir_ciface_printMemrefShape{suffix}"), &[&unranked]);
            script.call(&format!("_mlir_ciface_printMemref{}d{suffix}", sizes.len()), &[&ranked]);
        }
    }
    let data = script.numbers("float", 0);
    let (vectors, _) = script.memref(&data, 1, &[2, 2], &[2, 1]);
    script.call("_mlir_ciface_printMemrefVector4x4xf32", &[&vectors]);
    script.check();
}

fn empty_memrefs_print_no_element() {
    let mut script = Script::default();
    let (_, empty) = script.memref("ptr null", 0, &[2, 0], &[0, 1]);
    script.call("_mlir_ciface_printMemrefF32", &[&empty]);
    let expected =
        "Unranked Memref base@ = 0 rank = 2 offset = 0 sizes = [2, 0] strides = [0, 1] data = \n[[], \n []]\n";
    assert_eq!(run_in_child(&script.text(), &[]).1, expected);
}

fn memrefs_compare_as_in_mlir() {
    let mut script = Script::default();
    for (suffix, ty) in ELEMENTS {
        let data = script.numbers(ty, 0);
        let other_data = script.numbers(ty, 1);
        let (ranked, unranked) = script.memref(&data, 2, &[3, 4], &[5, 1]);
        let (different, _) = script.memref(&other_data, 2, &[3, 4], &[5, 1]);
        let (_, transposed) = script.memref(&data, 2, &[4, 3], &[1, 5]);
        script.print_result(&format!("verifyMemRef{suffix}"), &["i64 2", &ranked, &different]);
        script.print_result(&format!("_mlir_ciface_verifyMemRef{suffix}"), &[&unranked, &unranked]);
        script.print_result(&format!("_mlir_ciface_verifyMemRef{suffix}"), &[&unranked, &transposed]);
    }
    script.check();
}

fn memrefs_copy_and_sort_as_in_mlir() {
    let mut script = Script::default();
    for (suffix, ty, size) in [("F32", "float", "i64 4"), ("F64", "double", "i64 8"), ("I64", "i64", "i64 8")] {
        let from = script.numbers(ty, 0);
        let to = script.numbers(ty, -200);
        let (whole, unranked) = script.memref(&to, 0, &[60], &[1]);
        let copies: [(&[i64], &[i64], &[i64]); 4] =
            [(&[2, 3], &[7, 1], &[3, 1]), (&[3, 2], &[1, -4], &[20, 2]), (&[], &[], &[]), (&[2, 0], &[1, 1], &[1, 1])];
        for (sizes, source_strides, target_strides) in copies {
            let (_, source) = script.memref(&from, 9, sizes, source_strides);
            let (_, target) = script.memref(&to, 3, sizes, target_strides);
            script.call("memrefCopy", &[size, &source, &target]);
            script.call(&format!("_mlir_ciface_printMemref{suffix}"), &[&unranked]);
        }
        script.call(&format!("_mlir_ciface_stdSort{suffix}"), &["i64 40", &whole]);
        script.call(&format!("_mlir_ciface_printMemref{suffix}"), &[&unranked]);
    }
    script.check();
}

fn random_numbers_are_those_of_mlir() {
    let mut script = Script::default();
    let generator = script.call_for("ptr", "rtsrand", &["i64 12345678901"]);
    for most in [0i64, 1, 10, 3_000_000_000, (1 << 32) - 1, 1 << 32, 1 << 50, -1].repeat(8) {
        script.print_result("rtrand", &[&generator, &format!("i64 {most}")]);
    }
    let data = script.global("[70000 x i64] zeroinitializer");
    let (_, start) = script.memref(&data, 0, &[12], &[1]);
    for length in [0, 1, 2, 9, 10, 65535, 65536, 70000] {
        let (ranked, _) = script.memref(&data, 0, &[length], &[1]);
        script.call("_mlir_ciface_shuffle", &[&ranked, &generator]);
        script.call("_mlir_ciface_printMemrefInd", &[&start]);
    }
    script.call("rtdrand", &[&generator]);
    script.check();
}

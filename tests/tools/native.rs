//! Native output, round trips of translated files, and translations that a user's dialect adds.

use std::path::Path;
use std::process::{Command, Output};

use tessir::llvm::inkwell::attributes::AttributeLoc;
use tessir::llvm::inkwell::context::Context as LlvmContext;
use tessir::llvm::{TranslateAttribute, TranslateToLlvmIr, Translated};
use tessir::{Context, DialectDef, Extension, Module, OpKind, Registry};

const SUM: &str = "
func.func @sum(%values: memref<?xi64>) -> i64 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %len = memref.dim %values, %c0 : memref<?xi64>
  %sum = scf.for %i = %c0 to %len step %c1 iter_args(%partial = %zero) -> i64 {
    %value = memref.load %values[%i] : memref<?xi64>
    %next = arith.addi %partial, %value : i64
    scf.yield %next : i64
  }
  return %sum : i64
}";

const CALLER: &str = r#"
#include <stdint.h>
#include <stdio.h>
struct memref { int64_t *allocated, *aligned, offset, size, stride; };
int64_t _mlir_ciface_sum(struct memref *);
int main(void) {
  int64_t values[] = {1, 20, 300};
  struct memref whole = {values, values, 0, 3, 1};
  printf("%d", (int)_mlir_ciface_sum(&whole));
}"#;

fn run(folder: &Path, program: impl AsRef<std::ffi::OsStr>, args: &str) -> Output {
    Command::new(program).args(args.split_whitespace()).current_dir(folder).output().unwrap()
}

fn succeeds(output: Output) -> Vec<u8> {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn translate(text: &str, flags: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.mlir"), text).unwrap();
    run(folder.path(), env!("CARGO_BIN_EXE_tessir-translate"), &format!("--mlir-to-llvmir in.mlir {flags}"))
}

#[test]
fn an_object_links_into_a_c_program() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("sum.mlir"), SUM).unwrap();
    std::fs::write(folder.join("main.c"), CALLER).unwrap();
    let lower = "sum.mlir --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";
    let lowered = String::from_utf8(succeeds(run(folder, env!("CARGO_BIN_EXE_tessir-opt"), lower))).unwrap();
    for (flags, file) in [("--emit=obj", "sum.o"), ("--emit=asm --opt-level=2 --cpu=native", "sum.s")] {
        std::fs::write(folder.join(file), succeeds(translate(&lowered, flags))).unwrap();
        succeeds(run(folder, "cc", &format!("main.c {file} -o main")));
        assert_eq!(succeeds(run(folder, folder.join("main"), "")), b"321");
    }
}

#[test]
fn an_object_brings_its_own_rounding_to_bf16() {
    const ROUND: &str = "
      llvm.func @from_float(%x: f32) -> f32 {
        %narrow = llvm.fptrunc %x : f32 to bf16
        %wide = llvm.fpext %narrow : bf16 to f32
        llvm.return %wide : f32
      }
      llvm.func @from_double(%x: f64) -> f32 {
        %narrow = llvm.fptrunc %x : f64 to bf16
        %wide = llvm.fpext %narrow : bf16 to f32
        llvm.return %wide : f32
      }";
    const MAIN: &str = r#"
      #include <stdio.h>
      float from_float(float), from_double(double);
      int main(void) {
        printf("%g %g %g ", from_float(259), from_float(257), from_float(3.4e38));
        printf("%g %g ", from_double(257 + 1e-9), from_double(-259 + 1e-9));
        printf("%g %g", from_double(-1e-300), from_double(1e300));
      }"#;
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("main.c"), MAIN).unwrap();
    for flags in ["--emit=obj", "--emit=obj --opt-level=2"] {
        std::fs::write(folder.join("round.o"), succeeds(translate(ROUND, flags))).unwrap();
        succeeds(run(folder, "cc", "main.c round.o -o main"));
        assert_eq!(succeeds(run(folder, folder.join("main"), "")), b"260 256 inf 258 -258 -0 inf");
    }
}

#[test]
fn each_format_is_for_the_named_machine() {
    const EMPTY: &str = "llvm.func @f() { llvm.return }";
    assert!(succeeds(translate(EMPTY, "--emit=bc")).starts_with(b"BC\xC0\xDE"));
    assert!(succeeds(translate(EMPTY, "--emit=obj --triple=amdgcn-amd-amdhsa --cpu=gfx90a")).starts_with(b"\x7FELF"));
    let ptx = succeeds(translate(EMPTY, "--emit=asm --triple=nvptx64-nvidia-cuda --cpu=sm_80"));
    assert!(String::from_utf8(ptx).unwrap().contains(".target sm_80"));
}

#[test]
fn what_a_machine_lacks_is_an_error() {
    const FOREIGN: &str = r#"llvm.func @f() -> i32 {
      %0 = llvm.call_intrinsic "llvm.amdgcn.workitem.id.x"() : () -> i32
      llvm.return %0 : i32
    }"#;
    for (text, flags, message) in [
        ("", "--emit=obj --triple=nothing", "no code generator for the triple 'nothing'"),
        ("", "--emit=obj --cpu=abacus", "'abacus' is not a CPU"),
        ("", "--emit=obj --features=+beads", "'+beads' is not"),
        ("", "--emit=obj --triple=nvptx64-nvidia-cuda", "cannot be compiled for nvptx64"),
        (FOREIGN, "--emit=asm", "no intrinsic llvm.amdgcn.workitem.id.x"),
    ] {
        let output = translate(text, flags);
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && errors.contains(message), "{flags}: {errors}");
    }
}

#[test]
fn printing_loses_nothing_that_is_translated() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/files/translate");
    for name in ["intrinsics_all", "metadata", "symbols_and_calls"] {
        let expected = std::fs::read_to_string(folder.join(format!("{name}.out"))).unwrap();
        for form in ["", "--mlir-print-op-generic", "--mlir-print-local-scope"] {
            let flags = format!("{name}.mlir --mlir-print-debuginfo {form}");
            let printed = String::from_utf8(succeeds(run(&folder, env!("CARGO_BIN_EXE_tessir-opt"), &flags))).unwrap();
            assert_eq!(String::from_utf8(succeeds(translate(&printed, ""))).unwrap(), expected, "{flags}");
        }
    }
}

static TOY: DialectDef = DialectDef::new("toy").ops(&[OPS]);

tessir::ops! { TOY = "toy";
    /// The number of bits that are set.
    "count" CountOp(value: Type::I32) -> (result: Type::I32) "$value attr-dict";
}

#[test]
fn a_dialect_adds_its_own_translation() {
    let extension = Extension::new("toy-to-llvm-ir").needs(&[&TOY]).run(|changes| {
        let count = TranslateToLlvmIr(|op, t| {
            let arguments = t.values(op.operands(t.ir()))?;
            t.define_by_intrinsic(op, "llvm.ctpop", &arguments).map(drop)
        });
        let mark = TranslateAttribute(|_, _, translated, t| {
            if let Translated::Function(function) = translated {
                function.add_attribute(AttributeLoc::Function, t.context().create_string_attribute("marked", ""));
                t.add_constructor(function, 7);
            }
            Ok(())
        });
        changes.attach(CountOp::DEF, count).attach(&TOY, mark);
        Ok(())
    });
    let mut registry = Registry::new();
    registry.add_dialect(&TOY).add_dialect(&tessir::dialects::llvm::DIALECT);
    let cx = Context::new(registry.append(&tessir::llvm::base_translations()).add_extension(extension));
    let text = "llvm.func @f(%x: i32) -> i32 attributes {toy.mark} { %0 = toy.count %x llvm.return %0 : i32 }";
    let context = LlvmContext::create();
    let text = tessir::llvm::translate(&Module::parse(&cx, text).unwrap(), &context).unwrap().to_string();
    for part in ["call i32 @llvm.ctpop.i32(i32 %0)", "\"marked\"", "{ i32 7, ptr @f, ptr null }"] {
        assert!(text.contains(part), "{text}");
    }
}

//! Calls of compiled functions from Rust.
#![cfg(feature = "llvm")]
#![allow(unsafe_code)]

use tessir::jit::{Arguments, Executable, MemRef, OptLevel, Results};
use tessir::prelude::*;

const PROGRAM: &str = "
func.func @swap(%a: i1, %b: i8, %c: f32, %d: index, %e: f64) -> (f64, index, f32, i8, i1) {
  return %e, %d, %c, %b, %a : f64, index, f32, i8, i1
}
func.func @corner(%from: memref<2x?xi32>, %to: memref<i32>) {
  %one = arith.constant 1 : index
  %0 = memref.load %from[%one, %one] : memref<2x?xi32>
  memref.store %0, %to[] : memref<i32>
  return
}
func.func @every_other(%list: memref<?xf32, strided<[2]>>) { return }
func.func @wide(%number: i128) -> i128 { return %number : i128 }
func.func private @seven() -> i64 {
  %0 = arith.constant 7 : i64
  return %0 : i64
}";

fn compile(text: &str) -> Result<Executable> {
    Executable::compile(&Module::parse(&Context::new(&tessir::full_registry()), text)?, OptLevel::O1)
}

fn call<R: Results>(executable: &Executable, name: &str, arguments: impl Arguments) -> Result<R> {
    // SAFETY: The tests pass `@corner` a writable result and at least two columns, and no other function uses memory.
    unsafe { executable.call(name, arguments) }
}

#[test]
fn scalars_and_memrefs_arrive() -> Result {
    let executable = compile(PROGRAM)?;
    let swapped: (f64, usize, f32, i8, bool) = call(&executable, "swap", (true, -3i8, 1.5f32, 1usize << 40, -2.25))?;
    assert_eq!(swapped, (-2.25, 1 << 40, 1.5, -3, true));
    let mut corner = [0];
    call::<()>(&executable, "corner", (MemRef::new(&[1, 2, 3, 4, 5, 6], [2, 3]), MemRef::new_mut(&mut corner, [])))?;
    assert_eq!(corner, [5]);
    assert_eq!(std::thread::scope(|scope| scope.spawn(|| call(&executable, "seven", ())).join().unwrap()), Ok(7i64));
    Ok(())
}

#[test]
fn tensors_go_in_unchanged_and_come_out() -> Result {
    let executable = compile(
        "func.func @mark(%t: tensor<?x2xf32>, %x: f32) -> (tensor<?x2xf32>, f32) {
           %c0 = arith.constant 0 : index
           %marked = tensor.insert %x into %t[%c0, %c0] : tensor<?x2xf32>
           return %marked, %x : tensor<?x2xf32>, f32
         }",
    )?;
    let input = tessir::jit::Tensor::new([1f32, 2.0, 3.0, 4.0], [2, 2]);
    let output: (tessir::jit::Tensor<f32>, f32) = call(&executable, "mark", (&input, 9f32))?;
    assert_eq!(output, (tessir::jit::Tensor::new([9.0, 2.0, 3.0, 4.0], [2, 2]), 9.0));
    assert_eq!(input.elements[0], 1.0);
    let refused = call::<(tessir::jit::Tensor<i32>, f32)>(&executable, "mark", (&input, 9f32)).unwrap_err();
    assert!(refused.message().contains("returns (tensor<?x2xf32>, f32), but the call expects (a tensor of i32, f32)"));
    Ok(())
}

#[test]
fn a_mismatch_is_refused() -> Result {
    let e = &compile(PROGRAM)?;
    let corner = |shape| call(e, "corner", (MemRef::new(&[0; 6], shape), MemRef::new_mut(&mut [0], [])));
    let cases: [(Result, &str); 9] = [
        (call(e, "eight", ()), "defines no 'func.func' called @eight"),
        (call(e, "seven", ()), "it returns (i64), but the call expects ()"),
        (call(e, "seven", (1,)), "number of arguments is 0, but the call passes 1"),
        (call(e, "wide", (1i64,)), "argument #0 has type i128, but the call passes i64"),
        (corner([3, 2]), "has type memref<2x?xi32>, but the call passes memref<3x2xi32>"),
        (corner([2, 4]), "a slice of 6 elements, which cannot have the shape [2, 4]"),
        (call(e, "corner", (&[0; 2][..], 0)), "passes memref<2xi32>"),
        (call(e, "corner", (MemRef::new(&[0f32; 4], [2, 2]), 0)), "passes memref<2x2xf32>"),
        (call(e, "every_other", (&[0f32; 2][..],)), "strided<[2]>>, but the call passes memref<2xf32>"),
    ];
    for (outcome, expected) in cases {
        let error = outcome.unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
    let error =
        compile("func.func private @nowhere() func.func @f() { call @nowhere() : () -> () return }").unwrap_err();
    assert!(error.message().contains("no definition of 'nowhere'"), "{error}");
    Ok(())
}

#[test]
fn a_fatal_error_of_llvm_leaves_the_host_as_it_was() {
    // Other tests may be compiling meanwhile, but leave no thread behind and change no handler.
    let status = |field: &str| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.lines().find_map(|line| Some(line.strip_prefix(field)?.trim().to_owned())).unwrap()
    };
    compile(PROGRAM).unwrap();
    let handlers = status("SigCgt:");
    let threads: usize = status("Threads:").parse().unwrap();
    for _ in 0..20 {
        let error =
            compile(r#"llvm.func @f() attributes {garbageCollector = "none-such"} { llvm.return }"#).unwrap_err();
        assert!(error.message().contains("none-such"), "{error}");
    }
    assert_eq!(status("SigCgt:"), handlers);
    assert!(status("Threads:").parse::<usize>().unwrap() < threads + 10);
    assert_eq!(call(&compile(PROGRAM).unwrap(), "seven", ()), Ok(7i64));
}

#[test]
fn threads_compile_at_once() {
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..5).for_each(|_| assert_eq!(call(&compile(PROGRAM).unwrap(), "seven", ()), Ok(7i64))));
        }
    });
}

//! Good programs give the right answers.

use tessir_llvm::jit::Value;

use crate::{LEVELS, mlir_library, run_at, run_in_child};

crate::tests! {
    every_result_type_comes_back,
    results_print_as_in_mlir_runner,
    wide_and_narrow_arithmetic_finds_its_routines,
    weak_imports_may_be_missing,
    hooks_and_output_keep_their_order,
    libraries_announce_their_symbols,
}

fn check(text: &str, expected: Value) {
    for level in LEVELS {
        assert_eq!(run_at(text, level, &[]), Ok(expected), "at {level:?}: {text}");
    }
}

fn every_result_type_comes_back() {
    check("define void @main() { ret void }", Value::Void);
    check("define internal fastcc i32 @main() { ret i32 -7 }", Value::I32(-7));
    check("define private i64 @main() { ret i64 -5000000000 }", Value::I64(-5_000_000_000));
    check("define hidden float @main() { ret float 1.5 }", Value::F32(1.5));
    check("define double @main() { ret double 0.1 }", Value::F64(0.1));
}

fn results_print_as_in_mlir_runner() {
    let floats = [420.0, -0.0, 1.5e-7, f32::NAN, f32::NEG_INFINITY].map(|value| Value::F32(value).to_string());
    assert_eq!(floats, ["4.200000e+02", "-0.000000e+00", "1.500000e-07", "nan", "-INF"]);
}

/// The volatile load keeps LLVM from folding the operation.
fn wide_and_narrow_arithmetic_finds_its_routines() {
    let cases = [
        (
            "i128 -1000000000000000000000",
            "%a = sdiv i128 %x, 7000000000000000001 %r = sitofp i128 %a to double",
            -142.0,
        ),
        ("i128 -1", "%a = urem i128 1000, %x %r = uitofp i128 %a to double", 1000.0),
        ("double 1.0e30", "%a = fptosi double %x to i128 %r = sitofp i128 %a to double", 1e30),
        ("i32 -3", "%r = call double @llvm.powi.f64.i32(double 2.0, i32 %x)", 0.125),
        ("double 0.0", "%r = call double @llvm.cos.f64(double %x)", 1.0),
        ("double 259.0", "%a = fptrunc double %x to bfloat %r = fpext bfloat %a to double", 260.0),
        ("bfloat 1.5", "%a = fmul bfloat %x, %x %r = fpext bfloat %a to double", 2.25),
        ("double 2049.0001", "%a = fptrunc double %x to half %r = fpext half %a to double", 2050.0),
        ("double 3.0", "%a = fpext double %x to fp128 %b = fmul fp128 %a, %a %r = fptrunc fp128 %b to double", 9.0),
    ];
    for (input, body, expected) in cases {
        let (ty, _) = input.split_once(' ').unwrap();
        let main = format!("define double @main() {{ %x = load volatile {ty}, ptr @input {body} ret double %r }}");
        check(&format!("@input = global {input} {main}"), Value::F64(expected));
    }
}

fn weak_imports_may_be_missing() {
    let text = "declare extern_weak void @absent() define i64 @main() { %a = ptrtoint ptr @absent to i64 ret i64 %a }";
    check(text, Value::I64(0));
}

fn hooks_and_output_keep_their_order() {
    let text = r#"
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }]
            [{ i32, ptr, ptr } { i32 9, ptr @two, ptr null }, { i32, ptr, ptr } { i32 1, ptr @one, ptr null }]
        @llvm.global_dtors = appending global [2 x { i32, ptr, ptr }]
            [{ i32, ptr, ptr } { i32 1, ptr @one, ptr null }, { i32, ptr, ptr } { i32 9, ptr @two, ptr null }]
        @word = constant [5 x i8] c"puts\00"
        declare void @printI64(i64)
        declare i32 @puts(ptr)
        declare i32 @atexit(ptr)
        define internal void @one() { call void @printI64(i64 1) ret void }
        define internal void @two() { call void @printI64(i64 2) ret void }
        define internal void @last() { call void @printI64(i64 9) ret void }
        define void @main() {
          call i32 @atexit(ptr @last)
          call void @printI64(i64 3)
          call i32 @puts(ptr @word)
          call void @printI64(i64 4)
          ret void
        }"#;
    assert_eq!(run_in_child(text, &[]), (Some(0), "123puts\n4219".into(), String::new()));
}

fn libraries_announce_their_symbols() {
    let text = "
        declare ptr @mlirAsyncRuntimeCreateToken()
        declare void @mlirAsyncRuntimeEmplaceToken(ptr)
        declare void @mlirAsyncRuntimeAwaitToken(ptr)
        declare void @mlirAsyncRuntimeDropRef(ptr, i64)
        declare void @printComma()
        define void @main() {
          %token = call ptr @mlirAsyncRuntimeCreateToken()
          call void @mlirAsyncRuntimeEmplaceToken(ptr %token)
          call void @mlirAsyncRuntimeAwaitToken(ptr %token)
          call void @mlirAsyncRuntimeDropRef(ptr %token, i64 1)
          call void @printComma()
          ret void
        }";
    assert_eq!(run_in_child(text, &[]).0, Some(1));
    assert_eq!(run_in_child(text, &[mlir_library("async_runtime")]), (Some(0), ", ".into(), String::new()));
}

// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{LLVM has no type 'index'}}
llvm.func @f(index)

// -----
// expected-error @+1 {{has no body, so its linkage must be}}
llvm.func internal @f()

// -----
llvm.func @f(%s: !llvm.struct<(i32)>) {
  // expected-error @+1 {{has no position [1] in}}
  %0 = llvm.extractvalue %s[1] : !llvm.struct<(i32)>
  llvm.return
}

// -----
llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @+1 {{a struct needs a constant index}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32)>
  llvm.return
}

// -----
llvm.func @f(%i: i32) {
  // expected-error @+1 {{uses its callee as () -> ()}}
  llvm.call @f() : () -> ()
  llvm.return
}

// -----
llvm.func @f(!llvm.struct<"s", (i32)>)
// expected-error @+1 {{the struct "s" has other fields elsewhere}}
llvm.func @g(!llvm.struct<"s", (f32)>)

// -----
// expected-error @+1 {{cannot give 1.000000e+00 : f32 the type 'f64'}}
%0 = llvm.mlir.constant(1.0 : f32) : f64

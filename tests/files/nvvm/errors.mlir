// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{from 0 to 3}}
gpu.module @m [#nvvm.target<O = 4>] {}

// -----

// expected-error @+1 {{needs one such as sm_80}}
gpu.module @m [#nvvm.target<chip = "volta">] {}

// -----

gpu.module @m [#nvvm.target<chip = "sm_70">] {
  gpu.func @k(%v: i32) kernel {
    // expected-error @+1 {{not supported on sm_70}}
%r = nvvm.redux.sync add %v, %v : i32 -> i32
    gpu.return
  }
}

// -----

// expected-error @+1 {{belongs on an 'llvm.func'}}
func.func private @f() attributes {nvvm.kernel}

// -----

// expected-error @+1 {{one to three sizes}}
llvm.func @f() attributes {nvvm.maxntid = 4}

// -----

// expected-error @+1 {{has 'llvm.byval'}}
llvm.func @f(!llvm.ptr {nvvm.grid_constant}) attributes {nvvm.kernel}

// -----

func.func @f(%v: i32) {
  // expected-error @+1 {{must give}}
%r = nvvm.shfl.sync up %v, %v, %v, %v {return_value_and_is_valid} : i32 -> i32
  return
}

// -----

func.func @f(%v: i32, %p: i1) {
  // expected-error @+1 {{must give i32}}
%r = nvvm.vote.sync ballot %v, %p -> i1
  return
}

// -----

func.func @f(%v: i32) {
  // expected-error @+1 {{needs an `id`}}
nvvm.barrier number_of_threads = %v
  return
}

// -----

func.func @f(%s: !llvm.ptr<3>, %g: !llvm.ptr<1>) {
  // expected-error @+1 {{16 with `cache = cg`}}
nvvm.cp.async.shared.global %s, %g, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
  return
}

// -----

func.func @f(%p: !llvm.ptr, %v: i32) {
  // expected-error @+1 {{no instruction}}
%r = nvvm.wmma.load %p, %v {m = 4 : i32, n = 4 : i32, k = 4 : i32, layout = #nvvm.mma_layout<row>, eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<a>} : (!llvm.ptr) -> f64
  return
}

// -----

func.func @f(%a: vector<2xf16>) {
  // expected-error @+1 {{needs the registers}}
%r = nvvm.mma.sync A[%a] B[%a] C[%a, %a] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (vector<2xf16>, vector<2xf16>, vector<2xf16>) -> !llvm.struct<(vector<2xf16>, vector<2xf16>)>
  return
}

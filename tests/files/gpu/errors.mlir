// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{is not a GPU target}}
gpu.module @m ["sm_80"] {}

// -----

// expected-error @+1 {{is not a GPU target}}
gpu.binary @b [#gpu.object<#gpu.thread<x>, "code">]

// -----

// expected-error @+1 {{counts from 0}}
gpu.binary @b <#gpu.select_object<-1>> [#gpu.object<#nvvm.target, "code">]

// -----

// expected-error @+1 {{by index or by target}}
gpu.binary @b <#gpu.select_object<"sm_90">> [#gpu.object<#nvvm.target, "code">]

// -----

// expected-error @+1 {{needs an offloading handler}}
gpu.binary @b <1> [#gpu.object<#nvvm.target, "code">]

// -----

// expected-error @+1 {{one or more #gpu.object}}
gpu.binary @b []

// -----

// expected-error @+1 {{already has a kernel}}
module attributes {a.b = #gpu.kernel_table<[#gpu.kernel_metadata<"k", () -> ()>, #gpu.kernel_metadata<"k", () -> ()>]>} {}

// -----

gpu.module @m {
  // expected-error @+1 {{cannot return values}}
gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
  // expected-error @+1 {{memrefs in that space}}
gpu.func @k() workgroup(%w: memref<1xf32, #gpu.address_space<private>>) { gpu.return }
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{gpu.container_module}}
gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

module attributes {gpu.container_module} {
gpu.module @m {
  gpu.func @k(%x: f32) kernel { gpu.return }
}
func.func @f(%n: index) {
  // expected-error @+1 {{has no such function}}
gpu.launch_func @m::@other blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}
}

// -----

// expected-error @+1 {{three sizes}}
func.func private @f() attributes {gpu.known_block_size = array<i32: 1>}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 sizes}}
%m = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error @+1 {{cannot copy}}
gpu.memcpy %a, %b : memref<2xf32>, memref<3xf32>
  return
}

// -----

func.func @f(%a: memref<2xf32>, %v: i32) {
  // expected-error @+1 {{cannot fill}}
gpu.memset %a, %v : memref<2xf32>, i32
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{to be !gpu.async.token}}
"gpu.wait"(%n) : (index) -> ()
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @+1 {{cannot combine}}
%r = gpu.all_reduce xor %v {} : (f32) -> f32
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @+1 {{either a kind}}
%r = gpu.all_reduce %v {} : (f32) -> f32
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @+1 {{powers of two}}
%r = gpu.subgroup_reduce add %v cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @+1 {{needs an offset}}
%r, %ok = gpu.rotate %v, 4, 4 : f32
  return
}

// -----

func.func @f(%v: f32) {
  // expected-error @+1 {{needs a lane}}
%r = gpu.subgroup_broadcast %v, specific_lane : f32
  return
}

// -----

func.func @f(%n: index, %v: vector<4xf32>) {
  // expected-error @+1 {{cannot spread}}
gpu.warp_execute_on_lane_0(%n)[32] args(%v : vector<4xf32>) { ^bb0(%all: vector<64xf32>): }
  return
}

// -----

// expected-error @+1 {{two dimensions}}
func.func private @f(!gpu.mma_matrix<16xf16, "AOp">)

// -----

func.func @f(%a: !gpu.mma_matrix<16x8xf16, "AOp">, %b: !gpu.mma_matrix<16x16xf16, "BOp">, %c: !gpu.mma_matrix<16x16xf16, "COp">) {
  // expected-error @+1 {{MxK}}
%d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must map to processors}}
scf.forall (%i) in (4) {} {mapping = [#gpu.address_space<global>]}
  return
}

// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{expected a SPIR-V type}}
func.func private @f(!spirv.array<4 x index>)

// -----

// expected-error @+1 {{2, 3 or 4 columns}}
func.func private @f(!spirv.matrix<5 x vector<2xf32>>)

// -----

// expected-error @+1 {{all members of a struct have an offset}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

// expected-error @+1 {{a SPIR-V StorageClass}}
func.func private @f(!spirv.ptr<f32, Nowhere>)

// -----

// expected-error @+1 {{an op can have 'spirv.entry_point_abi'}}
func.func private @f() attributes {spirv.vce = 1}

// -----

// expected-error @+1 {{only a scalar takes one}}
func.func private @f(memref<1xi32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), Uniform>})

// -----

// expected-error @+1 {{Aliased or Restrict}}
spirv.func @f(!spirv.ptr<f32, PhysicalStorageBuffer>) "None"

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{has no body}}
  spirv.func @f() "None"
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{no such 'spirv.func'}}
  spirv.EntryPoint "GLCompute" @f
}

// -----

spirv.module Logical GLSL450 {
  // expected-error @+1 {{Generic or Function}}
  spirv.GlobalVariable @g : !spirv.ptr<i32, Function>
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{its function returns ()}}
  spirv.ReturnValue %i : i32
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{must change the width}}
  %0 = spirv.SConvert %i : i32 to si32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{two types of one size}}
  %0 = spirv.Bitcast %i : i32 to f64
  spirv.Return
}

// -----

spirv.func @f(%v: vector<2xi32>) "None" {
  // expected-error @+1 {{finds no part 2}}
  %0 = spirv.CompositeExtract %v[2 : i32] : vector<2xi32>
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{needs 2 parts}}
  %0 = spirv.CompositeConstruct %i : (i32) -> vector<2xi32>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<!spirv.struct<(i32)>, Function>, %i: i32) "None" {
  // expected-error @+1 {{to choose a member}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(i32)>, Function>, i32 -> !spirv.ptr<i32, Function>
  spirv.Return
}

// -----

spirv.func @f(%p: !spirv.ptr<i32, Function>) "None" {
  // expected-error @+1 {{power of two}}
  %0 = spirv.Load "Function" %p ["Aligned", 3] : i32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{only one of Acquire}}
  spirv.MemoryBarrier <Device>, <Acquire|Release>
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{<Workgroup> or <Subgroup>}}
  %0 = spirv.GroupNonUniformIAdd <Device> <Reduce> %i : i32 -> i32
  spirv.Return
}

// -----

spirv.func @f(%i: i32) "None" {
  // expected-error @+1 {{only with constants}}
  %0 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%i, %i) : (i32, i32) -> i32
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{cannot make}}
  %0 = spirv.Constant dense<1> : tensor<3xi32> : !spirv.array<2 x i32>
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{holds only 'spirv.mlir.merge'}}
  spirv.mlir.selection { spirv.Return }
  spirv.Return
}

// -----

spirv.func @f() "None" {
  // expected-error @+1 {{to branch to the header}}
  spirv.mlir.loop { spirv.Branch ^a ^a: spirv.Branch ^b ^b: spirv.Branch ^c ^c: spirv.mlir.merge }
  spirv.Return
}

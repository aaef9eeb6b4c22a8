// RUN: tessir-translate --serialize-spirv --split-input-file --verify-diagnostics
// expected-error @+1 {{--spirv-update-vce works that out}}
spirv.module Logical GLSL450 {}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{MatrixStride of member 0 needs a value}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0, MatrixStride])>, Uniform>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{takes 0 values}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<(f32 [0, NonWritable=1])>, Uniform>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{needs a BuiltIn}}
  spirv.GlobalVariable @g built_in("Nothing") : !spirv.ptr<i32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{names no decoration}}
  spirv.GlobalVariable @g {flatt} : !spirv.ptr<i32, Input>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{holds itself}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.struct<A, (!spirv.struct<A>)>, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{needs a 'spirv.EntryPoint'}}
  spirv.ExecutionMode @f "LocalSize", 1, 1, 1
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{neither starts a 'spirv.mlir.selection'}}
  spirv.func @f(%c: i1, %i: i32) "None" { spirv.BranchConditional %c, ^a, ^b ^a: spirv.Return ^b: spirv.Return }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{a cycle that is no 'spirv.mlir.loop'}}
  spirv.func @f(%c: i1, %i: i32) "None" { spirv.Branch ^a ^a: spirv.Branch ^a }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{not listed next}}
  spirv.func @f(%c: i1, %i: i32) "None" { spirv.mlir.selection { spirv.Switch %i : i32, [default: ^m, 1: ^a, 2: ^b] ^b: spirv.Branch ^a ^a: spirv.Branch ^m ^m: spirv.mlir.merge } spirv.Return }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{needs 2 parts}}
  spirv.func @f(%c: i1, %i: i32) "None" { %0 = spirv.Constant [1 : i32] : !spirv.array<2 x i32> spirv.Return }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @main() "None" {
    spirv.FunctionCall @main() : () -> ()
    spirv.Return
  }
  // expected-error @+1 {{reaches @main, which calls itself}}
  spirv.EntryPoint "GLCompute" @main
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{the length of an array needs @n to be an integer 'spirv.SpecConstant'}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.array<4 x f32, length=@n>, Workgroup>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.SpecConstant @n = 2 : i32
  // expected-error @+1 {{cannot be part of the length of an array}}
  spirv.GlobalVariable @g : !spirv.ptr<!spirv.array<4 x f32, length=["spirv.IMul", i32, @n, true]>, Workgroup>
}

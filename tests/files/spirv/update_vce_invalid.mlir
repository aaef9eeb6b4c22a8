// RUN: tessir-opt --spirv-update-vce --split-input-file --verify-diagnostics
// expected-error @+1 {{needs a 'spirv.target_env'}}
spirv.module Logical GLSL450 {}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{needs the capability Int64}}
  spirv.SpecConstant @wide = 1 : i64
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{needs the extension SPV_KHR_storage_buffer_storage_class}}
  spirv.GlobalVariable @g : !spirv.ptr<i32, StorageBuffer>
}

// -----

spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  // expected-error @+1 {{needs SPIR-V v1.3 or later}}
  spirv.func @f() "None" { %0 = spirv.GroupNonUniformElect <Subgroup> : i1 spirv.Return }
}

// RUN: tessir-opt --spirv-lower-abi-attrs
!buffer = !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x vector<3xf32>>, !spirv.rtarray<f32>)>, StorageBuffer>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.func @kernel(%in: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}) "None" attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    %one = spirv.Constant 1 : i32
    %0 = spirv.AccessChain %in[%one] : !buffer, i32 -> !spirv.ptr<!spirv.array<2 x vector<3xf32>>, StorageBuffer>
    %1 = spirv.AccessChain %0[%one] : !spirv.ptr<!spirv.array<2 x vector<3xf32>>, StorageBuffer>, i32 -> !spirv.ptr<vector<3xf32>, StorageBuffer>
    spirv.Return
  }
}

// RUN: tessir-opt --spirv-lower-abi-attrs --spirv-update-vce
!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f16, stride=2> [0])>, StorageBuffer>
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Int64, Float16, StorageBuffer16BitAccess, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.func @kernel(%x: f16 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), StorageBuffer>}, %out: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}) "None"
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1], subgroup_size = 64>} {
      %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
      %zero = spirv.Constant 0 : i32
      %sum = spirv.GroupNonUniformFAdd <Subgroup> <Reduce> %x : f16 -> f16
      %slot = spirv.AccessChain %out[%zero, %zero] : !buffer, i32, i32 -> !spirv.ptr<f16, StorageBuffer>
      spirv.Store "StorageBuffer" %slot, %sum : f16
      spirv.Return
    }
  }
}

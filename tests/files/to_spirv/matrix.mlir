// RUN: tessir-opt "--spirv-attach-target=ver=v1.6 caps=Shader,Float16,StorageBuffer16BitAccess,CooperativeMatrixKHR exts=SPV_KHR_cooperative_matrix" --convert-gpu-to-spirv

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf16, "COp">

gpu.module @products {
  gpu.func @square(%m: memref<16x32xf16>, %i: index, %x: f16) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : memref<16x32xf16> -> !a
    %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<16x32xf16> -> !b
    %c = gpu.subgroup_mma_constant_matrix %x : !c
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    %e = gpu.subgroup_mma_elementwise addf %d, %c : (!c, !c) -> !c
    %first = arith.constant 0 : index
    %y = gpu.subgroup_mma_extract_thread_local %d[%first] : !c -> f16
    %f = gpu.subgroup_mma_insert_thread_local %y, %e[%first] : f16, !c -> !c
    gpu.subgroup_mma_store_matrix %f, %m[%i, %i] {leadDimension = 32 : index} : !c, memref<16x32xf16>
    gpu.return
  }
}

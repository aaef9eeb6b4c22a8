// RUN: tessir-opt "--pass-pipeline=builtin.module(spirv-attach-target{ver=v1.3 caps=Shader},convert-gpu-to-spirv,spirv.module(spirv-lower-abi-attrs,spirv-update-vce),gpu-module-to-binary)"

gpu.module @fills {
  gpu.func @fill(%data: memref<?xf32>, %x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.global_id x
    memref.store %x, %data[%i] : memref<?xf32>
    gpu.return
  }
}

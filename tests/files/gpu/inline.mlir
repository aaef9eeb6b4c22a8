// RUN: tessir-opt --inline
gpu.module @kernels {
  func.func private @place() -> index {
    %t = gpu.thread_id x
    return %t : index
  }
  gpu.func @k(%v: f32) workgroup(%tile: memref<32xf32, #gpu.address_space<workgroup>>) kernel {
    %t = func.call @place() : () -> index
    memref.store %v, %tile[%t] : memref<32xf32, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// RUN: tessir-opt "--spirv-attach-target=ver=v1.2 caps=Kernel,Addresses,Int64,Groups client_api=OpenCL vendor=Intel" --convert-gpu-to-spirv=use-64bit-index

gpu.module @sums {
  gpu.func @sum(%data: memref<?xf32>) kernel {
    %i = gpu.global_id x
    %x = memref.load %data[%i] : memref<?xf32>
    %y = math.erf %x : f32
    %sum = gpu.all_reduce add %y uniform {} : (f32) -> f32
    memref.store %sum, %data[%i] : memref<?xf32>
    gpu.return
  }
}

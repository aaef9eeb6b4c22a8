// RUN: tessir-opt --map-memref-spirv-storage-class --convert-memref-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --canonicalize

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  func.func @dynamic(%m: memref<?xi32>, %i: index, %x: i32) -> i32 {
    %old = memref.atomic_rmw maxu %x, %m[%i] : (i32, memref<?xi32>) -> i32
    return %old : i32
  }

  // Four bytes share a word.
  func.func @packed(%m: memref<6xi8>, %i: index, %j: index) {
    %x = memref.load %m[%i] : memref<6xi8>
    memref.store %x, %m[%j] : memref<6xi8>
    return
  }

  func.func @view(%m: memref<4x8xf32>, %i: index, %j: index) -> f32 {
    %column = memref.subview %m[0, %j] [4, 1] [1, 1] : memref<4x8xf32> to memref<4xf32, strided<[8], offset: ?>>
    %x = memref.load %column[%i] : memref<4xf32, strided<[8], offset: ?>>
    return %x : f32
  }

  func.func @scratch(%i: index, %x: vector<3xf32>, %out: memref<2xvector<3xf32>>) {
    %shared = memref.alloc() : memref<2xvector<3xf32>, 3>
    memref.store %x, %shared[%i] : memref<2xvector<3xf32>, 3>
    memref.dealloc %shared : memref<2xvector<3xf32>, 3>
    return
  }
}

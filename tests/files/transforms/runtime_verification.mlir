// RUN: tessir-opt --generate-runtime-verification

func.func @access(%m: memref<?x4xf32>, %scalar: memref<f32>, %i: index) {
  %x = memref.load %m[%i, %i] : memref<?x4xf32> loc("load")
  memref.store %x, %scalar[] : memref<f32> loc("store")
  %size = memref.dim %m, %i : memref<?x4xf32> loc("dim")
  return
}

func.func @shapes(%any: memref<*xf32>, %m: memref<?xf32>, %n: index) {
  %ranked = memref.cast %any : memref<*xf32> to memref<3xf32> loc("cast")
  memref.copy %m, %ranked : memref<?xf32> to memref<3xf32> loc("copy")
  %aligned = memref.assume_alignment %m, 16 : memref<?xf32> loc("align")
  %rows = memref.expand_shape %m [[0, 1]] output_shape [%n, 5] : memref<?xf32> into memref<?x5xf32> loc("expand")
  %part = memref.subview %m[%n] [%n] [2] : memref<?xf32> to memref<?xf32, strided<[2], offset: ?>> loc("subview")
  return
}

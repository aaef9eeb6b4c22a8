// RUN: tessir-opt --convert-to-llvm --reconcile-unrealized-casts
func.func private @external(memref<?xf32>) -> memref<?xf32> attributes {llvm.emit_c_interface}
func.func @defined(%m: memref<f32>, %n: index) -> (f32, index) attributes {llvm.emit_c_interface} {
  %x = memref.load %m[] : memref<f32>
  return %x, %n : f32, index
}

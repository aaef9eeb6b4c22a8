// RUN: tessir-run
// affine.parallel reduces with maxnumf, minnumf and xori; all inputs are negative, and one is NaN.
memref.global "private" constant @reals : memref<4xf32> = dense<[-8.0, 0x7FC00000, -3.0, -5.0]>
memref.global "private" constant @words : memref<4xi32> = dense<[1, 3, 8, 24]>
func.func @main() {
  %reals = memref.get_global @reals : memref<4xf32>
  %words = memref.get_global @words : memref<4xi32>
  %most, %least, %parity = affine.parallel (%i) = (0) to (4) reduce ("maxnumf", "minnumf", "xori") -> (f32, f32, i32) {
    %x = affine.load %reals[%i] : memref<4xf32>
    %w = affine.load %words[%i] : memref<4xi32>
    affine.yield %x, %x, %w : f32, f32, i32
  }
  vector.print %most : f32
  vector.print %least : f32
  vector.print %parity : i32
  return
}

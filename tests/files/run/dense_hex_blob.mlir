// RUN: tessir-run
// A hex blob holds every element, little-endian; it is not a splat of the first.
memref.global "private" constant @taps : memref<2x2xf32> = dense<"0x0000C03F000010C00000003E0000C842">
memref.global "private" constant @codes : memref<3xi16> = dense<"0x0201FEFF0080">
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %taps = memref.get_global @taps : memref<2x2xf32>
  scf.for %r = %c0 to %c2 step %c1 {
    scf.for %c = %c0 to %c2 step %c1 {
      %v = memref.load %taps[%r, %c] : memref<2x2xf32>
      vector.print %v : f32
    }
  }
  %codes = memref.get_global @codes : memref<3xi16>
  scf.for %k = %c0 to %c3 step %c1 {
    %v = memref.load %codes[%k] : memref<3xi16>
    vector.print %v : i16
  }
  return
}

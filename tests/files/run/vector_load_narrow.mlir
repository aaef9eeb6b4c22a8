// RUN: tessir-run
// vector.load from a memref of i4 or i1 gives the elements that memref.load gives.
memref.global "private" constant @nibbles : memref<4xi4> = dense<[1, 2, 3, 4]>
memref.global "private" constant @flags : memref<4xi1> = dense<[true, false, true, true]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %nibbles = memref.get_global @nibbles : memref<4xi4>
  %flags = memref.get_global @flags : memref<4xi1>
  %n = vector.load %nibbles[%c0] : memref<4xi4>, vector<4xi4>
  %f = vector.load %flags[%c0] : memref<4xi1>, vector<4xi1>
  %wide_n = arith.extui %n : vector<4xi4> to vector<4xi32>
  %wide_f = arith.extui %f : vector<4xi1> to vector<4xi32>
  vector.print %wide_n : vector<4xi32>
  vector.print %wide_f : vector<4xi32>
  return
}

// RUN: tessir-opt --affine-data-copy-generate=fast-mem-space=0 | tessir-run
memref.global "private" @data : memref<5xi32> = dense<[1, 2, 3, 4, 5]>

// The elements between the stored ones keep their values.
func.func @main() {
  %data = memref.get_global @data : memref<5xi32>
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 3 {
    affine.store %zero, %data[%i * 2] : memref<5xi32>
  }
  %all = vector.load %data[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %all : vector<5xi32>
  return
}

// RUN: tessir-run
// Each line of the output is given in a comment.
memref.global "private" @table : memref<3x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>

func.func @work(%m: memref<?x?xi32>, %c1: index, %huge: index, %k: vector<3xi1>, %d: vector<3xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %rest = arith.constant dense<0> : vector<3xi32>

  // ( ( 5, 8, -1 ), ( 6, 9, -1 ), ( -1, -1, -1 ) )
  %0 = vector.transfer_read %m[%c1, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xi32>, vector<3x3xi32>
  vector.print %0 : vector<3x3xi32>

  // ( ( 2, 2 ), ( -1, -1 ), ( 8, 8 ) )
  %1 = vector.transfer_read %m[%c0, %c1], %pad, %k {permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<?x?xi32>, vector<3x2xi32>
  vector.print %1 : vector<3x2xi32>

  // ( 4, 0, 6 )
  %2 = vector.mask %k, %rest { vector.transfer_read %m[%c1, %c0], %pad : memref<?x?xi32>, vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %2 : vector<3xi32>

  // ( 1, 1, 1 ): a bound that 32 bits cannot hold.
  %all = vector.create_mask %huge : vector<3xi1>
  vector.print %all : vector<3xi1>

  // ( 6, 0, 4 ): the gather's own mask counts too.
  %3 = vector.mask %all { vector.gather %m[%c1, %c0][%d], %k, %rest
    : memref<?x?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32> } : vector<3xi1> -> vector<3xi32>
  vector.print %3 : vector<3xi32>

  // ( 1, 0, 7 ): a column.
  %column = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [3] : memref<?x?xi32> to memref<3xi32, strided<[3]>>
  %4 = vector.maskedload %column[%c0], %k, %rest : memref<3xi32, strided<[3]>>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %4 : vector<3xi32>

  // ( 4, 0, 5 )
  %5 = vector.expandload %m[%c1, %c0], %k, %rest : memref<?x?xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %5 : vector<3xi32>

  // ( ( 1, 2, 3 ), ( 4, 5, 8 ), ( 7, 6, 9 ) ): a million writes take no more stack than one.
  %count = arith.constant 1000000 : index
  scf.for %i = %c0 to %count step %c1 {
    vector.transfer_write %0, %m[%c1, %c1] : vector<3x3xi32>, memref<?x?xi32>
  }
  %6 = vector.load %m[%c0, %c0] : memref<?x?xi32>, vector<3x3xi32>
  vector.print %6 : vector<3x3xi32>
  return
}

func.func @main() {
  %table = memref.get_global @table : memref<3x3xi32>
  %m = memref.cast %table : memref<3x3xi32> to memref<?x?xi32>
  %c1 = arith.constant 1 : index
  %huge = arith.constant 4294967296 : index
  %k = arith.constant dense<[true, false, true]> : vector<3xi1>
  %d = arith.constant dense<[2, 1, 0]> : vector<3xi32>
  call @work(%m, %c1, %huge, %k, %d) : (memref<?x?xi32>, index, index, vector<3xi1>, vector<3xi32>) -> ()
  return
}

// RUN: tessir-opt --flatten-memref
func.func @accesses(%a: memref<4x8xf32, strided<[18, 2], offset: 3>>, %i: index, %n: index) -> vector<4xf32> {
  %x = memref.load %a[%i, %i] : memref<4x8xf32, strided<[18, 2], offset: 3>>
  %own = memref.alloc(%n) : memref<4x?xf32>
  memref.store %x, %own[%i, %n] : memref<4x?xf32>
  // The lanes are two apart.
  %row = vector.transfer_read %a[%i, %i], %x {in_bounds = [true]} : memref<4x8xf32, strided<[18, 2], offset: 3>>, vector<4xf32>
  vector.store %row, %own[%i, %i] : memref<4x?xf32>, vector<4xf32>
  func.call @use(%own) : (memref<4x?xf32>) -> ()
  return %row : vector<4xf32>
}

func.func private @use(memref<4x?xf32>)

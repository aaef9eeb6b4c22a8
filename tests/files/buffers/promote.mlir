// RUN: tessir-opt --promote-buffers-to-stack=max-alloc-size-in-bytes=64
func.func @buffers(%c: i1, %n: index, %any: memref<*xf32>, %slot: memref<memref<4xf32>>) -> memref<?xf32> {
  %small = memref.alloc() {alignment = 64} : memref<16xf32>
  %large = memref.alloc() : memref<17xf32>
  %rank = memref.rank %any : memref<*xf32>
  %shape = memref.alloc(%rank) : memref<?xindex>
  %unbounded = memref.alloc(%n) : memref<?xindex>
  %freed = memref.alloc() : memref<4xf32>
  %returned = memref.alloc() : memref<4xf32>
  %stored = memref.alloc() : memref<4xf32>
  memref.store %stored, %slot[] : memref<memref<4xf32>>
  %chosen = arith.select %c, %freed, %freed : memref<4xf32>
  memref.dealloc %chosen : memref<4xf32>
  %view = memref.cast %returned : memref<4xf32> to memref<?xf32>
  return %view : memref<?xf32>
}

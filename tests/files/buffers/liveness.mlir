// RUN: tessir-opt --optimize-allocation-liveness
func.func private @use(memref<4xf32>)
func.func private @use_address(index)

func.func @ends(%c: i1) {
  %first = memref.alloc() : memref<4xf32>
  %viewed = memref.alloc() : memref<4xf32>
  %pointed_to = memref.alloc() : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %pointed_to : memref<4xf32> -> index
  call @use(%first) : (memref<4xf32>) -> ()
  %chosen = arith.select %c, %viewed, %viewed : memref<4xf32>
  scf.if %c {
    func.call @use(%chosen) : (memref<4xf32>) -> ()
  }
  call @use_address(%address) : (index) -> ()
  memref.dealloc %first : memref<4xf32>
  memref.dealloc %viewed : memref<4xf32>
  memref.dealloc %pointed_to : memref<4xf32>
  return
}

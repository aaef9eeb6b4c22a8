// RUN: tessir-opt --buffer-deallocation-pipeline
// No function here compares pointers.
func.func private @fill(memref<4xf32>)
func.func private @next(memref<4xf32>) -> memref<4xf32>

func.func @straight(%given: memref<4xf32>) -> (memref<?xf32>, memref<4xf32>) {
  %scratch = memref.alloc() : memref<4xf32>
  %result = memref.alloc() : memref<4xf32>
  %manual = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  memref.copy %scratch, %result : memref<4xf32> to memref<4xf32>
  call @fill(%manual) : (memref<4xf32>) -> ()
  %view = memref.cast %result : memref<4xf32> to memref<?xf32>
  return %view, %given : memref<?xf32>, memref<4xf32>
}

func.func @choice(%c: i1) -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  %chosen = arith.select %c, %a, %b : memref<4xf32>
  return %chosen : memref<4xf32>
}

func.func @steps(%start: memref<4xf32>, %n: index) {
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c1 to %n step %c1 iter_args(%old = %start) -> memref<4xf32> {
    %new = func.call @next(%old) : (memref<4xf32>) -> memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  call @fill(%last) : (memref<4xf32>) -> ()
  return
}

func.func @cases(%k: i32, %given: memref<4xf32>) {
  %first = memref.alloc() : memref<4xf32>
  cf.switch %k : i32, [default: ^join(%given : memref<4xf32>), 0: ^join(%first : memref<4xf32>), 1: ^make]
^make:
  %second = memref.alloc() : memref<4xf32>
  cf.br ^join(%second : memref<4xf32>)
^join(%m: memref<4xf32>):
  call @fill(%m) : (memref<4xf32>) -> ()
  return
}

// RUN: tessir-opt --affine-loop-unroll
func.func private @use(index)

func.func @remainders() {
  affine.for %i = 0 to 8 { func.call @use(%i) : (index) -> () }
  affine.for %i = 1 to 20 step 2 { func.call @use(%i) : (index) -> () }
  affine.for %i = 0 to 3 { func.call @use(%i) : (index) -> () }
  return
}

func.func @swaps_carried_values(%a: index, %b: index) -> index {
  %r:2 = affine.for %i = 0 to 5 iter_args(%x = %a, %y = %b) -> (index, index) {
    %sum = arith.addi %x, %i : index
    affine.yield %y, %sum : index, index
  }
  return %r#0 : index
}

// A negative %n must not start the second loop below zero. A size is never negative.
func.func @symbolic(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to %n { func.call @use(%i) : (index) -> () }
  %c0 = arith.constant 0 : index
  %size = memref.dim %m, %c0 : memref<?xf32>
  affine.for %i = 0 to %size { func.call @use(%i) : (index) -> () }
  return
}

func.func @would_overflow() {
  affine.for %i = -9223372036854775807 to 9223372036854775807 { func.call @use(%i) : (index) -> () }
  affine.for %i = 0 to 9223372036854775807 step 2305843009213693952 { func.call @use(%i) : (index) -> () }
  return
}

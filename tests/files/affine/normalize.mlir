// RUN: tessir-opt --affine-loop-normalize=promote-single-iter
func.func private @use(index, index)

func.func @loops(%n: index) {
  affine.for %i = 2 to %n step 3 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to min affine_map<(d0)[s0] -> (d0 + 3, s0)>(%i)[%n] {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  affine.for %i = 7 to 9 step 2 { func.call @use(%i, %i) : (index, index) -> () }
  affine.parallel (%i, %j) = (1, symbol(%n)) to (10, 20) step (4, 1) { func.call @use(%i, %j) : (index, index) -> () }
  return
}

func.func @left_alone(%n: index) {
  affine.for %i = max affine_map<()[s0] -> (s0, 1)>()[%n] to 9 { func.call @use(%i, %i) : (index, index) -> () }
  affine.for %i = -9223372036854775807 to 9223372036854775807 { func.call @use(%i, %i) : (index, index) -> () }
  affine.for %i = -9223372036854775807 to %n { func.call @use(%i, %i) : (index, index) -> () }
  return
}

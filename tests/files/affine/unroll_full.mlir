// RUN: tessir-opt --affine-loop-unroll="unroll-factor=-1 unroll-num-reps=4000000000"
func.func private @use(index, index)

func.func @triangle(%n: index) {
  affine.for %i = 0 to 2 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to affine_map<(d0) -> (d0 + 2)>(%i) {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

func.func @too_long_or_unknown(%n: index) {
  affine.for %i = 0 to 1000000000000 { func.call @use(%i, %i) : (index, index) -> () }
  affine.for %i = 0 to %n { func.call @use(%i, %i) : (index, index) -> () }
  affine.for %i = 5 to 2 { func.call @use(%i, %i) : (index, index) -> () }
  return
}

// RUN: tessir-opt --affine-loop-coalescing | tessir-run
// Two negative counts must not multiply to a positive one.
func.func @grid(%n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 1 to %m step 2 {
      %place = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
      vector.print %place : index
    }
  }
  return
}

func.func @main() {
  %below = arith.constant -3 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  call @grid(%below, %below) : (index, index) -> ()
  call @grid(%c2, %c4) : (index, index) -> ()
  return
}

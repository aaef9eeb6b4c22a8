// RUN: tessir-opt --affine-simplify-structures
func.func @sets(%i: index, %j: index) {
  // No integer is both odd and even.
  affine.if affine_set<(i, j) : (i - 2 * j == 0, i mod 2 - 1 == 0)>(%i, %j) {
    vector.print str "never"
  }
  affine.if affine_set<(i, j) : (i - j >= 0, j >= 0, i + 5 >= 0)>(%i, %j) {
    vector.print str "sometimes"
  }
  return
}

// RUN: tessir-run
// Reshaping and collapsing a slice that is not contiguous must copy it, and a later write to the source must not show in the result.
func.func @main() {
  %c1 = arith.constant 1 : index
  %mark = arith.constant -1 : i32
  %table = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : tensor<3x4xi32>
  %blank = tensor.empty() : tensor<3x4xi32>
  %m = linalg.copy ins(%table : tensor<3x4xi32>) outs(%blank : tensor<3x4xi32>) -> tensor<3x4xi32>
  %window = tensor.extract_slice %m[1, 1] [2, 3] [1, 1] : tensor<3x4xi32> to tensor<2x3xi32>
  %changed = tensor.insert %mark into %m[%c1, %c1] : tensor<3x4xi32>
  %shape = arith.constant dense<[3, 2]> : tensor<2xindex>
  %tall = tensor.reshape %window(%shape) : (tensor<2x3xi32>, tensor<2xindex>) -> tensor<3x2xi32>
  %flat = tensor.collapse_shape %window [[0, 1]] : tensor<2x3xi32> into tensor<6xi32>
  affine.for %i0 = 0 to 3 {
    affine.for %i1 = 0 to 2 {
      %e = tensor.extract %tall[%i0, %i1] : tensor<3x2xi32>
      vector.print %e : i32
    }
  }
  affine.for %i0 = 0 to 6 {
    %e = tensor.extract %flat[%i0] : tensor<6xi32>
    vector.print %e : i32
  }
  %seen = tensor.extract %changed[%c1, %c1] : tensor<3x4xi32>
  vector.print %seen : i32
  return
}

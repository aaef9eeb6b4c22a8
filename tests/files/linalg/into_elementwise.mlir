// RUN: tessir-opt --linalg-morph-ops=named-to-category --linalg-fold-into-elementwise --mlir-print-local-scope
!c = tensor<2x3x4xf32>
func.func @f(%a: tensor<4x2x3xf32>, %b: !c) -> !c {
  %0 = linalg.transpose ins(%a : tensor<4x2x3xf32>) outs(%b : !c) permutation = [1, 2, 0]
  %1 = linalg.sub ins(%b, %0 : !c, !c) outs(%b : !c) -> !c
  return %1 : !c
}

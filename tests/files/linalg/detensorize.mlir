// RUN: tessir-opt '--pass-pipeline=builtin.module(func.func(linalg-generalize-named-ops,linalg-detensorize))'
// The counter decides a branch and becomes a scalar. The square of `%other` is tied to none.
!one = tensor<i32>
func.func @f(%start: !one, %end: !one, %other: !one) -> !one {
  %flag = tensor.empty() : tensor<i1>
  cf.br ^loop(%start : !one)
^loop(%counter: !one):
  %less = linalg.map ins(%counter, %end : !one, !one) outs(%flag : tensor<i1>) (%x: i32, %y: i32, %old: i1) {
    %test = arith.cmpi slt, %x, %y : i32
    linalg.yield %test : i1
  }
  %again = tensor.extract %less[] : tensor<i1>
  %twice = linalg.add ins(%counter, %counter : !one, !one) outs(%start : !one) -> !one
  cf.cond_br %again, ^loop(%twice : !one), ^done
^done:
  %square = linalg.mul ins(%other, %other : !one, !one) outs(%other : !one) -> !one
  return %square : !one
}

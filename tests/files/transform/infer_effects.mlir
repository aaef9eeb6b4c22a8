// RUN: tessir-opt --transform-infer-effects

module attributes {transform.with_named_sequence} {
  transform.named_sequence @f(%root: !transform.any_op, %other: !transform.any_op) {
    transform.loop.unroll %root {factor = 2} : !transform.any_op
    transform.annotate %other "seen" : !transform.any_op
    transform.yield
  }
}

// RUN: tessir-opt --transform-preload-library=transform-library-paths=library.txt --transform-interpreter

func.func @f(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  %1 = arith.muli %0, %x : i32
  return %1 : i32
}
func.func @g(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %x, %zero : i32
  %dead = arith.muli %0, %0 : i32
  return %0 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @fold(!transform.any_op {transform.readonly})
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.include @fold failures(propagate) (%functions) : (!transform.any_op) -> ()
    transform.yield
  }
}

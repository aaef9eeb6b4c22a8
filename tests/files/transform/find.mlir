// RUN: tessir-opt --transform-interpreter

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
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.with_pdl_patterns %root : !transform.any_op {
    ^bb0(%scope: !transform.any_op):
      pdl.pattern @doubling : benefit(1) {
        %x = operand
        %types = types
        %sum = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%types : !pdl.range<type>)
        rewrite %sum with "transform.dialect"
      }
      sequence %scope : !transform.any_op failures(propagate) {
      ^bb0(%all: !transform.any_op):
        %found = pdl_match @doubling in %all : (!transform.any_op) -> !transform.any_op
        annotate %found "doubling" : !transform.any_op
      }
    }
    %constants = transform.irdl.collect_matching in %root : (!transform.any_op) -> !transform.any_op {
    ^bb0(%op: !transform.any_op):
      irdl.dialect @any {
        irdl.operation @source {
          %type = irdl.is i32
          irdl.results(result: %type)
        }
      }
    }
    transform.annotate %constants "source" : !transform.any_op
    transform.yield
  }
}

// RUN: tessir-opt --transform-interpreter | tessir-run
// The output is that of the program without its script.

func.func private @weigh(%a: i64, %b: i32, %c: i64) -> (i64, i32) {
  %wide = arith.extsi %b : i32 to i64
  %product = arith.muli %a, %wide : i64
  %result = arith.subi %product, %c : i64
  return %result, %b : i64, i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %data = memref.alloc() : memref<8xi64>
  %unread = memref.alloc() : memref<8xi64>
  %total = memref.alloca() {global} : memref<i64>
  %seven = arith.constant 7 : i64
  memref.store %seven, %total[] : memref<i64>
  scf.for %i = %c0 to %c8 step %c1 {
    %wide = arith.index_cast %i : index to i64
    memref.store %wide, %data[%i] : memref<8xi64>
    memref.store %wide, %unread[%i] : memref<8xi64>
  }
  %stage = memref.alloc() {stage} : memref<2xi64>
  scf.for %i = %c0 to %c8 step %c2 {
    %part = memref.subview %data[%i] [2] [1] : memref<8xi64> to memref<2xi64, strided<[1], offset: ?>>
    memref.copy %part, %stage : memref<2xi64, strided<[1], offset: ?>> to memref<2xi64>
    %size = affine.apply affine_map<(i) -> (i + 2)>(%i)
    %scratch = memref.alloca(%size) {scratch} : memref<?xi64>
    %x = memref.load %stage[%c1] : memref<2xi64>
    memref.store %x, %scratch[%c1] : memref<?xi64>
    %y = memref.load %scratch[%c1] : memref<?xi64>
    %old = memref.load %total[] : memref<i64>
    %new = arith.muli %old, %y : i64
    memref.store %new, %total[] : memref<i64>
  }
  %product = memref.load %total[] : memref<i64>
  %three = arith.constant 3 : i32
  %weighed:2 = call @weigh(%product, %three, %product) : (i64, i32, i64) -> (i64, i32)
  vector.print %weighed#0 : i64
  vector.print %weighed#1 : i32
  memref.dealloc %stage : memref<2xi64>
  memref.dealloc %unread : memref<8xi64>
  memref.dealloc %data : memref<8xi64>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %stage = transform.structured.match attributes {stage} in %root : (!transform.any_op) -> !transform.op<"memref.alloc">
    %doubled = transform.memref.multibuffer %stage {factor = 2} : (!transform.op<"memref.alloc">) -> !transform.any_op
    %total = transform.structured.match attributes {global} in %root : (!transform.any_op) -> !transform.op<"memref.alloca">
    %get, %global = transform.memref.alloca_to_global %total : (!transform.op<"memref.alloca">) -> (!transform.any_op, !transform.any_op)
    %scratch = transform.structured.match attributes {scratch} in %root : (!transform.any_op) -> !transform.any_op
    %view = transform.memref.make_loop_independent %scratch {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %functions : (!transform.any_op) -> ()
    transform.apply_patterns to %functions {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(40)
      transform.apply_patterns.memref.extract_address_computations
    } : !transform.any_op
    %module, %merged = transform.func.deduplicate_func_args @weigh at %root : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %same, %swapped = transform.func.replace_func_signature @weigh args_interchange = [1, 0]
      results_interchange = [1, 0] at %module : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

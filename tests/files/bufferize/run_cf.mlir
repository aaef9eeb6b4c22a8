// RUN: tessir-opt --one-shot-bufferize=bufferize-function-boundaries | tessir-run
// Tensors pass through the block arguments of cf.cond_br and cf.br; each arm writes to one while the join still reads the original.
func.func @branch(%left: i1, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %twice = arith.addi %x, %x : i32
  %minus = arith.constant -1 : i32
  %a = tensor.from_elements %x, %twice : tensor<2xi32>
  %b = tensor.from_elements %twice, %x : tensor<2xi32>
  cf.cond_br %left, ^front(%a : tensor<2xi32>), ^back(%b : tensor<2xi32>)
^front(%p: tensor<2xi32>):
  %p_new = tensor.insert %minus into %p[%c0] : tensor<2xi32>
  cf.br ^join(%p_new : tensor<2xi32>)
^back(%q: tensor<2xi32>):
  %q_new = tensor.insert %minus into %q[%c1] : tensor<2xi32>
  cf.br ^join(%q_new : tensor<2xi32>)
^join(%r: tensor<2xi32>):
  %r_at0 = tensor.extract %r[%c0] : tensor<2xi32>
  vector.print %r_at0 : i32
  %r_at1 = tensor.extract %r[%c1] : tensor<2xi32>
  vector.print %r_at1 : i32
  %a_at0 = tensor.extract %a[%c0] : tensor<2xi32>
  vector.print %a_at0 : i32
  %b_at1 = tensor.extract %b[%c1] : tensor<2xi32>
  vector.print %b_at1 : i32
  return
}
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  call @branch(%true, %three) : (i1, i32) -> ()
  call @branch(%false, %ten) : (i1, i32) -> ()
  return
}

// RUN: tessir-opt --convert-elementwise-to-linalg
func.func @f(%a: tensor<?x2xi32>, %test: i1, %s: i32) -> (tensor<?x2xi32>, tensor<?x2xi1>, i32) {
  %sum, %carry = arith.addui_extended %a, %a : tensor<?x2xi32>, tensor<?x2xi1>
  %chosen = arith.select %test, %sum, %a : tensor<?x2xi32>
  %twice = arith.addi %s, %s : i32
  return %chosen, %carry, %twice : tensor<?x2xi32>, tensor<?x2xi1>, i32
}

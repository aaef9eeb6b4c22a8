// RUN: tessir-opt --canonicalize
func.func @elements() -> (vector<2xi8>, vector<2xi8>, vector<2xi1>, tensor<2xf32>, vector<2xi8>, vector<[2]xi8>, tensor<2xi32>) {
  %a = arith.constant dense<[100, -7]> : vector<2xi8>
  %b = arith.constant dense<100> : vector<2xi8>
  %z = arith.constant dense<[0, 1]> : vector<2xi8>
  %sum, %carry = arith.addui_extended %a, %b : vector<2xi8>, vector<2xi1>
  %undefined = arith.divsi %a, %z : vector<2xi8>
  %f = arith.constant dense<[1.5, -0.0]> : tensor<2xf32>
  %square = arith.mulf %f, %f : tensor<2xf32>
  %mixed = arith.select %carry, %a, %b : vector<2xi1>, vector<2xi8>
  %s = arith.constant dense<3> : vector<[2]xi8>
  %scalable = arith.muli %s, %s : vector<[2]xi8>
  %bits = arith.bitcast %f : tensor<2xf32> to tensor<2xi32>
  return %sum, %undefined, %carry, %square, %mixed, %scalable, %bits
    : vector<2xi8>, vector<2xi8>, vector<2xi1>, tensor<2xf32>, vector<2xi8>, vector<[2]xi8>, tensor<2xi32>
}

func.func @unknown_shape_has_no_constant(%t: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi1>) {
  %0 = arith.subi %t, %t : tensor<?xi8>
  %1 = arith.cmpi eq, %t, %t : tensor<?xi8>
  return %0, %1 : tensor<?xi8>, tensor<?xi1>
}

func.func @wide() -> i128 {
  %a = arith.constant 18446744073709551615 : i128
  %0 = arith.muli %a, %a : i128
  return %0 : i128
}

func.func @poison(%x: i32, %p: i1) -> (i32, f32, i32) {
  %u = ub.poison : i32
  %0 = arith.addi %x, %u : i32
  %1 = arith.bitcast %u : i32 to f32
  %2 = arith.select %p, %u, %x : i32
  return %0, %1, %2 : i32, f32, i32
}

func.func @flags_survive_exact_constants(%x: i8) -> (i8, i8) {
  %c1 = arith.constant 1 : i8
  %c127 = arith.constant 127 : i8
  %a = arith.addi %x, %c1 overflow<nsw, nuw> : i8
  %0 = arith.addi %a, %c1 overflow<nsw, nuw> : i8
  %1 = arith.addi %a, %c127 overflow<nsw, nuw> : i8
  return %0, %1 : i8, i8
}

func.func @fast_math(%x: f32) -> (f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %0 = arith.mulf %x, %zero : f32
  %1 = arith.mulf %x, %zero fastmath<nnan, nsz> : f32
  %half = arith.truncf %x fastmath<contract> : f32 to f16
  %2 = arith.extf %half : f16 to f32
  %3 = arith.extf %half fastmath<contract> : f16 to f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

func.func @bitcasts(%x: i16) -> (bf16, i16) {
  %h = arith.bitcast %x : i16 to f16
  %0 = arith.bitcast %h : f16 to bf16
  %1 = arith.bitcast %h : f16 to i16
  return %0, %1 : bf16, i16
}

// RUN: tessir-opt --split-input-file --verify-diagnostics
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a map for each of its 1 operands, but has 2}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{cannot have symbols in indexing map #0}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has 1 loops, but indexing map #0 takes 2}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has operand #0 of rank 1, but its map gives 2 indices}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs some map to have `d0` alone as an index}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{needs dimension 0 of operand #1 to be 5, but it is 4}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%x: f32, %o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{reaches index 5 in dimension 0 of operand #0, of size 5}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i + 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) { ^bb0(%x: f32, %o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %buffer: memref<4xf32>) {
  // expected-error @+1 {{needs either tensors or memrefs as operands}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%buffer : memref<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%x: f32, %o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %u: tensor<*xf32>) {
  // expected-error @+1 {{needs operand #0 to be ranked}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%u : tensor<*xf32>) outs(%v : tensor<4xf32>) { ^bb0(%x: f32, %o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs result #0 to be tensor<4xf32> as its output, not tensor<5xf32>}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<5xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a result for each of its 1 tensor outputs, but has 0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> ()
  return
}

// -----
func.func @f(%lanes: vector<4xf32>) {
  // expected-error @+1 {{needs its outputs to be tensors or memrefs}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%lanes : vector<4xf32>) { ^bb0(%o: vector<4xf32>): linalg.yield %o : vector<4xf32> } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{expected `iterator_types`, an array of "parallel" and "reduction"}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a value for each of the 1 outputs around it, but has 0}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %n: i32) {
  // expected-error @+1 {{needs value #0 to be f32, not i32}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): linalg.yield %n : i32 } -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{names loop 1, but the op around it has 1}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : tensor<4xf32>) { ^bb0(%o: f32): %j = linalg.index 1 : index linalg.yield %o : f32 } -> tensor<4xf32>
  return
}

// -----
func.func @f() {
  // expected-error @+1 {{expected a dictionary with `indexing_maps` and `iterator_types`}}
  %0 = linalg.generic 3
  return
}

// -----
func.func @f() {
  // expected-error @+1 {{must be directly inside a structured op, such as 'linalg.generic'}}
  %0 = linalg.index 0 : index
  return
}

// -----
func.func @f(%s: f32) {
  // expected-error @+1 {{has the attribute 'linalg.unknown', which `linalg` does not define}}
  %0 = arith.addf %s, %s {linalg.unknown} : f32
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs 2 inputs and 1 output, but has 1 and 1}}
  %0 = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%i: tensor<4xi32>) {
  // expected-error @+1 {{cannot compute `exp` of elements of type i32}}
  %0 = linalg.exp ins(%i : tensor<4xi32>) outs(%i : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %i: tensor<4xi32>) {
  // expected-error @+1 {{computes elements of type i32, but its output holds f32}}
  %0 = linalg.add ins(%i, %i : tensor<4xi32>, tensor<4xi32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %h: tensor<4xcomplex<f32>>) {
  // expected-error @+1 {{cannot convert elements of type complex<f32> to f32}}
  %0 = linalg.copy ins(%h : tensor<4xcomplex<f32>>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a scalar to fill with, not tensor<4xf32>}}
  %0 = linalg.fill ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs a kind such as #linalg.elementwise_kind<add>}}
  %0 = linalg.elementwise kind=3 ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs `strides` to be 1 dense i64}}
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>} ins(%b, %b : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%b : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has other maps in 'linalg.memoized_indexing_maps' than its definition gives; remove the}}
  %0 = linalg.dot {linalg.memoized_indexing_maps = []} ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{cannot broadcast input #0 along the loop that it sums over}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%v, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{indexes input #0 by a loop that does not belong to it}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs each index of a map to be a different loop}}
  %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----
func.func @f(%b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{cannot transpose or broadcast its output}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, n, m)>] ins(%b, %b : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%b : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{cannot both broadcast and transpose input #0}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (k, m)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>] ins(%m, %b : tensor<4x4xf32>, tensor<4x4x4xf32>) outs(%b : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----
func.func @f(%b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs the batch to be the first dimension of input #0}}
  %0 = linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, b, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>] ins(%b, %b : tensor<4x4x4xf32>, tensor<4x4x4xf32>) outs(%b : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs a loop to sum over, which its output's map leaves out}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n, k)>] ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%b : tensor<4x4x4xf32>) -> tensor<4x4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{sums over `d2`, so both inputs need it as an index}}
  %0 = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %v : tensor<4x4xf32>, tensor<4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{needs a body that adds the product of its inputs to its output}}
  %0 = "linalg.matvec"(%m, %v, %v) <{operandSegmentSizes = array<i32: 2, 1>}> ({ ^bb0(%x: f32, %y: f32, %o: f32): linalg.yield %x : f32 }) : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs its block to take an element of each operand}}
  %0 = "linalg.exp"(%v, %v) <{operandSegmentSizes = array<i32: 1, 1>}> ({ ^bb0(%x: f32): linalg.yield %x : f32 }) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{needs input #0 to be of shape [4], not [5]}}
  %0 = linalg.map { math.exp } ins(%w : tensor<5xf32>) outs(%v : tensor<4xf32>) 
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{expected `outs`, found `{`}}
  linalg.map { math.exp } ins(%v : tensor<4xf32>) {tag}
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{needs 1 output, but has 2}}
  %0:2 = linalg.map { math.exp } outs(%v, %v : tensor<4xf32>, tensor<4xf32>)
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{needs different `dimensions` below the rank 2}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [2]
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{needs operand #1 of shape [4], not [5]}}
  %0 = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%w : tensor<5xf32>) dimensions = [1]
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %b: tensor<4x4x4xf32>) {
  // expected-error @+1 {{needs its `dimensions` in rising order}}
  %0 = linalg.reduce { arith.addf } ins(%b : tensor<4x4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1, 0]
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>) {
  // expected-error @+1 {{needs an output for each of its 2 inputs, but has 1}}
  %0 = linalg.reduce { arith.addf } ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1]
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs inputs of one shape}}
  %0:2 = linalg.reduce ins(%m, %p : tensor<4x4xf32>, tensor<2x2xf32>) outs(%v, %v : tensor<4xf32>, tensor<4xf32>) dimensions = [1] (%a: f32, %c: f32, %x: f32, %y: f32) { linalg.yield %a, %c : f32, f32 }
  return
}

// -----
func.func @f() {
  // expected-error @+1 {{needs an input}}
  "linalg.reduce"() <{dimensions = array<i64>}> ({ linalg.yield }) : () -> ()
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>) {
  // expected-error @+1 {{needs a permutation of the 2 dimensions of its input}}
  %0 = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [0, 0]
  return
}

// -----
func.func @f(%q: tensor<1x3xf32>) {
  // expected-error @+1 {{needs an output of shape [3, 1], not [1, 3]}}
  %0 = linalg.transpose ins(%q : tensor<1x3xf32>) outs(%q : tensor<1x3xf32>) permutation = [1, 0]
  return
}

// -----
func.func @f(%m: tensor<4x4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{needs operand #0 of shape [4], not [5]}}
  %0 = linalg.broadcast ins(%w : tensor<5xf32>) outs(%m : tensor<4x4xf32>) dimensions = [0]
  return
}

// -----
func.func @f(%v: tensor<4xf32>) {
  // expected-error @+1 {{has no dimension 1 in an input of rank 1}}
  %0 = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %w: tensor<5xf32>) {
  // expected-error @+1 {{needs an output of shape [4], not [5]}}
  %0 = linalg.softmax dimension(0) ins(%v : tensor<4xf32>) outs(%w : tensor<5xf32>) -> tensor<5xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %i: tensor<4xi32>) {
  // expected-error @+1 {{needs one element type in its input and its output}}
  %0 = linalg.softmax dimension(0) ins(%v : tensor<4xf32>) outs(%i : tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----
func.func @f(%f: tensor<1x4x4x1xf32>) {
  // expected-error @+1 {{needs a filter of 3x3, 3x1 or 1x3}}
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<1x4x4x1xf32>) outs(%f : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  return
}

// -----
func.func @f(%f: tensor<1x4x4x1xf32>, %t: tensor<3x3x1x1x1x1xf32>) {
  // expected-error @+1 {{needs an output of shape [4, 4, 1, 1, 1, 1], not [3, 3, 1, 1, 1, 1]}}
  %0 = linalg.winograd_input_transform fmr(F_2_3) ins(%f : tensor<1x4x4x1xf32>) outs(%t : tensor<3x3x1x1x1x1xf32>) -> tensor<3x3x1x1x1x1xf32>
  return
}

// -----
func.func @f(%f: tensor<1x4x4x1xf32>, %t: tensor<3x3x1x1x1x1xf32>) {
  // expected-error @+1 {{needs dimension 0 of its input to be 4 or 1}}
  %0 = linalg.winograd_output_transform fmr(F_2_3) ins(%t : tensor<3x3x1x1x1x1xf32>) outs(%f : tensor<1x4x4x1xf32>) -> tensor<1x4x4x1xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs tile sizes above 0}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [0] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs different `inner_dims_pos` below 1}}
  %0 = linalg.pack %v inner_dims_pos = [1] inner_tiles = [2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs 1 tile sizes, but has 2}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [2, 2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs `outer_dims_perm` to be a permutation of 1 dimensions}}
  %0 = linalg.pack %v outer_dims_perm = [1] inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>) {
  // expected-error @+1 {{needs a packed tensor of shape [1, 4], not [2, 2]}}
  %0 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%v: tensor<4xf32>, %p: tensor<2x2xf32>, %n: i32) {
  // expected-error @+1 {{needs to pad with f32, not i32}}
  %0 = linalg.pack %v padding_value(%n : i32) inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4xf32> -> tensor<2x2xf32>
  return
}

// -----
func.func @f(%q: tensor<1x3xf32>, %d: tensor<1x2x2xf32>) {
  // expected-error @+1 {{needs a `padding_value`, as its tiles do not divide its source}}
  %0 = linalg.pack %q inner_dims_pos = [1] inner_tiles = [2] into %d : tensor<1x3xf32> -> tensor<1x2x2xf32>
  return
}

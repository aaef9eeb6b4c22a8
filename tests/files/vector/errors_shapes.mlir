// RUN: tessir-opt --split-input-file --verify-diagnostics
// The checks of transfers, masks, reductions and the ops that rearrange elements.

func.func @f(%v: vector<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{expected a ranked memref or tensor}}
  vector.transfer_read %v[%i], %p : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{expected a vector as the type}}
  vector.transfer_read %m[%i], %p : memref<4xf32>, f32
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{needs a permutation_map}}
  vector.transfer_read %m[%i], %p : memref<4xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{must be an affine map}}
  vector.transfer_read %m[%i], %p {permutation_map = 1} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xvector<2xf32>>, %i: index, %p: vector<2xf32>, %k: vector<1xi1>) {
  // expected-error @+1 {{with a mask needs one result}}
  vector.transfer_read %m[%i], %p, %k : memref<4xvector<2xf32>>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{needs 2 indices}}
  vector.transfer_read %m[%i], %p : memref<4x4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{write its opposite}}
  vector.transfer_read %m[%i], %p {masked = [true]} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{not a whole number of elements}}
  vector.transfer_read %m[%i], %p : memref<4xi32>, vector<3xi8>
  return
}

// -----

func.func @f(%m: memref<vector<2x2xf32>>, %p: vector<2x2xf32>) {
  // expected-error @+1 {{higher rank than the vector}}
  vector.transfer_read %m[], %p {permutation_map = affine_map<() -> ()>} : memref<vector<2x2xf32>>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{with 1 results, but has 2}}
  vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(i, j) -> (i, j)>} : memref<4x4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{of 1 dimensions, as its base has}}
  vector.transfer_read %m[%i], %p {permutation_map = affine_map<(i, j) -> (j)>} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{results are dimensions or 0}}
  vector.transfer_read %m[%i], %p {permutation_map = affine_map<(i) -> (i + 1)>} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{no dimension twice}}
  vector.transfer_read %m[%i], %p {permutation_map = affine_map<(i) -> (i, i)>} : memref<4xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %p: f32) {
  // expected-error @+1 {{entries in in_bounds}}
  vector.transfer_read %m[%i], %p {in_bounds = [true, true]} : memref<4xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xcomplex<f32>>, %i: index, %p: complex<f32>) {
  // expected-error @+1 {{which no vector can hold}}
  vector.transfer_read %m[%i], %p : memref<4xcomplex<f32>>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<vector<2xf32>>, %p: vector<2xf32>, %k: vector<1xi1>) {
  // expected-error @+1 {{no mask where the elements are vectors}}
  "vector.transfer_read"(%m, %p, %k) <{in_bounds = [], operandSegmentSizes = array<i32: 1, 0, 1, 1>, permutation_map = affine_map<() -> ()>}> : (memref<vector<2xf32>>, vector<2xf32>, vector<1xi1>) -> vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot broadcast}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<2xf32>, memref<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %i: index, %d: vector<2xi32>, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{so it needs a result}}
  vector.scatter %t[%i][%d], %k, %v : tensor<4xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %d: vector<2xi32>, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot have a result}}
  vector.scatter %m[%i][%d], %k, %v : memref<4xf32>, vector<2xi32>, vector<2xi1>, vector<2xf32> -> tensor<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %d: vector<3xi32>, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{needs its indices in the shape}}
  vector.gather %m[%i][%d], %k, %v : memref<4xf32>, vector<3xi32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %k: vector<3xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{needs its mask in the shape}}
  vector.maskedstore %m[%i], %k, %v : memref<4xf32>, vector<3xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xvector<2xf32>>, %i: index, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot access single lanes}}
  vector.maskedstore %m[%i], %k, %v : memref<4xvector<2xf32>>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xi32>, %i: index, %k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{mixes elements of 'i32' and 'f32'}}
  vector.compressstore %m[%i], %k, %v : memref<4xi32>, vector<2xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @+1 {{identity layout}}
  vector.type_cast %m : memref<4xf32, strided<[2]>> to memref<vector<4xf32>>
  return
}

// -----

func.func @f(%m: memref<4xf32, 1>) {
  // expected-error @+1 {{memory spaces differ}}
  vector.type_cast %m : memref<4xf32, 1> to memref<vector<4xf32>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{hold different numbers}}
  vector.type_cast %m : memref<4xf32> to memref<vector<4xi32>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{their shapes}}
  vector.type_cast %m : memref<4xf32> to memref<vector<2x2xf32>>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{strides of 1}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [2]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot fit 2 elements from offset 3}}
  vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{scalable dimension whole}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{as many sizes as offsets}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{needs its result to be 'vector<2xf32>'}}
  vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %w: vector<1x2xf32>) {
  // expected-error @+1 {{one of lower rank}}
  vector.insert_strided_slice %w, %v {offsets = [0], strides = [1, 1]} : vector<1x2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{needs 1 offsets}}
  vector.insert_strided_slice %v, %v {offsets = [], strides = [1]} : vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<[8]xf32>) {
  // expected-error @+1 {{multiple of 4}}
  vector.scalable.extract %v[2] : vector<4xf32> from vector<[8]xf32>
  return
}

// -----

func.func @f(%v: vector<4096x4096xf32>) {
  // expected-error @+1 {{more than 1048576 elements}}
  vector.to_elements %v : vector<4096x4096xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{of 1 elements}}
  vector.from_elements %x : vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{stretch those of size 1}}
  vector.broadcast %v : vector<2xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>, %w: vector<2x3xf32>) {
  // expected-error @+1 {{differ only in the size}}
  vector.shuffle %v, %w [0] : vector<2x2xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{at least one index}}
  vector.shuffle %v, %v [] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{needs an index below 4}}
  vector.shuffle %v, %v [4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{twice as long}}
  vector.deinterleave %v : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{numbers of elements differ}}
  vector.shape_cast %v : vector<3xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{scalable dimensions differ}}
  vector.shape_cast %v : vector<[4]xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{only the last dimension}}
  vector.bitcast %v : vector<2x2xf32> to vector<4x1xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{different numbers of bits}}
  vector.bitcast %v : vector<2xf32> to vector<2xi8>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{needs a permutation}}
  vector.transpose %v, [1, 1] : vector<2x2xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<2x3xf32>) {
  // expected-error @+1 {{gives another shape}}
  vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{needs 2 sizes}}
  vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{from 0 to 2}}
  vector.constant_mask [3] : vector<2xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{on or off as a whole}}
  vector.constant_mask [1] : vector<[2]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all its sizes must be 0}}
  vector.constant_mask [0, 1] : vector<2x2xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{cannot mask 'arith.negf'}}
  vector.mask %k { arith.negf %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>
  return
}

// -----

func.func @f(%k: vector<2xi1>) {
  // expected-error @+1 {{only one op}}
  vector.mask %k { vector.print vector.print } : vector<2xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{types that its region yields}}
  vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>, %x: f32) {
  // expected-error @+1 {{must yield the results}}
  vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 vector.yield %x : f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<3xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{needs its mask to be 'vector<2xi1>'}}
  vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<2xf32>, %x: f32) {
  // expected-error @+1 {{cannot have a passthru}}
  vector.mask %k, %x { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<2xi1>) {
  // expected-error @+1 {{passthru value needs a result}}
  vector.mask %k, %k { } : vector<2xi1>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{cannot combine 'f32' with <xor>}}
  vector.reduction <xor>, %v : vector<2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{use 'vector.multi_reduction'}}
  vector.reduction <add>, %v : vector<2x2xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %x: f32) {
  // expected-error @+1 {{cannot reduce dimension 1}}
  vector.multi_reduction <add>, %v, %x [1] : vector<2xf32> to f32
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %w: vector<3xf32>) {
  // expected-error @+1 {{initial value of the shape [2]}}
  vector.scan <add>, %v, %w {inclusive = true, reduction_dim = 1} : vector<2x3xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{rank 1 as the first type}}
  vector.outerproduct %x, %x : f32, f32
  return
}

// -----

func.func @f(%v: vector<2xf32>, %w: vector<2x2xf32>) {
  // expected-error @+1 {{rank 1 as its second}}
  vector.outerproduct %v, %w : vector<2xf32>, vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<[2]xf32>, %w: vector<2xf32>) {
  // expected-error @+1 {{must be scalable too}}
  vector.outerproduct %v, %w : vector<[2]xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>, %x: f32) {
  // expected-error @+1 {{expected a dictionary}}
  vector.contract 1 %v, %v, %x : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{iterator_types must be}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["window"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xui8>, %r: vector<2xui8>, %a: i32) {
  // expected-error @+1 {{needs signless integers}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %l, %r, %a : vector<2xui8>, vector<2xui8> into i32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{one for each iterator type}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction", "parallel"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{for 'acc' with 0 results}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["reduction"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{distinct dimensions}}
  vector.contract {indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{uses d1 in neither}}
  vector.contract {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "parallel"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<3xf32>, %a: f32) {
  // expected-error @+1 {{the sizes 2 and 3}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %l, %r, %a : vector<2xf32>, vector<3xf32> into f32
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: vector<2xf32>) {
  // expected-error @+1 {{needs a reduction}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into vector<2xf32>
  return
}

// -----

func.func @f(%l: vector<2xf32>, %r: vector<2xf32>, %a: vector<f32>) {
  // expected-error @+1 {{cannot be a vector}}
  vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %l, %r, %a : vector<2xf32>, vector<2xf32> into vector<f32>
  return
}

// -----

func.func @f(%l: vector<2x2xf32>, %r: vector<2xf32>, %a: f32) {
  // expected-error @+1 {{must be a vector}}
  vector.contract {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "parallel"]} %l, %r, %a : vector<2x2xf32>, vector<2xf32> into f32
  return
}

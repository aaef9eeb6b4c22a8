// RUN: tessir-opt --canonicalize

func.func @extracts(%v: vector<2x3xf32>, %r: vector<3xf32>, %x: f32, %i: index) -> (f32, f32, f32, f32, f32, vector<4x3xf32>) {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %0 = vector.extract %t[2, 1] : f32 from vector<3x2xf32>
  %c = vector.shape_cast %v : vector<2x3xf32> to vector<6xf32>
  %1 = vector.extract %c[4] : f32 from vector<6xf32>
  %s = vector.shuffle %r, %r [5, 0] : vector<3xf32>, vector<3xf32>
  %2 = vector.extract %s[0] : f32 from vector<2xf32>
  %e = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x3xf32> to vector<1x2xf32>
  %3 = vector.extract %e[0, 1] : f32 from vector<1x2xf32>
  %n = vector.insert_strided_slice %r, %v {offsets = [1, 0], strides = [1]} : vector<3xf32> into vector<2x3xf32>
  %4 = vector.extract %n[1, 2] : f32 from vector<2x3xf32>
  %b = vector.broadcast %r : vector<3xf32> to vector<2x4x3xf32>
  %5 = vector.extract %b[%i] : vector<4x3xf32> from vector<2x4x3xf32>
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, vector<4x3xf32>
}

func.func @elements(%v: vector<2x2xf32>, %d: vector<2xf32>, %x: f32, %y: f32) -> (vector<2xf32>, vector<2xf32>, vector<1x2xf32>, f32) {
  %a = vector.insert %x, %d[0] : f32 into vector<2xf32>
  %0 = vector.insert %y, %a[1] : f32 into vector<2xf32>
  %1 = vector.from_elements %x, %x : vector<2xf32>
  %p = vector.extract %v[1, 0] : f32 from vector<2x2xf32>
  %q = vector.extract %v[1, 1] : f32 from vector<2x2xf32>
  %2 = vector.from_elements %p, %q : vector<1x2xf32>
  %b = vector.broadcast %d : vector<2xf32> to vector<2x2xf32>
  %3:4 = vector.to_elements %b : vector<2x2xf32>
  return %0, %1, %2, %3#3 : vector<2xf32>, vector<2xf32>, vector<1x2xf32>, f32
}

func.func @masks(%i: index, %j: index) -> (vector<3x2xi1>, vector<4xi1>, vector<2xi1>, vector<3xi1>, vector<4xi1>) {
  %two = arith.constant 2 : index
  %m = vector.create_mask %i, %j : vector<2x3xi1>
  %0 = vector.transpose %m, [1, 0] : vector<2x3xi1> to vector<3x2xi1>
  %1 = vector.create_mask %two : vector<4xi1>
  %2 = vector.extract_strided_slice %1 {offsets = [1], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  %n = vector.create_mask %two, %j : vector<2x3xi1>
  %3 = vector.extract %n[1] : vector<3xi1> from vector<2x3xi1>
  %steps = vector.step : vector<4xindex>
  %four = arith.constant dense<4> : vector<4xindex>
  %4 = arith.cmpi ult, %steps, %four : vector<4xindex>
  return %0, %1, %2, %3, %4 : vector<3x2xi1>, vector<4xi1>, vector<2xi1>, vector<3xi1>, vector<4xi1>
}

func.func @accesses(%m: memref<8xf32>, %i: index, %v: vector<4xf32>, %k: vector<4xi1>) -> (vector<4xf32>, vector<4xf32>) {
  %on = arith.constant dense<true> : vector<4xi1>
  %off = arith.constant dense<false> : vector<4xi1>
  %steps = vector.step : vector<4xindex>
  %0 = vector.maskedload %m[%i], %on, %v : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %off, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %1 = vector.gather %m[%i][%steps], %k, %v : memref<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.mask %on { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<8xf32> } : vector<4xi1>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}

func.func @transfers(%t: tensor<8xf32>, %v: vector<4xf32>, %w: vector<4xf32>, %p: f32) -> (tensor<8xf32>, vector<4xf32>, vector<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = vector.transfer_write %w, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %b = vector.transfer_write %w, %a[%c4] : vector<4xf32>, tensor<8xf32>
  %c = vector.transfer_write %v, %b[%c0] : vector<4xf32>, tensor<8xf32>
  %0 = vector.transfer_read %c[%c4], %p : tensor<8xf32>, vector<4xf32>
  %1 = vector.transfer_read %c[%c0], %p {permutation_map = affine_map<(i) -> (0, i)>} : tensor<8xf32>, vector<2x4xf32>
  return %c, %0, %1 : tensor<8xf32>, vector<4xf32>, vector<2x4xf32>
}

func.func @constants() -> (vector<2xi32>, vector<2x2xi32>, vector<3xi32>, vector<1xi32>) {
  %c = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %0 = vector.extract_strided_slice %c {offsets = [1], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  %1 = vector.shape_cast %c : vector<4xi32> to vector<2x2xi32>
  %2 = vector.shuffle %c, %0 [5, 0, 3] : vector<4xi32>, vector<2xi32>
  %bytes = arith.constant dense<1> : vector<4xi8>
  %3 = vector.bitcast %bytes : vector<4xi8> to vector<1xi32>
  return %0, %1, %2, %3 : vector<2xi32>, vector<2x2xi32>, vector<3xi32>, vector<1xi32>
}

// RUN: tessir-opt --emit-bytecode | tessir-opt --mlir-print-op-generic | tessir-opt
// Each op keeps its meaning through bytecode and the generic form.

func.func @memory(%m: memref<?x8xf32>, %t: tensor<4x8xf32>, %i: index, %p: f32, %k: vector<4xi1>, %d: vector<4xi32>) {
  %0 = vector.transfer_read %m[%i, %i], %p, %k {permutation_map = affine_map<(i, j) -> (0, i)>, in_bounds = [true, false]}
    : memref<?x8xf32>, vector<2x4xf32>
  %1 = vector.transfer_write %0, %t[%i, %i] : vector<2x4xf32>, tensor<4x8xf32>
  %2 = vector.mask %k { vector.transfer_read %1[%i, %i], %p : tensor<4x8xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %k { vector.transfer_write %2, %m[%i, %i] : vector<4xf32>, memref<?x8xf32> } {note} : vector<4xi1>
  %3 = vector.maskedload %m[%i, %i], %k, %2 {alignment = 16} : memref<?x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %k, %3 : memref<?x8xf32>, vector<4xi1>, vector<4xf32>
  %4 = vector.expandload %m[%i, %i], %k, %3 : memref<?x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %k, %4 : memref<?x8xf32>, vector<4xi1>, vector<4xf32>
  %5 = vector.gather %m[%i, %i][%d], %k, %4 : memref<?x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %6 = vector.scatter %t[%i, %i][%d], %k, %5 : tensor<4x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<4x8xf32>
  %7 = memref.alloca() : memref<2x4xf32>
  %8 = vector.type_cast %7 : memref<2x4xf32> to memref<vector<2x4xf32>>
  return
}

func.func @lanes(%v: vector<2x4xf32>, %s: vector<[8]xf32>, %x: f32, %i: index) {
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
  %1 = vector.insert_strided_slice %0, %v {offsets = [0, 0], strides = [1, 1]} : vector<1x4xf32> into vector<2x4xf32>
  %2 = vector.scalable.extract %s[2] : vector<2xf32> from vector<[8]xf32>
  %3 = vector.scalable.insert %2, %s[4] : vector<2xf32> into vector<[8]xf32>
  %4:2 = vector.to_elements %2 : vector<2xf32>
  %5 = vector.from_elements %4#1, %x : vector<2x1xf32>
  %6 = vector.broadcast %5 : vector<2x1xf32> to vector<3x2x[4]xf32>
  %7 = vector.shuffle %0, %v [2, -1] : vector<1x4xf32>, vector<2x4xf32>
  %8 = vector.interleave %s, %3 : vector<[8]xf32> -> vector<[16]xf32>
  %9:2 = vector.deinterleave %v : vector<2x4xf32> -> vector<2x2xf32>
  %10 = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>
  %11 = vector.bitcast %v : vector<2x4xf32> to vector<2x16xi8>
  %12 = vector.transpose %v, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %13 = vector.constant_mask [1, 4] : vector<2x[4]xi1>
  %14 = vector.create_mask %i : vector<i1>
  %15 = vector.step : vector<[4]xindex>
  %16 = vector.vscale
  return
}

func.func @sums(%v: vector<2x4xf32>, %r: vector<4xf32>, %c: vector<2xf32>, %x: f32) {
  %0 = vector.fma %v, %v, %v : vector<2x4xf32>
  %1 = vector.reduction <maxnumf>, %r, %x fastmath<nnan> : vector<4xf32> into f32
  %2 = vector.multi_reduction <mul>, %v, %c [1] : vector<2x4xf32> to vector<2xf32>
  %3:2 = vector.scan <add>, %v, %r {inclusive = false, reduction_dim = 0} : vector<2x4xf32>, vector<4xf32>
  %4 = vector.outerproduct %c, %r, %v : vector<2xf32>, vector<4xf32>
  %5 = vector.outerproduct %c, %x : vector<2xf32>, f32
  %6 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} %v, %r, %c : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

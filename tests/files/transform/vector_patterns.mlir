// RUN: tessir-opt --transform-interpreter | tessir-run
// Each function is rewritten, as the script checks, and prints what it does otherwise.

!op = !transform.any_op
!n = !transform.param<i64>

func.func private @hide(%n: index) -> index {
  return %n : index
}

func.func private @row() -> vector<4xi32> {
  %row = arith.constant dense<[3, -1, 4, 7]> : vector<4xi32>
  return %row : vector<4xi32>
}

func.func private @matrix() -> vector<2x4xi32> {
  %matrix = arith.constant dense<[[1, 2, -3, 4], [5, -6, 7, 8]]> : vector<2x4xi32>
  return %matrix : vector<2x4xi32>
}

// Each element is 10 times its row, plus its column.
func.func private @buffer() -> memref<3x5xi32> {
  %buffer = memref.alloc() : memref<3x5xi32>
  affine.parallel (%i, %j) = (0, 0) to (3, 5) {
    %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    %e = arith.index_cast %n : index to i32
    affine.store %e, %buffer[%i, %j] : memref<3x5xi32>
  }
  return %buffer : memref<3x5xi32>
}

func.func private @show(%buffer: memref<3x5xi32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %all = vector.transfer_read %buffer[%c0, %c0], %pad : memref<3x5xi32>, vector<3x5xi32>
  vector.print %all : vector<3x5xi32>
  return
}

func.func @cast_away_vector_leading_one_dim() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %a = vector.transfer_read %buffer[%n1, %n1], %pad {in_bounds = [true, true]} : memref<3x5xi32>, vector<1x4xi32>
  %r = arith.muli %a, %a : vector<1x4xi32>
  vector.transfer_write %r, %buffer[%c0, %c0] {in_bounds = [true, true]} : vector<1x4xi32>, memref<3x5xi32>
  vector.print %r : vector<1x4xi32>
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @rank_reducing_subview_patterns() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %column = memref.subview %buffer[0, 2] [3, 1] [1, 1] : memref<3x5xi32> to memref<3x1xi32, strided<[5, 1], offset: 2>>
  %r = vector.transfer_read %column[%c0, %c0], %pad {in_bounds = [true, true]}
      : memref<3x1xi32, strided<[5, 1], offset: 2>>, vector<3x1xi32>
  vector.print %r : vector<3x1xi32>
  return
}

func.func @drop_unit_dims_with_shape_cast() {
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %a = vector.transfer_read %buffer[%n1, %n1], %pad : memref<3x5xi32>, vector<2x1xi32>
  %r = arith.muli %a, %a : vector<2x1xi32>
  vector.print %r : vector<2x1xi32>
  return
}

func.func @drop_inner_most_unit_dims_from_xfer_ops() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %deep = memref.expand_shape %buffer [[0], [1, 2]] output_shape [3, 5, 1] : memref<3x5xi32> into memref<3x5x1xi32>
  %r = vector.transfer_read %deep[%n1, %n1, %c0], %pad {in_bounds = [true, true]}
      : memref<3x5x1xi32>, vector<4x1xi32>
  vector.print %r : vector<4x1xi32>
  return
}

func.func @transfer_permutation_patterns() {
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %r = vector.transfer_read %buffer[%n1, %n1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<3x5xi32>, vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @lower_bitcast() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.bitcast %matrix : vector<2x4xi32> to vector<2x8xi16>
  vector.print %r : vector<2x8xi16>
  return
}

func.func @lower_broadcast() {
  %row = call @row() : () -> vector<4xi32>
  %r = vector.broadcast %row : vector<4xi32> to vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @lower_contraction() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %start = arith.constant dense<[100, 200]> : vector<2xi32>
  %r = vector.contract {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %matrix, %row, %start : vector<2x4xi32>, vector<4xi32> into vector<2xi32>
  vector.print %r : vector<2xi32>
  return
}

func.func @contraction_by_dots() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %start = arith.constant dense<[100, 200]> : vector<2xi32>
  %r = vector.contract {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %matrix, %row, %start : vector<2x4xi32>, vector<4xi32> into vector<2xi32>
  vector.print %r : vector<2xi32>
  return
}

func.func @lower_create_mask() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %mask = vector.create_mask %n1, %n3 : vector<2x4xi1>
  %others = arith.constant dense<0> : vector<2x4xi32>
  %r = arith.select %mask, %matrix, %others : vector<2x4xi1>, vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @lower_masks() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %mask = vector.constant_mask [1, 2] : vector<2x4xi1>
  %others = arith.constant dense<0> : vector<2x4xi32>
  %r = arith.select %mask, %matrix, %others : vector<2x4xi1>, vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @lower_masked_transfers() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %mask = vector.create_mask %n1, %n3 : vector<2x4xi1>
  %r = vector.mask %mask {
    vector.transfer_read %buffer[%n1, %n1], %pad : memref<3x5xi32>, vector<2x4xi32>
  } : vector<2x4xi1> -> vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @materialize_masks() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %mask = vector.create_mask %n3 : vector<4xi1>
  vector.print %mask : vector<4xi1>
  %r = vector.transfer_read %buffer[%n1, %n3], %pad : memref<3x5xi32>, vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

func.func @lower_multi_reduction() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.multi_reduction <maxsi>, %matrix, %row [0] : vector<2x4xi32> to vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

func.func @inner_reduction() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.multi_reduction <maxsi>, %matrix, %row [0] : vector<2x4xi32> to vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

func.func @lower_outerproduct() {
  %row = call @row() : () -> vector<4xi32>
  %r = vector.outerproduct %row, %row : vector<4xi32>, vector<4xi32>
  vector.print %r : vector<4x4xi32>
  return
}

func.func @lower_gather() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %mask = vector.create_mask %n2, %n3 : vector<2x4xi1>
  %offsets = arith.constant dense<[[3, 0, 2, 99], [1, 1, 0, 99]]> : vector<2x4xi32>
  %r = vector.gather %buffer[%n1, %n1][%offsets], %mask, %matrix
      : memref<3x5xi32>, vector<2x4xi32>, vector<2x4xi1>, vector<2x4xi32> into vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @unroll_from_elements() {
  %pad = arith.constant -1 : i32
  %row = call @row() : () -> vector<4xi32>
  %e:4 = vector.to_elements %row : vector<4xi32>
  %r = vector.from_elements %e#3, %e#0, %pad, %e#2 : vector<2x2xi32>
  vector.print %r : vector<2x2xi32>
  return
}

func.func @unroll_to_elements() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %e:8 = vector.to_elements %matrix : vector<2x4xi32>
  %r = arith.subi %e#6, %e#1 : i32
  vector.print %r : i32
  return
}

func.func @lower_scan() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r, %last = vector.scan <add>, %matrix, %row {inclusive = false, reduction_dim = 0} : vector<2x4xi32>, vector<4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @lower_shape_cast() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.shape_cast %matrix : vector<2x4xi32> to vector<4x2xi32>
  vector.print %r : vector<4x2xi32>
  return
}

func.func @lower_transfer() {
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %r = vector.transfer_read %buffer[%n1, %n1], %pad {in_bounds = [true]} : memref<3x5xi32>, vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

func.func @lower_transpose() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.transpose %matrix, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  vector.print %r : vector<4x2xi32>
  return
}

func.func @transpose_by_shuffle() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %r = vector.transpose %matrix, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  vector.print %r : vector<4x2xi32>
  return
}

func.func @transpose_of_blocks() {
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %steps = vector.step : vector<256xindex>
  %start = vector.broadcast %n1 : index to vector<256xindex>
  %sums = arith.addi %steps, %start : vector<256xindex>
  %flat = arith.index_cast %sums : vector<256xindex> to vector<256xi32>
  %square = vector.shape_cast %flat : vector<256xi32> to vector<16x16xi32>
  %r = vector.transpose %square, [1, 0] : vector<16x16xi32> to vector<16x16xi32>
  vector.print %r : vector<16x16xi32>
  return
}

func.func @transpose_of_unit() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %deep = vector.shape_cast %matrix : vector<2x4xi32> to vector<1x2x4xi32>
  %sums = arith.addi %deep, %deep : vector<1x2x4xi32>
  %r = vector.transpose %sums, [1, 0, 2] : vector<1x2x4xi32> to vector<2x1x4xi32>
  vector.print %r : vector<2x1x4xi32>
  return
}

func.func @repeated_load() {
  %c1 = arith.constant 1 : index
  %n1 = call @hide(%c1) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %r = vector.transfer_read %buffer[%n1, %n1], %pad
      {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x5xi32>, vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @masked_column() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n2 = call @hide(%c2) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %column = memref.subview %buffer[0, 2] [3, 1] [1, 1] : memref<3x5xi32> to memref<3x1xi32, strided<[5, 1], offset: 2>>
  %mask = vector.create_mask %n2, %c1 : vector<3x1xi1>
  %r = vector.transfer_read %column[%c0, %c0], %pad, %mask {in_bounds = [true, true]}
      : memref<3x1xi32, strided<[5, 1], offset: 2>>, vector<3x1xi32>
  vector.print %r : vector<3x1xi32>
  return
}

func.func @chosen_mask() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %is_less = arith.cmpi slt, %n1, %n2 : index
  %all = arith.constant dense<true> : vector<1xi1>
  %none = arith.constant dense<false> : vector<1xi1>
  %r = arith.select %is_less, %all, %none : vector<1xi1>
  vector.print %r : vector<1xi1>
  return
}

func.func @lower_interleave() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %even, %odd = vector.deinterleave %matrix : vector<2x4xi32> -> vector<2x2xi32>
  %r = vector.interleave %odd, %even : vector<2x2xi32> -> vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @interleave_to_shuffle() {
  %row = call @row() : () -> vector<4xi32>
  %squares = arith.muli %row, %row : vector<4xi32>
  %r = vector.interleave %row, %squares : vector<4xi32> -> vector<8xi32>
  vector.print %r : vector<8xi32>
  return
}

func.func @rewrite_narrow_types() {
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %nibbles = arith.trunci %matrix : vector<2x4xi32> to vector<2x4xi4>
  %signed = arith.extsi %nibbles : vector<2x4xi4> to vector<2x4xi32>
  vector.print %signed : vector<2x4xi32>
  %turned = vector.transpose %nibbles, [1, 0] : vector<2x4xi4> to vector<4x2xi4>
  %unsigned = arith.extui %turned : vector<4x2xi4> to vector<4x2xi16>
  vector.print %unsigned : vector<4x2xi16>
  %pairs = vector.bitcast %nibbles : vector<2x4xi4> to vector<2x8xi2>
  %r = arith.sitofp %pairs : vector<2x8xi2> to vector<2x8xf32>
  vector.print %r : vector<2x8xf32>
  return
}

func.func @split_transfer_full_partial() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %inside = vector.transfer_read %buffer[%n1, %n1], %pad : memref<3x5xi32>, vector<2x4xi32>
  vector.print %inside : vector<2x4xi32>
  %r = vector.transfer_read %buffer[%n2, %n3], %pad : memref<3x5xi32>, vector<2x4xi32>
  vector.transfer_write %matrix, %buffer[%n2, %n2] : vector<2x4xi32>, memref<3x5xi32>
  vector.print %r : vector<2x4xi32>
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @transfer_to_scf() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %r = vector.transfer_read %buffer[%n2, %n3], %pad : memref<3x5xi32>, vector<2x4xi32>
  vector.transfer_write %matrix, %buffer[%n2, %n2] : vector<2x4xi32>, memref<3x5xi32>
  vector.print %r : vector<2x4xi32>
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @transfer_unrolled() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %r = vector.transfer_read %buffer[%n2, %n3], %pad : memref<3x5xi32>, vector<2x4xi32>
  vector.print %r : vector<2x4xi32>
  return
}

func.func @fold_arith_extension() {
  %pad = arith.constant -1 : i32
  %row = call @row() : () -> vector<4xi32>
  %big = arith.constant dense<[100, -120, 90, 127]> : vector<4xi8>
  %bytes = arith.trunci %row : vector<4xi32> to vector<4xi8>
  %less = arith.subi %big, %bytes : vector<4xi8>
  %a = arith.extsi %bytes : vector<4xi8> to vector<4xi32>
  %b = arith.extsi %less : vector<4xi8> to vector<4xi32>
  %r = vector.contract {iterator_types = ["reduction"],
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]}
      %a, %b, %pad : vector<4xi32>, vector<4xi32> into i32
  vector.print %r : i32
  return
}

func.func @elementwise_to_vector() {
  %row = call @row() : () -> vector<4xi32>
  %squares = arith.muli %row, %row : vector<4xi32>
  %rows = vector.broadcast %row : vector<4xi32> to vector<4x4xi32>
  %other = vector.broadcast %squares : vector<4xi32> to vector<4x4xi32>
  %columns = vector.transpose %other, [1, 0] : vector<4x4xi32> to vector<4x4xi32>
  %r = arith.muli %columns, %rows : vector<4x4xi32>
  vector.print %r : vector<4x4xi32>
  return
}

func.func @reduction_to_contract() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %start = arith.constant dense<[100, 200]> : vector<2xi32>
  %rows = vector.broadcast %row : vector<4xi32> to vector<2x4xi32>
  %products = arith.muli %matrix, %rows : vector<2x4xi32>
  %r = vector.multi_reduction <add>, %products, %start [1] : vector<2x4xi32> to vector<2xi32>
  vector.print %r : vector<2xi32>
  return
}

func.func @sink_ops() {
  %row = call @row() : () -> vector<4xi32>
  %matrix = call @matrix() : () -> vector<2x4xi32>
  %turned = vector.transpose %matrix, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %squares = arith.muli %turned, %turned : vector<4x2xi32>
  vector.print %squares : vector<4x2xi32>
  %sums = arith.addi %row, %row : vector<4xi32>
  %r = vector.extract %sums[2] : i32 from vector<4xi32>
  vector.print %r : i32
  return
}

func.func @sink_mem_ops() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %buffer = call @buffer() : () -> memref<3x5xi32>
  %loaded = vector.load %buffer[%n1, %n1] : memref<3x5xi32>, vector<4xi32>
  %r = vector.extract %loaded[2] : i32 from vector<4xi32>
  %one = vector.broadcast %r : i32 to vector<1xi32>
  vector.store %one, %buffer[%n2, %c0] : memref<3x5xi32>, vector<1xi32>
  vector.print %r : i32
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @hoisted() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %row = call @row() : () -> vector<4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  scf.for %i = %c0 to %n3 step %c1 {
    %old = vector.transfer_read %buffer[%n1, %n1], %pad {in_bounds = [true]} : memref<3x5xi32>, vector<4xi32>
    %new = arith.addi %old, %row : vector<4xi32>
    vector.transfer_write %new, %buffer[%n1, %n1] {in_bounds = [true]} : vector<4xi32>, memref<3x5xi32>
  }
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @hoisted_from_no_iteration() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n0 = call @hide(%c0) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %row = call @row() : () -> vector<4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  scf.for %i = %c0 to %n0 step %c1 {
    %old = vector.transfer_read %buffer[%n2, %n3], %pad {in_bounds = [true]} : memref<3x5xi32>, vector<4xi32>
    %new = arith.addi %old, %row : vector<4xi32>
    vector.transfer_write %new, %buffer[%n2, %n3] {in_bounds = [true]} : vector<4xi32>, memref<3x5xi32>
  }
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @kept_for_a_store() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n1 = call @hide(%c1) : (index) -> index
  %n2 = call @hide(%c2) : (index) -> index
  %n3 = call @hide(%c3) : (index) -> index
  %pad = arith.constant -1 : i32
  %row = call @row() : () -> vector<4xi32>
  %buffer = call @buffer() : () -> memref<3x5xi32>
  scf.for %i = %c0 to %n3 step %c1 {
    %old = vector.transfer_read %buffer[%n1, %n1], %pad {in_bounds = [true]} : memref<3x5xi32>, vector<4xi32>
    %new = arith.addi %old, %row : vector<4xi32>
    vector.transfer_write %new, %buffer[%n1, %n1] {in_bounds = [true]} : vector<4xi32>, memref<3x5xi32>
    memref.store %pad, %buffer[%i, %n2] : memref<3x5xi32>
  }
  call @show(%buffer) : (memref<3x5xi32>) -> ()
  return
}

func.func @carried_element() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %row = call @row() : () -> vector<4xi32>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%all = %row) -> vector<4xi32> {
    %e = vector.extract %all[2] : i32 from vector<4xi32>
    %twice = arith.addi %e, %e : i32
    %next = vector.broadcast %twice : i32 to vector<4xi32>
    scf.yield %next : vector<4xi32>
  }
  vector.print %r : vector<4xi32>
  return
}

func.func @main() {
  call @cast_away_vector_leading_one_dim() : () -> ()
  call @rank_reducing_subview_patterns() : () -> ()
  call @drop_unit_dims_with_shape_cast() : () -> ()
  call @drop_inner_most_unit_dims_from_xfer_ops() : () -> ()
  call @transfer_permutation_patterns() : () -> ()
  call @lower_bitcast() : () -> ()
  call @lower_broadcast() : () -> ()
  call @lower_contraction() : () -> ()
  call @contraction_by_dots() : () -> ()
  call @lower_create_mask() : () -> ()
  call @lower_masks() : () -> ()
  call @lower_masked_transfers() : () -> ()
  call @materialize_masks() : () -> ()
  call @lower_multi_reduction() : () -> ()
  call @inner_reduction() : () -> ()
  call @lower_outerproduct() : () -> ()
  call @lower_gather() : () -> ()
  call @unroll_from_elements() : () -> ()
  call @unroll_to_elements() : () -> ()
  call @lower_scan() : () -> ()
  call @lower_shape_cast() : () -> ()
  call @lower_transfer() : () -> ()
  call @lower_transpose() : () -> ()
  call @transpose_by_shuffle() : () -> ()
  call @transpose_of_blocks() : () -> ()
  call @transpose_of_unit() : () -> ()
  call @repeated_load() : () -> ()
  call @masked_column() : () -> ()
  call @chosen_mask() : () -> ()
  call @lower_interleave() : () -> ()
  call @interleave_to_shuffle() : () -> ()
  call @rewrite_narrow_types() : () -> ()
  call @split_transfer_full_partial() : () -> ()
  call @transfer_to_scf() : () -> ()
  call @transfer_unrolled() : () -> ()
  call @fold_arith_extension() : () -> ()
  call @elementwise_to_vector() : () -> ()
  call @reduction_to_contract() : () -> ()
  call @sink_ops() : () -> ()
  call @sink_mem_ops() : () -> ()
  call @hoisted() : () -> ()
  call @hoisted_from_no_iteration() : () -> ()
  call @kept_for_a_store() : () -> ()
  call @carried_element() : () -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @some(%found: !op {transform.readonly}) {
    %count = transform.num_associations %found : (!op) -> !n
    %zero = transform.param.constant 0 : i64 -> !n
    transform.match.param.cmpi gt %count, %zero : !n
    transform.yield
  }

  transform.named_sequence @none(%found: !op {transform.readonly}) {
    %count = transform.num_associations %found : (!op) -> !n
    %zero = transform.param.constant 0 : i64 -> !n
    transform.match.param.cmpi eq %count, %zero : !n
    transform.yield
  }

  transform.named_sequence @__transform_main(%root: !op) {
    %cast_away_vector_leading_one_dim = transform.structured.match attributes {sym_name = "cast_away_vector_leading_one_dim"} in %root : (!op) -> !op
    transform.apply_patterns to %cast_away_vector_leading_one_dim {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } : !op
    %cast_away_vector_leading_one_dim.found = transform.structured.match ops{["vector.shape_cast"]} in %cast_away_vector_leading_one_dim : (!op) -> !op
    transform.include @some failures(propagate) (%cast_away_vector_leading_one_dim.found) : (!op) -> ()

    %rank_reducing_subview_patterns = transform.structured.match attributes {sym_name = "rank_reducing_subview_patterns"} in %root : (!op) -> !op
    transform.apply_patterns to %rank_reducing_subview_patterns {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !op
    %rank_reducing_subview_patterns.found = transform.structured.match ops{["vector.shape_cast"]} in %rank_reducing_subview_patterns : (!op) -> !op
    transform.include @some failures(propagate) (%rank_reducing_subview_patterns.found) : (!op) -> ()

    %drop_unit_dims_with_shape_cast = transform.structured.match attributes {sym_name = "drop_unit_dims_with_shape_cast"} in %root : (!op) -> !op
    transform.apply_patterns to %drop_unit_dims_with_shape_cast {
      transform.apply_patterns.vector.drop_unit_dims_with_shape_cast
    } : !op
    %drop_unit_dims_with_shape_cast.found = transform.structured.match ops{["vector.shape_cast"]} in %drop_unit_dims_with_shape_cast : (!op) -> !op
    transform.include @some failures(propagate) (%drop_unit_dims_with_shape_cast.found) : (!op) -> ()

    %drop_inner_most_unit_dims_from_xfer_ops = transform.structured.match attributes {sym_name = "drop_inner_most_unit_dims_from_xfer_ops"} in %root : (!op) -> !op
    transform.apply_patterns to %drop_inner_most_unit_dims_from_xfer_ops {
      transform.apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops
    } : !op
    %drop_inner_most_unit_dims_from_xfer_ops.found = transform.structured.match ops{["memref.subview"]} in %drop_inner_most_unit_dims_from_xfer_ops : (!op) -> !op
    transform.include @some failures(propagate) (%drop_inner_most_unit_dims_from_xfer_ops.found) : (!op) -> ()

    %transfer_permutation_patterns = transform.structured.match attributes {sym_name = "transfer_permutation_patterns"} in %root : (!op) -> !op
    transform.apply_patterns to %transfer_permutation_patterns {
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    %transfer_permutation_patterns.found = transform.structured.match ops{["vector.transpose"]} in %transfer_permutation_patterns : (!op) -> !op
    transform.include @some failures(propagate) (%transfer_permutation_patterns.found) : (!op) -> ()

    %lower_bitcast = transform.structured.match attributes {sym_name = "lower_bitcast"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_bitcast {
      transform.apply_patterns.vector.lower_bitcast
    } : !op
    %lower_bitcast.found = transform.structured.match ops{["vector.insert"]} in %lower_bitcast : (!op) -> !op
    transform.include @some failures(propagate) (%lower_bitcast.found) : (!op) -> ()

    %lower_broadcast = transform.structured.match attributes {sym_name = "lower_broadcast"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_broadcast {
      transform.apply_patterns.vector.lower_broadcast
    } : !op
    %lower_broadcast.found = transform.structured.match ops{["vector.broadcast"]} in %lower_broadcast : (!op) -> !op
    transform.include @none failures(propagate) (%lower_broadcast.found) : (!op) -> ()

    %lower_contraction = transform.structured.match attributes {sym_name = "lower_contraction"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_contraction {
      transform.apply_patterns.vector.lower_contraction
    } : !op
    %lower_contraction.found = transform.structured.match ops{["vector.outerproduct"]} in %lower_contraction : (!op) -> !op
    transform.include @some failures(propagate) (%lower_contraction.found) : (!op) -> ()

    %contraction_by_dots = transform.structured.match attributes {sym_name = "contraction_by_dots"} in %root : (!op) -> !op
    transform.apply_patterns to %contraction_by_dots {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = dot
    } : !op
    %contraction_by_dots.found = transform.structured.match ops{["vector.reduction"]} in %contraction_by_dots : (!op) -> !op
    transform.include @some failures(propagate) (%contraction_by_dots.found) : (!op) -> ()

    %lower_create_mask = transform.structured.match attributes {sym_name = "lower_create_mask"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_create_mask {
      transform.apply_patterns.vector.lower_create_mask
    } : !op
    %lower_create_mask.found = transform.structured.match ops{["vector.insert"]} in %lower_create_mask : (!op) -> !op
    transform.include @some failures(propagate) (%lower_create_mask.found) : (!op) -> ()

    %lower_masks = transform.structured.match attributes {sym_name = "lower_masks"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_masks {
      transform.apply_patterns.vector.lower_masks
    } : !op
    %lower_masks.found = transform.structured.match ops{["vector.constant_mask"]} in %lower_masks : (!op) -> !op
    transform.include @none failures(propagate) (%lower_masks.found) : (!op) -> ()

    %lower_masked_transfers = transform.structured.match attributes {sym_name = "lower_masked_transfers"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_masked_transfers {
      transform.apply_patterns.vector.lower_masked_transfers
    } : !op
    %lower_masked_transfers.found = transform.structured.match ops{["vector.mask"]} in %lower_masked_transfers : (!op) -> !op
    transform.include @none failures(propagate) (%lower_masked_transfers.found) : (!op) -> ()

    %materialize_masks = transform.structured.match attributes {sym_name = "materialize_masks"} in %root : (!op) -> !op
    transform.apply_patterns to %materialize_masks {
      transform.apply_patterns.vector.materialize_masks
    } : !op
    %materialize_masks.found = transform.structured.match ops{["vector.create_mask"]} in %materialize_masks : (!op) -> !op
    transform.include @none failures(propagate) (%materialize_masks.found) : (!op) -> ()

    %lower_multi_reduction = transform.structured.match attributes {sym_name = "lower_multi_reduction"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_multi_reduction {
      transform.apply_patterns.vector.lower_multi_reduction
    } : !op
    %lower_multi_reduction.found = transform.structured.match ops{["vector.multi_reduction"]} in %lower_multi_reduction : (!op) -> !op
    transform.include @none failures(propagate) (%lower_multi_reduction.found) : (!op) -> ()

    %inner_reduction = transform.structured.match attributes {sym_name = "inner_reduction"} in %root : (!op) -> !op
    transform.apply_patterns to %inner_reduction {
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerreduction
    } : !op
    %inner_reduction.found = transform.structured.match ops{["vector.reduction"]} in %inner_reduction : (!op) -> !op
    transform.include @some failures(propagate) (%inner_reduction.found) : (!op) -> ()

    %lower_outerproduct = transform.structured.match attributes {sym_name = "lower_outerproduct"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_outerproduct {
      transform.apply_patterns.vector.lower_outerproduct
    } : !op
    %lower_outerproduct.found = transform.structured.match ops{["vector.outerproduct"]} in %lower_outerproduct : (!op) -> !op
    transform.include @none failures(propagate) (%lower_outerproduct.found) : (!op) -> ()

    %lower_gather = transform.structured.match attributes {sym_name = "lower_gather"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_gather {
      transform.apply_patterns.vector.lower_gather
    } : !op
    %lower_gather.found = transform.structured.match ops{["vector.insert"]} in %lower_gather : (!op) -> !op
    transform.include @some failures(propagate) (%lower_gather.found) : (!op) -> ()

    %unroll_from_elements = transform.structured.match attributes {sym_name = "unroll_from_elements"} in %root : (!op) -> !op
    transform.apply_patterns to %unroll_from_elements {
      transform.apply_patterns.vector.unroll_from_elements
    } : !op
    %unroll_from_elements.found = transform.structured.match ops{["vector.insert"]} in %unroll_from_elements : (!op) -> !op
    transform.include @some failures(propagate) (%unroll_from_elements.found) : (!op) -> ()

    %unroll_to_elements = transform.structured.match attributes {sym_name = "unroll_to_elements"} in %root : (!op) -> !op
    transform.apply_patterns to %unroll_to_elements {
      transform.apply_patterns.vector.unroll_to_elements
    } : !op
    %unroll_to_elements.found = transform.structured.match ops{["vector.extract"]} in %unroll_to_elements : (!op) -> !op
    transform.include @some failures(propagate) (%unroll_to_elements.found) : (!op) -> ()

    %lower_scan = transform.structured.match attributes {sym_name = "lower_scan"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_scan {
      transform.apply_patterns.vector.lower_scan
    } : !op
    %lower_scan.found = transform.structured.match ops{["vector.scan"]} in %lower_scan : (!op) -> !op
    transform.include @none failures(propagate) (%lower_scan.found) : (!op) -> ()

    %lower_shape_cast = transform.structured.match attributes {sym_name = "lower_shape_cast"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_shape_cast {
      transform.apply_patterns.vector.lower_shape_cast
    } : !op
    %lower_shape_cast.found = transform.structured.match ops{["vector.shape_cast"]} in %lower_shape_cast : (!op) -> !op
    transform.include @none failures(propagate) (%lower_shape_cast.found) : (!op) -> ()

    %lower_transfer = transform.structured.match attributes {sym_name = "lower_transfer"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_transfer {
      transform.apply_patterns.vector.lower_transfer
    } : !op
    %lower_transfer.found = transform.structured.match ops{["vector.load"]} in %lower_transfer : (!op) -> !op
    transform.include @some failures(propagate) (%lower_transfer.found) : (!op) -> ()

    %lower_transpose = transform.structured.match attributes {sym_name = "lower_transpose"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_transpose {
      transform.apply_patterns.vector.lower_transpose
    } : !op
    %lower_transpose.found = transform.structured.match ops{["vector.transpose"]} in %lower_transpose : (!op) -> !op
    transform.include @none failures(propagate) (%lower_transpose.found) : (!op) -> ()

    %transpose_by_shuffle = transform.structured.match attributes {sym_name = "transpose_by_shuffle"} in %root : (!op) -> !op
    transform.apply_patterns to %transpose_by_shuffle {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_1d
    } : !op
    %transpose_by_shuffle.found = transform.structured.match ops{["vector.shuffle"]} in %transpose_by_shuffle : (!op) -> !op
    transform.include @some failures(propagate) (%transpose_by_shuffle.found) : (!op) -> ()

    %transpose_of_blocks = transform.structured.match attributes {sym_name = "transpose_of_blocks"} in %root : (!op) -> !op
    transform.apply_patterns to %transpose_of_blocks {
      transform.apply_patterns.vector.lower_transpose lowering_strategy = shuffle_16x16
    } : !op
    %transpose_of_blocks.found = transform.structured.match ops{["vector.insert"]} in %transpose_of_blocks : (!op) -> !op
    transform.include @some failures(propagate) (%transpose_of_blocks.found) : (!op) -> ()

    %transpose_of_unit = transform.structured.match attributes {sym_name = "transpose_of_unit"} in %root : (!op) -> !op
    transform.apply_patterns to %transpose_of_unit {
      transform.apply_patterns.vector.lower_transpose
    } : !op
    %transpose_of_unit.found = transform.structured.match ops{["vector.insert"]} in %transpose_of_unit : (!op) -> !op
    transform.include @some failures(propagate) (%transpose_of_unit.found) : (!op) -> ()

    %repeated_load = transform.structured.match attributes {sym_name = "repeated_load"} in %root : (!op) -> !op
    transform.apply_patterns to %repeated_load {
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 2
    } : !op
    %repeated_load.found = transform.structured.match ops{["vector.load"]} in %repeated_load : (!op) -> !op
    transform.include @some failures(propagate) (%repeated_load.found) : (!op) -> ()

    %masked_column = transform.structured.match attributes {sym_name = "masked_column"} in %root : (!op) -> !op
    transform.apply_patterns to %masked_column {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !op
    %masked_column.found = transform.structured.match ops{["vector.shape_cast"]} in %masked_column : (!op) -> !op
    transform.include @some failures(propagate) (%masked_column.found) : (!op) -> ()

    %chosen_mask = transform.structured.match attributes {sym_name = "chosen_mask"} in %root : (!op) -> !op
    transform.apply_patterns to %chosen_mask {
      transform.apply_patterns.vector.materialize_masks
    } : !op
    %chosen_mask.found = transform.structured.match ops{["arith.select"]} in %chosen_mask : (!op) -> !op
    transform.include @none failures(propagate) (%chosen_mask.found) : (!op) -> ()

    %lower_interleave = transform.structured.match attributes {sym_name = "lower_interleave"} in %root : (!op) -> !op
    transform.apply_patterns to %lower_interleave {
      transform.apply_patterns.vector.lower_interleave
    } : !op
    %lower_interleave.found = transform.structured.match ops{["vector.insert"]} in %lower_interleave : (!op) -> !op
    transform.include @some failures(propagate) (%lower_interleave.found) : (!op) -> ()

    %interleave_to_shuffle = transform.structured.match attributes {sym_name = "interleave_to_shuffle"} in %root : (!op) -> !op
    transform.apply_patterns to %interleave_to_shuffle {
      transform.apply_patterns.vector.interleave_to_shuffle
    } : !op
    %interleave_to_shuffle.found = transform.structured.match ops{["vector.interleave"]} in %interleave_to_shuffle : (!op) -> !op
    transform.include @none failures(propagate) (%interleave_to_shuffle.found) : (!op) -> ()

    %rewrite_narrow_types = transform.structured.match attributes {sym_name = "rewrite_narrow_types"} in %root : (!op) -> !op
    transform.apply_patterns to %rewrite_narrow_types {
      transform.apply_patterns.vector.rewrite_narrow_types
    } : !op
    %rewrite_narrow_types.found = transform.structured.match ops{["vector.interleave"]} in %rewrite_narrow_types : (!op) -> !op
    transform.include @some failures(propagate) (%rewrite_narrow_types.found) : (!op) -> ()

    %split_transfer_full_partial = transform.structured.match attributes {sym_name = "split_transfer_full_partial"} in %root : (!op) -> !op
    transform.apply_patterns to %split_transfer_full_partial {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : !op
    %split_transfer_full_partial.found = transform.structured.match ops{["scf.if"]} in %split_transfer_full_partial : (!op) -> !op
    transform.include @some failures(propagate) (%split_transfer_full_partial.found) : (!op) -> ()

    %transfer_to_scf = transform.structured.match attributes {sym_name = "transfer_to_scf"} in %root : (!op) -> !op
    transform.apply_patterns to %transfer_to_scf {
      transform.apply_patterns.vector.transfer_to_scf
    } : !op
    %transfer_to_scf.found = transform.structured.match ops{["scf.for"]} in %transfer_to_scf : (!op) -> !op
    transform.include @some failures(propagate) (%transfer_to_scf.found) : (!op) -> ()

    %transfer_unrolled = transform.structured.match attributes {sym_name = "transfer_unrolled"} in %root : (!op) -> !op
    transform.apply_patterns to %transfer_unrolled {
      transform.apply_patterns.vector.transfer_to_scf full_unroll = true
    } : !op
    %transfer_unrolled.found = transform.structured.match ops{["scf.if"]} in %transfer_unrolled : (!op) -> !op
    transform.include @some failures(propagate) (%transfer_unrolled.found) : (!op) -> ()

    %fold_arith_extension = transform.structured.match attributes {sym_name = "fold_arith_extension"} in %root : (!op) -> !op
    transform.apply_patterns to %fold_arith_extension {
      transform.apply_patterns.vector.fold_arith_extension
    } : !op
    %fold_arith_extension.found = transform.structured.match ops{["arith.extsi"]} in %fold_arith_extension : (!op) -> !op
    transform.include @none failures(propagate) (%fold_arith_extension.found) : (!op) -> ()

    %elementwise_to_vector = transform.structured.match attributes {sym_name = "elementwise_to_vector"} in %root : (!op) -> !op
    transform.apply_patterns to %elementwise_to_vector {
      transform.apply_patterns.vector.elementwise_to_vector
    } : !op
    %elementwise_to_vector.found = transform.structured.match ops{["vector.outerproduct"]} in %elementwise_to_vector : (!op) -> !op
    transform.include @some failures(propagate) (%elementwise_to_vector.found) : (!op) -> ()

    %reduction_to_contract = transform.structured.match attributes {sym_name = "reduction_to_contract"} in %root : (!op) -> !op
    transform.apply_patterns to %reduction_to_contract {
      transform.apply_patterns.vector.reduction_to_contract
    } : !op
    %reduction_to_contract.found = transform.structured.match ops{["vector.contract"]} in %reduction_to_contract : (!op) -> !op
    transform.include @some failures(propagate) (%reduction_to_contract.found) : (!op) -> ()

    %sink_ops = transform.structured.match attributes {sym_name = "sink_ops"} in %root : (!op) -> !op
    transform.apply_patterns to %sink_ops {
      transform.apply_patterns.vector.sink_ops
    } : !op
    %sink_ops.sum = transform.structured.match ops{["arith.addi"]} filter_result_type = i32 in %sink_ops : (!op) -> !op
    transform.include @some failures(propagate) (%sink_ops.sum) : (!op) -> ()

    %sink_mem_ops = transform.structured.match attributes {sym_name = "sink_mem_ops"} in %root : (!op) -> !op
    transform.apply_patterns to %sink_mem_ops {
      transform.apply_patterns.vector.sink_mem_ops
    } : !op
    %sink_mem_ops.found = transform.structured.match ops{["vector.load"]} in %sink_mem_ops : (!op) -> !op
    transform.include @none failures(propagate) (%sink_mem_ops.found) : (!op) -> ()

    %hoisted = transform.structured.match attributes {sym_name = "hoisted"} in %root : (!op) -> !op
    %hoisted.new = transform.structured.hoist_redundant_vector_transfers %hoisted : (!op) -> !op
    %hoisted.loop = transform.structured.match ops{["scf.for"]} in %hoisted.new : (!op) -> !op
    %hoisted.inside = transform.structured.match ops{["vector.transfer_read"]} in %hoisted.loop : (!op) -> !op
    transform.include @none failures(propagate) (%hoisted.inside) : (!op) -> ()

    %hoisted_from_no_iteration = transform.structured.match attributes {sym_name = "hoisted_from_no_iteration"} in %root : (!op) -> !op
    %hoisted_from_no_iteration.new = transform.structured.hoist_redundant_vector_transfers %hoisted_from_no_iteration : (!op) -> !op
    %hoisted_from_no_iteration.loop = transform.structured.match ops{["scf.for"]} in %hoisted_from_no_iteration.new : (!op) -> !op
    %hoisted_from_no_iteration.inside = transform.structured.match ops{["vector.transfer_read"]} in %hoisted_from_no_iteration.loop : (!op) -> !op
    transform.include @none failures(propagate) (%hoisted_from_no_iteration.inside) : (!op) -> ()

    %kept_for_a_store = transform.structured.match attributes {sym_name = "kept_for_a_store"} in %root : (!op) -> !op
    %kept_for_a_store.new = transform.structured.hoist_redundant_vector_transfers %kept_for_a_store : (!op) -> !op
    %kept_for_a_store.loop = transform.structured.match ops{["scf.for"]} in %kept_for_a_store.new : (!op) -> !op
    %kept_for_a_store.inside = transform.structured.match ops{["vector.transfer_read"]} in %kept_for_a_store.loop : (!op) -> !op
    transform.include @some failures(propagate) (%kept_for_a_store.inside) : (!op) -> ()

    %carried_element = transform.structured.match attributes {sym_name = "carried_element"} in %root : (!op) -> !op
    %carried_element.new = transform.structured.hoist_redundant_vector_broadcasts %carried_element : (!op) -> !op
    %carried_element.loop = transform.structured.match ops{["scf.for"]} in %carried_element.new : (!op) -> !op
    %carried_element.inside = transform.structured.match ops{["vector.broadcast"]} in %carried_element.loop : (!op) -> !op
    transform.include @none failures(propagate) (%carried_element.inside) : (!op) -> ()
    transform.yield
  }
}

// RUN: tessir-opt --canonicalize | tessir-run
// Each line of the output is given in a comment.
func.func @work(%four: vector<4xi32>, %two: vector<2xi32>, %off: vector<2xi1>, %x: i32) {
  // ( 1, 10 ): the slice reaches into the inserted part.
  %new = vector.insert_strided_slice %two, %four {offsets = [1], strides = [1]} : vector<2xi32> into vector<4xi32>
  %0 = vector.extract_strided_slice %new {offsets = [0], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
  vector.print %0 : vector<2xi32>

  // ( ( ( 10, 10 ), ( 10, 10 ) ), ( ( 20, 20 ), ( 20, 20 ) ) )
  %column = vector.shape_cast %two : vector<2xi32> to vector<2x1xi32>
  %wide = vector.broadcast %column : vector<2x1xi32> to vector<2x4xi32>
  %1 = vector.shape_cast %wide : vector<2x4xi32> to vector<2x2x2xi32>
  vector.print %1 : vector<2x2x2xi32>

  // ( 20, 40 )
  %2 = vector.multi_reduction <add>, %two, %two [] : vector<2xi32> to vector<2xi32>
  vector.print %2 : vector<2xi32>

  // ( 1, 10 ): the accumulator stays where the mask is off.
  %none = vector.shape_cast %off : vector<2xi1> to vector<2x1xi1>
  %3 = vector.mask %none { vector.multi_reduction <add>, %column, %0 [1] : vector<2x1xi32> to vector<2xi32> }
    : vector<2x1xi1> -> vector<2xi32>
  vector.print %3 : vector<2xi32>

  // 407: the sum does not become the start of a maximum.
  %zero = arith.constant 0 : i32
  %most = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxsi>} %two, %two, %zero : vector<2xi32>, vector<2xi32> into i32
  %4 = arith.addi %most, %x : i32
  vector.print %4 : i32
  return
}

func.func @main() {
  %four = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %two = arith.constant dense<[10, 20]> : vector<2xi32>
  %off = arith.constant dense<false> : vector<2xi1>
  %x = arith.constant 7 : i32
  call @work(%four, %two, %off, %x) : (vector<4xi32>, vector<2xi32>, vector<2xi1>, i32) -> ()
  return
}

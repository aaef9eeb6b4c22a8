// RUN: tessir-run
// Each line of the output is given in a comment.
#product = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
            iterator_types = ["parallel", "parallel", "reduction"]}

func.func @work(%a: vector<2x3xf32>, %c: vector<2x2xf32>, %c1: index) {
  %c2 = arith.constant 2 : index
  %b = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>

  // ( ( 114, 132 ), ( 132, 177 ) )
  %0 = vector.contract #product %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %0 : vector<2x2xf32>

  // ( ( 105, 114 ), ( 100, 100 ) )
  %k = vector.create_mask %c1, %c2, %c2 : vector<2x2x3xi1>
  %1 = vector.mask %k { vector.contract #product %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32> }
    : vector<2x2x3xi1> -> vector<2x2xf32>
  vector.print %1 : vector<2x2xf32>

  // ( 4, 5, 6 )
  %row = vector.extract %a[%c1] : vector<3xf32> from vector<2x3xf32>
  vector.print %row : vector<3xf32>

  // ( 16, 50, 108 )
  %2 = vector.multi_reduction <mul>, %a, %row [0] : vector<2x3xf32> to vector<3xf32>
  vector.print %2 : vector<3xf32>

  // ( ( 100, 101, 103 ), ( 100, 104, 109 ) )
  %start = vector.extract %c[0] : vector<2xf32> from vector<2x2xf32>
  %3:2 = vector.scan <add>, %a, %start {inclusive = false, reduction_dim = 1} : vector<2x3xf32>, vector<2xf32>
  vector.print %3#0 : vector<2x3xf32>

  // ( ( 104, 105, 106 ), ( 116, 120, 124 ) )
  %first = vector.extract %b[0] : vector<2xf32> from vector<3x2xf32>
  %hundred = arith.constant dense<100.0> : vector<2x3xf32>
  %4 = vector.outerproduct %first, %row, %hundred : vector<2xf32>, vector<3xf32>
  vector.print %4 : vector<2x3xf32>

  // ( ( 1, 4, 2 ), ( 5, 3, 6 ) )
  %5 = vector.shape_cast %b : vector<3x2xf32> to vector<2x3xf32>
  vector.print %5 : vector<2x3xf32>

  // ( ( 1, 1, 2, 4, 3, 2 ), ( 4, 5, 5, 3, 6, 6 ) )
  %6 = vector.interleave %a, %5 : vector<2x3xf32> -> vector<2x6xf32>
  vector.print %6 : vector<2x6xf32>

  // ( ( 1, 2, 3 ), ( 4, 1, 4 ) )
  %7 = vector.insert_strided_slice %first, %a {offsets = [1, 1], strides = [1]} : vector<2xf32> into vector<2x3xf32>
  vector.print %7 : vector<2x3xf32>

  // 15
  %small = arith.truncf %row : vector<3xf32> to vector<3xf8E4M3FN>
  %8 = vector.reduction <add>, %small : vector<3xf8E4M3FN> into f8E4M3FN
  vector.print %8 : f8E4M3FN
  return
}

func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %c = arith.constant dense<100.0> : vector<2x2xf32>
  %c1 = arith.constant 1 : index
  call @work(%a, %c, %c1) : (vector<2x3xf32>, vector<2x2xf32>, index) -> ()
  return
}

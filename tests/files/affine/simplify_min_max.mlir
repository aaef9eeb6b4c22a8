// RUN: tessir-opt --affine-simplify-min-max
func.func @sizes(%n: index, %near: i1, %x: f32) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %filled = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %grown = scf.for %i = %c0 to %c7 step %c2 iter_args(%t = %filled) -> tensor<?xf32> {
    // The counter ends at 6.
    %place = affine.min affine_map<(i) -> (i, 6)>(%i)
    %next = tensor.insert %x into %t[%place] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %size = tensor.dim %grown, %c0 : tensor<?xf32>
  %step = arith.select %near, %c2, %c7 : index
  %scale = vector.vscale
  %lane = gpu.lane_id upper_bound 32
  %a = affine.min affine_map<()[n, size] -> (n + 1, size)>()[%n, %size]
  %b = affine.max affine_map<()[step] -> (step, 2, 6)>()[%step]
  %c = affine.min affine_map<()[scale] -> (scale * 4, 4)>()[%scale]
  %d = affine.min affine_map<()[lane] -> (lane, 31)>()[%lane]
  return %a, %b, %c, %d : index, index, index, index
}

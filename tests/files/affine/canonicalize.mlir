// RUN: tessir-opt --canonicalize --mlir-print-local-scope
memref.global "private" constant @table : memref<2x2xi8> = dense<[[1, 2], [3, 4]]>

func.func @constants() -> (index, index, index, i8) {
  %least = arith.constant -9223372036854775808 : index
  %0 = affine.apply affine_map<(d) -> (d ceildiv 1000)>(%least)
  %1 = affine.apply affine_map<(d) -> (d floordiv 0)>(%least)
  %2 = affine.max affine_map<(d) -> (d, -3)>(%least)
  %table = memref.get_global @table : memref<2x2xi8>
  %3 = affine.load %table[1, 0] : memref<2x2xi8>
  return %0, %1, %2, %3 : index, index, index, i8
}

func.func @composition(%n: index, %m: memref<8x8xf32>, %x: f32) {
  %cast = memref.cast %m : memref<8x8xf32> to memref<?x?xf32>
  affine.for %i = 0 to 32 step 4 {
    affine.for %j = 0 to min affine_map<(d) -> (4, d + 5)>(%i) {
      %0 = affine.apply affine_map<(a, b) -> (a + b)>(%i, %j)
      %1 = affine.apply affine_map<(a, b) -> (a mod 4 + b)>(%0, %n)
      affine.store %x, %cast[%0 floordiv 4, %1] : memref<?x?xf32>
    }
  }
  return
}

func.func @extrema(%a: index, %b: index) -> (index, index) {
  %0 = affine.min affine_map<(d) -> (d + 1, 16)>(%a)
  %1 = affine.min affine_map<(d, e) -> (e, d, 16)>(%0, %b)
  %2 = affine.max affine_map<(d) -> (d * 2, d + d)>(%a)
  return %1, %2 : index, index
}

func.func @control(%n: index, %x: f32, %y: f32) -> (f32, f32) {
  %0 = affine.for %i = 4 to 4 iter_args(%a = %x) -> f32 { affine.yield %y : f32 }
  %1 = affine.for %i = 0 to 4 iter_args(%a = %x) -> f32 { affine.yield %y : f32 }
  affine.if affine_set<() : (1 == 0)>() { vector.print %x : f32 } else { vector.print %y : f32 }
  %next = affine.apply affine_map<(d) -> (d + 1)>(%n)
  affine.if affine_set<(d) : (d >= 0)>(%next) { vector.print %x : f32 } else {}
  affine.parallel (%i) = (0) to (%next) { vector.print %i : index }
  return %0, %1 : f32, f32
}

func.func @constant_digits() -> (index, index, index) {
  %index = arith.constant -7 : index
  %size = arith.constant 3 : index
  %0:2 = affine.delinearize_index %index into (%size) : index, index
  %1 = affine.linearize_index [%size, %index] by (10) : index
  return %0#0, %0#1, %1 : index, index, index
}

func.func @split_then_join(%index: index, %a: index) -> (index, index, index) {
  %0:4 = affine.delinearize_index %index into (2, 3, 1, 5) : index, index, index, index
  %1 = affine.linearize_index [%a, %0#1, %0#2, %0#3] by (3, 1, 5) : index
  %2:2 = affine.delinearize_index %a into (8) : index, index
  %3 = affine.apply affine_map<(d, e) -> (d * 8 + e + 1)>(%2#0, %2#1)
  return %0#0, %1, %3 : index, index, index
}

func.func @join_then_split(%a: index, %b: index, %c: index) -> (index, index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b, %c] by (2, 12, 5) : index
  %1:4 = affine.delinearize_index %0 into (2, 3, 4, 5) : index, index, index, index
  return %1#0, %1#1, %1#2, %1#3 : index, index, index, index
}

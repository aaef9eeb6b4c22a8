// RUN: tessir-run
// Reductions start from the value that changes no other, and atomic products return the old element.
memref.global "private" constant @words : memref<3xi32> = dense<[-7, -3, -5]>
func.func @main() {
  %words = memref.get_global @words : memref<3xi32>
  %r:6 = affine.parallel (%i) = (0) to (3) reduce ("maxs", "mins", "maxu", "minu", "maxs", "addi")
      -> (i32, i32, i32, i32, si32, index) {
    %x = affine.load %words[%i] : memref<3xi32>
    %size = math.absi %x : i32
    %signed = builtin.unrealized_conversion_cast %x : i32 to si32
    affine.yield %x, %size, %size, %x, %signed, %i : i32, i32, i32, i32, si32, index
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  vector.print %r#2 : i32
  vector.print %r#3 : i32
  vector.print %r#4 : si32
  vector.print %r#5 : index

  %three = arith.constant 3 : i32
  %integer = memref.alloca() : memref<i32>
  memref.store %r#2, %integer[] : memref<i32>
  %old = memref.atomic_rmw muli %three, %integer[] : (i32, memref<i32>) -> i32
  %new = memref.load %integer[] : memref<i32>
  vector.print %old : i32
  vector.print %new : i32
  %half = arith.constant 0.5 : f32
  %real = memref.alloca() : memref<f32>
  memref.store %half, %real[] : memref<f32>
  %unused = memref.atomic_rmw mulf %half, %real[] : (f32, memref<f32>) -> f32
  %quarter = memref.load %real[] : memref<f32>
  vector.print %quarter : f32
  return
}

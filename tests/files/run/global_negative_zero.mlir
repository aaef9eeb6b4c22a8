// RUN: tessir-run
// Globals that hold only zeros keep the sign of each.
memref.global "private" @all : memref<3xf32> = dense<-0.0>
memref.global "private" @some : memref<2x2xf64> = dense<[[0.0, 0.0], [-0.0, 0.0]]>
memref.global "private" @half : memref<2xf16> = dense<[-0.0, -0.0]>
func.func @main() {
  %all = memref.get_global @all : memref<3xf32>
  %some = memref.get_global @some : memref<2x2xf64>
  %half = memref.get_global @half : memref<2xf16>
  %a = affine.load %all[2] : memref<3xf32>
  %b = affine.load %some[1, 0] : memref<2x2xf64>
  %c = affine.load %half[1] : memref<2xf16>
  %abits = arith.bitcast %a : f32 to i32
  %bbits = arith.bitcast %b : f64 to i64
  %cbits = arith.bitcast %c : f16 to i16
  vector.print %abits : i32
  vector.print %bbits : i64
  vector.print %cbits : i16
  return
}

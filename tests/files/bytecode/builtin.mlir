// RUN: tessir-opt --allow-unregistered-dialect --emit-bytecode | tessir-opt --allow-unregistered-dialect --mlir-print-debuginfo

"demo.numbers"() {
  a = true, b = -3 : i7, c = 255 : ui8, d = -70000 : si32, e = -1 : index, f = 0x8000000000000000 : i64,
  g = -2 : i128, h = 18446744073709551616 : i200, i = 0 : i0, j = 1.5 : f16, k = -0.0 : f64, l = 1.25 : f80,
  m = 3.0 : f128, n = 0.5 : f8E4M3FN, o = 2.0 : tf32, p = 1.0 : bf16
} : () -> () loc(unknown)
"demo.collections"() {
  a = [unit, "text\00", "typed" : i32, @flat, @a::@b::@c, {inner = []}], b = array<i1: true, false>,
  c = array<f32: 1.0, 2.0>, d = array<i64>, e = affine_map<(d0)[s0] -> (d0 floordiv 2 + s0)>,
  f = affine_set<(d0) : (d0 - 1 >= 0)>, g = strided<[?, 1], offset: 4>, h = #other.thing<[1, 2]> : i8,
  i = distinct[0]<>, j = [distinct[0]<>, distinct[1]<3 : i32>], k = loc("inside")
} : () -> () loc("file.c":1:2 to 3:4)
"demo.elements"() {
  a = dense<true> : tensor<9xi1>, b = dense<[true, false, true, true, false, false, false, false, true]> : tensor<9xi1>,
  c = dense<[1, -2]> : vector<2xi3>, d = dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, e = dense<> : tensor<0xi32>,
  f = dense<["a", "b"]> : tensor<2x!other.text>, g = dense<"a"> : tensor<4x!other.text>,
  h = sparse<[[0, 1], [1, 0]], [1.0, 2.0]> : tensor<2x2xf32>, i = dense_resource<weights> : tensor<2xi32>,
  j = dense_resource<absent> : tensor<2xi32>
} : () -> () loc(callsite("callee"("a.c":1:1) at fused<"inlined">["b.c":2:2 to :9, "c.c":70000:70000]))
%types:9 = "demo.types"() <{kept = 1}> : () -> (
  tuple<none, complex<i8>>, (i1) -> (f32, f64), vector<2x[4]xf32>, tensor<?x0xf32, "encoded">, tensor<*xi8>,
  memref<4x?xf32, strided<[?, 1]>, 3>, memref<*xf32, "space">, memref<f32>, !other.type<"x">
) loc(fused["d.c":1:1, "e.c":1:1])

func.func @branches(%count: index loc("count"), %buffer: memref<?xf32> loc(unknown)) -> index {
  cf.br ^second
^last:
  return %late : index
^second:
  %late = scf.for %i = %count to %count step %count iter_args(%sum = %count) -> index {
    %next = arith.addi %sum, %count overflow<nsw> : index
    %view = memref.subview %buffer[%i] [4] [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
    %flat = affine.linearize_index disjoint [%i, %next] by (4, 8) : index
    scf.yield %flat : index
  }
  cf.br ^last
}

{-#
  dialect_resources: {builtin: {weights: "0x100000000100000002000000"}},
  external_resources: {tool: {flag: true, text: "note", blob: "0x08000000FF"}}
#-}

// RUN: tessir-translate --mlir-to-llvmir
!node = !llvm.struct<"node", (i32, ptr, array<2 x struct<packed (i8, f64)>>)>
llvm.mlir.global private unnamed_addr constant @text("hi\00") {alignment = 4 : i64}
llvm.mlir.global internal @table(dense<[1, 2]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global @computed() : !node {
  %0 = llvm.mlir.zero : !node
  llvm.return %0 : !node
}
llvm.func @printf(!llvm.ptr {llvm.noalias}, ...) -> i32
llvm.func internal fastcc @all(%i: i32, %f: f32, %p: !llvm.ptr, %v: vector<4xf32>) -> i32 attributes {no_inline} {
  %c = llvm.mlir.constant(3 : i32) : i32
  %0 = llvm.add %i, %c overflow<nsw, nuw> : i32
  %1 = llvm.sdiv exact %0, %c : i32
  %2 = llvm.or disjoint %1, %c : i32
  %3 = llvm.fmul %f, %f {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
  %4 = llvm.icmp "ult" %2, %c : i32
  %5 = llvm.fcmp "oge" %3, %f : f32
  %6 = llvm.select %5, %0, %1 : i1, i32
  %7 = llvm.zext nneg %6 : i32 to i64
  %8 = llvm.alloca %c x !node {alignment = 16 : i64} : (i32) -> !llvm.ptr
  %9 = llvm.getelementptr inbounds|nuw %8[%7, 2, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !node
  %10 = llvm.load volatile %8 : !llvm.ptr -> !node
  %11 = llvm.extractvalue %10[2, 0, 1] : !node
  %12 = llvm.insertvalue %11, %10[2, 1, 1] : !node
  llvm.store %i, %p atomic syncscope("agent") release {alignment = 4 : i64} : i32, !llvm.ptr
  %13 = llvm.atomicrmw add %p, %i acq_rel : !llvm.ptr, i32
  %14 = llvm.cmpxchg weak %p, %i, %c acq_rel monotonic : !llvm.ptr, i32
  %15 = llvm.extractelement %v[%i : i32] : vector<4xf32>
  %16 = llvm.insertelement %15, %v[%c : i32] : vector<4xf32>
  %17 = llvm.shufflevector %v, %16 [0, 5] : vector<4xf32>
  %18 = llvm.intr.fma(%v, %v, %16) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %19 = "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %20 = llvm.mlir.addressof @text : !llvm.ptr
  %21 = llvm.call @printf(%20, %19) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  llvm.call tail %p(%i) : !llvm.ptr, (i32) -> ()
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%p, %7 : !llvm.ptr, i64)] : i1
  llvm.cond_br %4 weights([1, 9]), ^choose, ^done(%21 : i32)
^choose:
  llvm.switch %i : i32, ^never [
    -1: ^done(%0 : i32),
    7: ^done(%1 : i32)
  ]
^never:
  llvm.unreachable
^done(%result: i32):
  llvm.return %result : i32
}

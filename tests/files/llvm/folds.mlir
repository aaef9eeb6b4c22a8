// RUN: tessir-opt --canonicalize
llvm.func @use(...)
llvm.func @folds(%p: !llvm.ptr, %x: i32, %s: !llvm.struct<(struct<(i32, f32)>)>, %v: vector<1xf32>) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %minus = llvm.mlir.constant(-1 : i8) : i8
  %or = llvm.or %zero, %three : i32
  %shl = llvm.shl %or, %three : i32
  %wide = llvm.zext %minus : i8 to i64
  %same = llvm.icmp "ne" %x, %x : i32
  %base = llvm.getelementptr %p[%zero] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %step = llvm.getelementptr %p[%three] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %outer = llvm.extractvalue %s[0] : !llvm.struct<(struct<(i32, f32)>)>
  %inner = llvm.extractvalue %outer[1] : !llvm.struct<(i32, f32)>
  %blank = llvm.mlir.poison : !llvm.array<2 x i32>
  %part = llvm.extractvalue %blank[1] : !llvm.array<2 x i32>
  %float = llvm.bitcast %x : i32 to f32
  %halves = llvm.bitcast %float : f32 to vector<2xi16>
  %lane = llvm.shufflevector %v, %v [0] : vector<1xf32>
  %both = llvm.add %x, %x overflow<nuw> {overflowFlags = #llvm.overflow<nsw>} : i32
  llvm.call @use(%shl, %wide, %same, %base, %step, %inner, %part, %halves, %lane, %both) vararg(!llvm.func<void (...)>)
    : (i32, i64, i1, !llvm.ptr, !llvm.ptr, f32, i32, vector<2xi16>, vector<1xf32>, i32) -> ()
  llvm.return
}

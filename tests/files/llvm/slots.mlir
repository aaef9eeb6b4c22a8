// RUN: tessir-opt --sroa --mem2reg
llvm.func @escape(!llvm.ptr)

llvm.func @promoted(%c: i1, %x: i32, %y: f32) -> f32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x !llvm.struct<(i32, array<2 x f32>)> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %s : !llvm.ptr
  llvm.store %x, %s : i32, !llvm.ptr
  %second = llvm.getelementptr %s[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, array<2 x f32>)>
  llvm.cond_br %c, ^set, ^end
^set:
  llvm.store %y, %second {alignment = 4 : i64} : f32, !llvm.ptr
  llvm.br ^end
^end:
  %r = llvm.load %second : !llvm.ptr -> f32
  llvm.intr.lifetime.end %s : !llvm.ptr
  llvm.return %r : f32
}

llvm.func @markers(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %s = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %s : i32, !llvm.ptr
  %start = llvm.intr.invariant.start 4, %s : !llvm.ptr
  %r = llvm.load %s : !llvm.ptr -> i32
  llvm.intr.invariant.end %start, 4, %s : !llvm.ptr
  llvm.return %r : i32
}

llvm.func @kept(%x: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %volatile = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.store volatile %x, %volatile : i64, !llvm.ptr
  %spans_two = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.store %x, %spans_two : i64, !llvm.ptr
  %escapes = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  %part = llvm.getelementptr %escapes[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i32>
  llvm.call @escape(%part) : (!llvm.ptr) -> ()
  %aligned = llvm.alloca %one x !llvm.array<2 x i64> {alignment = 64 : i64} : (i32) -> !llvm.ptr
  llvm.store volatile %x, %aligned {alignment = 64 : i64} : i64, !llvm.ptr
  llvm.return
}

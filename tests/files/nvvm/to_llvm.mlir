// RUN: tessir-opt --convert-nvvm-to-llvm
llvm.func @f(%p: !llvm.ptr<3>, %i: i32, %x: f32, %b: i1) -> f32 attributes {nvvm.kernel} {
  nvvm.mbarrier.init %p, %i : !llvm.ptr<3>, i32
  nvvm.mbarrier.init %p, %i, predicate = %b : !llvm.ptr<3>, i32, i1
  nvvm.mbarrier.try_wait.parity %p, %i, %i : !llvm.ptr<3>, i32, i32
  %y = nvvm.inline_ptx "ex2.approx.f32 {$w0}, {$r0};" ro(%x : f32) -> f32
  nvvm.inline_ptx "add.f32 {$rw0}, {$rw0}, {$r0};" ro(%x : f32) rw(%y : f32), predicate = %b
  llvm.return %y : f32
}

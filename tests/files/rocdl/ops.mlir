// RUN: tessir-opt 
llvm.func @f(%i: i32, %x: f32, %b: i1, %p: !llvm.ptr, %lds: !llvm.ptr<3>, %g: !llvm.ptr<1>, %s: i16, %n: i64, %v: vector<4xf32>, %r: vector<4xi32>, %h: vector<16xf16>, %acc: vector<8xf32>) attributes {rocdl.kernel} {
  %0 = rocdl.workitem.id.x range <i32, 0, 64> : i32
  rocdl.barrier
  rocdl.s.barrier.signal id = -1
  rocdl.s.barrier.wait id = -1
  rocdl.s.waitcnt 0
  rocdl.sched.group.barrier 8, 1, 0
  %1 = rocdl.mbcnt.lo %i, %i : (i32, i32) -> i32
  %2 = rocdl.ds_bpermute %i, %i : (i32, i32) -> i32
  %3 = rocdl.ballot %b : i64
  %4 = rocdl.readlane %x, %i : (f32, i32) -> f32
  %5 = rocdl.update.dpp %x, %x with 1, 15, 15, false : f32
  %6 = rocdl.permlanex16 %x, %x, %i, %i, 0, -1 : f32, i32
  %7 = rocdl.permlane16.swap %i, %i, 0, -1 : (i32, i32) -> !llvm.struct<(i32, i32)>
  %8 = rocdl.make.buffer.rsrc %p, %s, %n, %i : !llvm.ptr to !llvm.ptr<8>
  %9 = rocdl.raw.ptr.buffer.load %8, %i, %i, %i : f32
  rocdl.raw.ptr.buffer.store %x, %8, %i, %i, %i : f32
  %10 = rocdl.raw.ptr.buffer.atomic.cmpswap %i, %i, %8, %i, %i, %i : i32
  %11 = rocdl.raw.buffer.load %r, %i, %i, %i : f32
  %12 = rocdl.raw.buffer.atomic.cmpswap(%i, %i, %r, %i, %i, %i) : i32, vector<4xi32>
  rocdl.load.to.lds %g, %lds, 4, 0, 0 : <1>
  %13 = rocdl.ds.read.tr8.b64 %lds : !llvm.ptr<3> -> vector<2xi32>
  %14 = rocdl.mfma.f32.4x4x1f32 %x, %x, %v, %i, %i, %i : (f32, f32, vector<4xf32>, i32, i32, i32) -> vector<4xf32>
  %15 = rocdl.wmma.f32.16x16x16.f16 %h, %h, %acc : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
  %16 = rocdl.cvt.pk.fp8.f32 %x, %x -> %i[false] : i32
  %17 = rocdl.cvt.scale.pk8.f16.fp4 %i, %i[0] : vector<8xf16>
  %18 = rocdl.cvt.scalef32.pk16.fp6.f16 %h, %x : vector<3xi32>
  %19 = rocdl.rcp %x f32 -> f32
  %20 = rocdl.fmed3 %x, %x, %x : f32
  llvm.return
}

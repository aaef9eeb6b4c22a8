// RUN: tessir-translate --mlir-to-llvmir
llvm.func @attributes(%p: !llvm.ptr, %f: f32) attributes {
  rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 1, 2, 3>, rocdl.max_flat_work_group_size = 128 : index,
  rocdl.waves_per_eu = 2 : i32, rocdl.unsafe_fp_atomics = true, rocdl.uniform_work_group_size = false} {
  %0 = llvm.atomicrmw fadd %p, %f monotonic {rocdl.ignore_denormal_mode, rocdl.no_fine_grained_memory, rocdl.no_remote_memory} : !llvm.ptr, f32
  %1 = llvm.load %p {rocdl.last_use} : !llvm.ptr -> f32
  llvm.return
}

llvm.func @control(%s: !llvm.ptr<3>, %f: f32, %h: f16) attributes {rocdl.kernel, rocdl.flat_work_group_size = "1,64"} {
  %0 = rocdl.workitem.id.x range <i32, 0, 64> : i32
  %1 = rocdl.workgroup.id.z : i32
  %2 = rocdl.cluster.id.y : i32
  %3 = rocdl.wavefrontsize : i32
  %4 = rocdl.workgroup.dim.x : i64
  %5 = rocdl.grid.dim.y range <i32, 1, 5> : i64
  rocdl.barrier
  rocdl.s.barrier
  rocdl.s.barrier.signal id = -1
  %6 = rocdl.s.barrier.signal.isfirst id = 1 -> i1
  %7 = rocdl.s.get.barrier.state id = 1 -> i32
  rocdl.s.barrier.wait id = -1
  rocdl.s.barrier.leave id = 1
  rocdl.s.barrier.init %s member_cnt = 2 : !llvm.ptr<3>
  rocdl.s.barrier.signal.var %s member_cnt = 2 : !llvm.ptr<3>
  rocdl.s.barrier.join %s : !llvm.ptr<3>
  rocdl.s.wakeup.barrier %s : !llvm.ptr<3>
  %8 = rocdl.s.get.named.barrier.state %s : !llvm.ptr<3> -> i32
  rocdl.s.wait.dscnt 1
  rocdl.s.waitcnt 0
  rocdl.s.nop 3
  rocdl.s.sleep 4
  rocdl.s.setprio 1
  rocdl.sched.barrier 0
  rocdl.sched.group.barrier 8, 1, 0
  rocdl.iglp.opt 1
  %9 = rocdl.rcp %f f32 -> f32
  %10 = rocdl.exp2 %h f16 -> f16
  %11 = rocdl.fmed3 %f, %f, %f : f32
  llvm.return
}

llvm.func @lanes(%i: i32, %j: i32, %b: i1, %f: f32) attributes {rocdl.kernel} {
  %0 = rocdl.mbcnt.lo %i, %j {res_attrs = [{llvm.noundef, llvm.range = #llvm.constant_range<i32, 0, 33>}]} : (i32, i32) -> i32
  %1 = rocdl.mbcnt.hi %i, %j : (i32, i32) -> i32
  %2 = rocdl.ds_bpermute %i, %j : (i32, i32) -> i32
  %pattern = llvm.mlir.constant(31 : i32) : i32
  %3 = rocdl.ds_swizzle %i, %pattern : (i32, i32) -> i32
  %4 = rocdl.ballot %b : i64
  %5 = rocdl.readfirstlane %f : f32
  %6 = rocdl.readlane %f, %i : (f32, i32) -> f32
  %7 = rocdl.update.dpp %f, %f with 273, 15, 15, true : f32
  %8 = rocdl.permlanex16 %f, %f, %i, %j, 0, -1 : f32, i32
  %9 = rocdl.permlane16.swap %i, %j, 0, -1 : (i32, i32) -> <(i32, i32)>
  llvm.return
}

llvm.func @memory(%p: !llvm.ptr, %g: !llvm.ptr<1>, %s: !llvm.ptr<3>, %v: vector<4xi32>, %i: i32, %n: i64, %w: i16, %f: f32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %r = rocdl.make.buffer.rsrc %p, %w, %n, %i : !llvm.ptr to <8>
  %0 = rocdl.raw.ptr.buffer.load %r, %i, %i, %zero : vector<2xf32>
  rocdl.raw.ptr.buffer.store %0, %r, %i, %i, %zero : vector<2xf32>
  rocdl.raw.ptr.buffer.atomic.fadd %f, %r, %i, %i, %zero : f32
  %1 = rocdl.raw.ptr.buffer.atomic.cmpswap %i, %i, %r, %i, %i, %zero : i32
  rocdl.raw.ptr.buffer.load.lds %r, %s, %four, %i, %i, %zero, %zero
  %2 = rocdl.raw.buffer.load %v, %i, %i, %zero : f32
  rocdl.raw.buffer.store %f, %v, %i, %i, %zero : f32
  rocdl.raw.buffer.atomic.umin %i, %v, %i, %i, %zero : i32
  %3 = rocdl.raw.buffer.atomic.cmpswap(%i, %i, %v, %i, %i, %zero) : i32, vector<4xi32>
  rocdl.load.to.lds %g, %s, 4, 8, 0 : <1>
  rocdl.global.load.lds %g, %s, 4, 8, 0
  rocdl.global.load.async.to.lds.b32 %g, %s, 8, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  %4 = rocdl.ds.read.tr4.b64 %s : <3> -> vector<2xi32>
  %5 = rocdl.ds.load.tr16.b128 %s : !llvm.ptr<3> -> vector<8xf16>
  %6 = rocdl.global.load.tr.b64 %g : !llvm.ptr<1> -> vector<2xi32>
  llvm.return
}

llvm.func @numbers(%i: i32, %f: f32, %a: vector<4xf32>, %h: vector<16xf16>, %c: vector<8xf32>, %q: vector<4xi32>, %w: vector<8xi32>) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %0 = rocdl.mfma.f32.16x16x4f32 %f, %f, %a, %zero, %zero, %zero : (f32, f32, vector<4xf32>, i32, i32, i32) -> vector<4xf32>
  %1 = rocdl.wmma.f32.16x16x16.f16 %h, %h, %c : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
  %2 = rocdl.wmma.f16.16x16x16.f16 %h, %h, %h : (vector<16xf16>, vector<16xf16>, vector<16xf16>) -> vector<16xf16>
  %3 = rocdl.wmma.i32.16x16x16.iu8 %q, %q, %w {signB = true} : (vector<4xi32>, vector<4xi32>, vector<8xi32>) -> vector<8xi32>
  %4 = rocdl.wmma.f32.16x16x16.fp8_bf8 %i, %i, %a : (i32, i32, vector<4xf32>) -> vector<4xf32>
  %5 = rocdl.cvt.f32.bf8 %i[2] : f32
  %6 = rocdl.cvt.pk.f32.fp8 %i[true] : vector<2xf32>
  %7 = rocdl.cvt.pk.bf8.f32 %f, %f -> %i[false] : i32
  %8 = rocdl.cvt.sr.fp8.f32 %f, %i -> %i[3] : i32
  %9 = rocdl.cvt.pkrtz %f, %f : vector<2xf16>
  %10 = rocdl.cvt.scale.pk8.f16.fp4 %i, %i[1] : vector<8xf16>
  %11 = rocdl.cvt.scalef32.pk8.fp4.f32 %c, %f : i32
  %12 = rocdl.cvt.scalef32.sr.pk8.fp4.f32 %c, %i, %f : i32
  llvm.return
}

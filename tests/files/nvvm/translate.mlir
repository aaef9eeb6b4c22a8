// RUN: tessir-translate --mlir-to-llvmir
llvm.func @attributes(%a: !llvm.ptr {llvm.byval = i32, nvvm.grid_constant}) attributes {
  nvvm.kernel, nvvm.maxntid = array<i32: 1, 2>, nvvm.reqntid = array<i32: 1, 2, 3>, nvvm.cluster_dim = array<i32: 3>,
  nvvm.minctasm = 2, nvvm.maxnreg = 16, nvvm.cluster_max_blocks = 8, nvvm.blocksareclusters} {
  %0 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 4> : i32
  %1 = nvvm.read.ptx.sreg.clock64 : i64
  %2 = nvvm.read.ptx.sreg.dynamic.smem.size : i32
  %3 = nvvm.read.ptx.sreg.total.smem.size : i32
  %4 = nvvm.read.ptx.sreg.aggr.smem.size : i32
  %5 = nvvm.read.ptx.sreg.globaltimer.lo : i32
  llvm.return
}

llvm.func @barriers(%i: i32, %n: i32) {
  nvvm.barrier0
  nvvm.barrier
  nvvm.barrier id = %i
  nvvm.barrier id = %i number_of_threads = %n
  %0 = nvvm.barrier #nvvm.reduction<popc> %i -> i32
  nvvm.barrier.arrive id = %i number_of_threads = %n
  nvvm.bar.warp.sync %i : i32
  nvvm.cluster.arrive
  nvvm.cluster.arrive.relaxed {aligned}
  nvvm.cluster.wait {aligned}
  nvvm.memory.barrier #nvvm.mem_scope<cta>
  nvvm.memory.barrier #nvvm.mem_scope<cluster>
  nvvm.memory.barrier #nvvm.mem_scope<gpu>
  nvvm.memory.barrier #nvvm.mem_scope<sys>
  nvvm.fence.sc.cluster
  nvvm.fence.mbarrier.init
  nvvm.wgmma.fence.aligned
  nvvm.wgmma.commit.group.sync.aligned
  nvvm.wgmma.wait.group.sync.aligned 2
  llvm.return
}

llvm.func @lanes(%m: i32, %i: i32, %l: i64, %f: f32, %b: i1) {
  %0 = nvvm.shfl.sync bfly %m, %f, %i, %i : f32 -> f32
  %1 = nvvm.shfl.sync up %m, %i, %i, %i {return_value_and_is_valid} : i32 -> !llvm.struct<(i32, i1)>
  %2 = nvvm.vote.sync ballot %m, %b -> i32
  %3 = nvvm.vote.sync uni %m, %b -> i1
  %4 = nvvm.match.sync all %m, %i : i32 -> !llvm.struct<(i32, i1)>
  %5 = nvvm.match.sync any %m, %l : i64 -> i32
  %6 = nvvm.redux.sync umax %i, %m : i32 -> i32
  %7 = nvvm.redux.sync fmin %f, %m {abs = true, nan = true} : f32 -> f32
  %8 = nvvm.elect.sync -> i1
  %9 = nvvm.elect.sync %m -> i1
  llvm.return
}

llvm.func @single(%s: i32, %i: i32, %j: i32, %f: f32, %v: vector<4xi8>, %h: vector<2xi16>) {
  %0 = nvvm.rcp.approx.ftz.f %f : f32
  %1 = nvvm.prmt #nvvm.permute_mode<default> %s, %i, %j : i32
  %2 = nvvm.prmt #nvvm.permute_mode<rc8> %s, %i : i32
  %3 = nvvm.dot.accumulate.4way %v <signed>, %v <unsigned>, %i : vector<4xi8>, vector<4xi8>
  %4 = nvvm.dot.accumulate.2way %h <unsigned>, %v <signed>, %i {b_hi = true} : vector<2xi16>, vector<4xi8>
  nvvm.breakpoint
  nvvm.nanosleep %i
  nvvm.pmevent mask = 3
  nvvm.pmevent id = 15
  nvvm.griddepcontrol wait
  nvvm.griddepcontrol launch_dependents
  nvvm.setmaxregister increase 64
  nvvm.setmaxregister decrease 24
  nvvm.exit
  llvm.return
}

llvm.func @copies(%p: !llvm.ptr, %s: !llvm.ptr<3>, %g: !llvm.ptr<1>, %i: i32) {
  nvvm.cp.async.shared.global %s, %g, 16, cache = cg, %i : !llvm.ptr<3>, !llvm.ptr<1>, i32
  nvvm.cp.async.shared.global %s, %g, 4, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>
  nvvm.cp.async.commit.group
  nvvm.cp.async.wait.group 1
  nvvm.cp.async.mbarrier.arrive %p : !llvm.ptr
  nvvm.cp.async.mbarrier.arrive %s {noinc = true} : !llvm.ptr<3>
  nvvm.cp.async.bulk.commit.group
  nvvm.cp.async.bulk.wait_group 2
  nvvm.cp.async.bulk.wait_group 0 {read}
  llvm.return
}

llvm.func @memory_barriers(%p: !llvm.ptr, %s: !llvm.ptr<3>, %c: !llvm.ptr<7>, %i: i32, %l: i64) {
  nvvm.mbarrier.init %p, %i : !llvm.ptr, i32
  nvvm.mbarrier.init %s, %i : !llvm.ptr<3>, i32
  nvvm.mbarrier.inval %p : !llvm.ptr
  nvvm.mbarrier.inval %s : !llvm.ptr<3>
  %0 = nvvm.mbarrier.arrive %p : !llvm.ptr -> i64
  %1 = nvvm.mbarrier.arrive %s : !llvm.ptr<3> -> i64
  nvvm.mbarrier.arrive %s, %i : !llvm.ptr<3>
  nvvm.mbarrier.arrive %s {relaxed = true} : !llvm.ptr<3>
  nvvm.mbarrier.arrive %s {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<3>
  nvvm.mbarrier.arrive %c : !llvm.ptr<7>
  nvvm.mbarrier.arrive %c, %i {scope = #nvvm.mem_scope<cluster>, relaxed = true} : !llvm.ptr<7>
  %2 = nvvm.mbarrier.arrive_drop %p : !llvm.ptr -> i64
  nvvm.mbarrier.arrive_drop %c, %i : !llvm.ptr<7>
  %3 = nvvm.mbarrier.arrive.nocomplete %p, %i : !llvm.ptr, i32 -> i64
  %4 = nvvm.mbarrier.arrive_drop.nocomplete %s, %i : !llvm.ptr<3>, i32 -> i64
  %5 = nvvm.mbarrier.arrive.expect_tx %p, %i : !llvm.ptr, i32 -> i64
  nvvm.mbarrier.arrive.expect_tx %c, %i {relaxed = true} : !llvm.ptr<7>, i32
  nvvm.mbarrier.expect_tx %s, %i : !llvm.ptr<3>, i32
  nvvm.mbarrier.complete_tx %c, %i {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>, i32
  %6 = nvvm.mbarrier.test.wait %p, %l : !llvm.ptr, i64 -> i1
  %7 = nvvm.mbarrier.test.wait %s, %i {relaxed = true} : !llvm.ptr<3>, i32 -> i1
  %8 = nvvm.mbarrier.try_wait %s, %l : !llvm.ptr<3>, i64 -> i1
  %9 = nvvm.mbarrier.try_wait %p, %i, %i {scope = #nvvm.mem_scope<cluster>, relaxed = true} : !llvm.ptr, i32, i32 -> i1
  llvm.return
}

llvm.func @matrices(%p: !llvm.ptr<3>, %h: vector<2xf16>, %f: f32, %i: i32, %d: f64) {
  %0 = nvvm.wmma.load %p, %i {m = 16 : i32, n = 16 : i32, k = 16 : i32, layout = #nvvm.mma_layout<row>, eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<a>} : (!llvm.ptr<3>) -> !llvm.struct<(vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>)>
  %1 = nvvm.wmma.load %p, %i {m = 8 : i32, n = 8 : i32, k = 4 : i32, layout = #nvvm.mma_layout<col>, eltype = #nvvm.mma_type<f64>, frag = #nvvm.mma_frag<b>} : (!llvm.ptr<3>) -> f64
  nvvm.wmma.store %p, %i, %h, %h, %h, %h {m = 32 : i32, n = 8 : i32, k = 16 : i32, layout = #nvvm.mma_layout<col>, eltype = #nvvm.mma_type<f16>} : !llvm.ptr<3>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>
  %2 = nvvm.wmma.mma %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %h, %f, %f, %f, %f, %f, %f, %f, %f {m = 16 : i32, n = 16 : i32, k = 16 : i32, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, eltypeA = #nvvm.mma_type<f16>, eltypeB = #nvvm.mma_type<f32>} : (vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, vector<2xf16>, f32, f32, f32, f32, f32, f32, f32, f32) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
  %3 = nvvm.wmma.mma %i, %i, %i, %i, %i, %i, %i, %i, %f, %f, %f, %f, %f, %f, %f, %f {m = 16 : i32, n = 16 : i32, k = 8 : i32, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, eltypeA = #nvvm.mma_type<tf32>, eltypeB = #nvvm.mma_type<f32>} : (i32, i32, i32, i32, i32, i32, i32, i32, f32, f32, f32, f32, f32, f32, f32, f32) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
  %4 = nvvm.wmma.mma %i, %i, %i, %i, %i, %i, %i, %i, %i, %i, %i, %i {m = 16 : i32, n = 16 : i32, k = 16 : i32, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, eltypeA = #nvvm.mma_type<u8>, eltypeB = #nvvm.mma_type<s32>} : (i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32, i32, i32, i32, i32)>
  %5 = nvvm.wmma.mma %d, %d, %d, %d {m = 8 : i32, n = 8 : i32, k = 4 : i32, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, eltypeA = #nvvm.mma_type<f64>, eltypeB = #nvvm.mma_type<f64>} : (f64, f64, f64, f64) -> !llvm.struct<(f64, f64)>
  %6 = nvvm.mma.sync A[%h, %h] B[%h, %h] C[%h, %h, %h, %h] {layoutA = #nvvm.mma_layout<col>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (vector<2xf16>, vector<2xf16>, vector<2xf16>) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
  %7 = nvvm.mma.sync A[%h, %h, %h, %h] B[%h, %h] C[%h, %h] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 16>} : (vector<2xf16>, vector<2xf16>, vector<2xf16>) -> !llvm.struct<(vector<2xf16>, vector<2xf16>)>
  %8 = nvvm.mma.sync A[%d] B[%d] C[%d, %d] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
  %9 = nvvm.mma.sync A[%i, %i] B[%i] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  %10 = nvvm.mma.sync A[%i, %i] B[%i] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<tf32>, multiplicandBPtxType = #nvvm.mma_type<tf32>, shape = #nvvm.shape<m = 16, n = 8, k = 4>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  %11 = nvvm.mma.sync A[%i] B[%i] C[%i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  %12 = nvvm.mma.sync A[%i, %i] B[%i] C[%i, %i, %i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s4>, multiplicandBPtxType = #nvvm.mma_type<s4>, intOverflowBehavior = #nvvm.mma_int_overflow<satfinite>, shape = #nvvm.shape<m = 16, n = 8, k = 32>} : (i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
  %13 = nvvm.mma.sync A[%i, %i] B[%i] C[%i, %i, %i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<b1>, multiplicandBPtxType = #nvvm.mma_type<b1>, b1Op = #nvvm.mma_b1op<xor_popc>, shape = #nvvm.shape<m = 16, n = 8, k = 128>} : (i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
  %14 = nvvm.ldmatrix %p {num = 1 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> i32
  %15 = nvvm.ldmatrix %p {num = 1 : i32, layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 16, n = 16>, eltType = #nvvm.ld_st_matrix_elt_type<b8x16.b6x16_p32>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
  nvvm.stmatrix %p, %i, %i {layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 16, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b8>} : !llvm.ptr<3>, i32, i32
  llvm.return
}

// RUN: tessir-opt 
llvm.func @f(%a: vector<2xf16>, %c: f32, %i: i32, %b: i1, %p: !llvm.ptr<3>, %g: !llvm.ptr<1>, %v: vector<4xi8>) attributes {nvvm.kernel} {
  %0 = nvvm.mma.sync A[%a, %a] B[%a] C[%c, %c, %c, %c] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (vector<2xf16>, vector<2xf16>, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  %1 = nvvm.mma.sync A[%i] B[%i] C[%i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  %2 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 5> : i32
  %3 = nvvm.read.ptx.sreg.clock64 : i64
  nvvm.cp.async.shared.global %p, %g, 16, cache = cg, %i : !llvm.ptr<3>, !llvm.ptr<1>, i32
  nvvm.cp.async.commit.group
  nvvm.cp.async.wait.group 0
  nvvm.cp.async.mbarrier.arrive %p {noinc = true} : !llvm.ptr<3>
  nvvm.barrier
  nvvm.barrier id = %i number_of_threads = %i
  %4 = nvvm.barrier #nvvm.reduction<popc> %i -> i32
  nvvm.barrier.arrive number_of_threads = %i
  nvvm.bar.warp.sync %i : i32
  nvvm.memory.barrier #nvvm.mem_scope<gpu>
  %5 = nvvm.shfl.sync bfly %i, %c, %i, %i : f32 -> f32
  %6 = nvvm.vote.sync ballot %i, %b -> i32
  %7 = nvvm.match.sync all %i, %i : i32 -> !llvm.struct<(i32, i1)>
  %8 = nvvm.redux.sync fmin %c, %i {abs = true} : f32 -> f32
  %9 = nvvm.elect.sync -> i1
  %10 = nvvm.prmt #nvvm.permute_mode<default> %i, %i, %i : i32
  %11 = nvvm.dot.accumulate.4way %v <signed>, %v <unsigned>, %i : vector<4xi8>, vector<4xi8>
  %12 = nvvm.ldmatrix %p {num = 2 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
  nvvm.stmatrix %p, %i {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32
  nvvm.mbarrier.init %p, %i : !llvm.ptr<3>, i32
  %13 = nvvm.mbarrier.arrive %p : !llvm.ptr<3> -> i64
  %14 = nvvm.mbarrier.test.wait %p, %13 : !llvm.ptr<3>, i64 -> i1
  nvvm.setmaxregister increase 64
  nvvm.pmevent mask = 3
  nvvm.griddepcontrol wait
  nvvm.nanosleep %i
  llvm.return
}

// RUN: tessir-opt --allow-unregistered-dialect
module attributes {gpu.container_module} {
gpu.module @k <#gpu.select_object<1>> [#nvvm.target<O=3, chip="sm_80", flags={fast}, link=["a"], verifyTarget=false>, #rocdl.target] attributes {a.b} {
 gpu.func @f(%a: f32 {a.b}, %m: memref<?xf32, 1>) workgroup(%w: memref<4xf32, 3> {llvm.align = 8}) private(%p: memref<1xf32, 5>) kernel attributes {known_block_size = array<i32: 1,2,3>, foo} {
  %0 = gpu.thread_id x upper_bound 4
  %1 = gpu.lane_id
  %2 = gpu.subgroup_id : index
  %3 = gpu.cluster_dim_blocks y
  %4 = gpu.global_id y
  %5 = gpu.all_reduce add %a uniform {} : (f32) -> f32
  %6 = gpu.all_reduce %a { ^bb(%x: f32, %y: f32): gpu.yield %x : f32 } : (f32) -> f32
  %7 = gpu.subgroup_reduce add %a cluster(size = 4, stride = 2) : (f32) -> f32
  %8, %9 = gpu.rotate %a, 1, 4 : f32
  %10 = gpu.subgroup_broadcast %a, first_active_lane : f32
  gpu.printf "a %f", %a : f32
  %11 = gpu.warp_execute_on_lane_0(%1)[32] args(%a : f32) -> (f32) { ^bb(%x: f32): gpu.yield %x : f32 } {foo}
  gpu.warp_execute_on_lane_0(%1)[32] { }
  gpu.return
 }
}
gpu.binary @b <#gpu.select_object> [#gpu.object<#nvvm.target, properties = {a}, kernels = <[#gpu.kernel_metadata<"z", () -> (), metadata = {a}, arg_attrs = [{}]>, #gpu.kernel_metadata<"a", () -> ()>]>, fatbin = "a">, #gpu.object<#nvvm.target, offload = "a">]
func.func @m(%i: index, %s: i32, %a: f32, %m: memref<?xf32, 1>, %p: !llvm.ptr) attributes {a = #gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>, b = [#gpu.mask<0xff>, #gpu.memory_space<workgroup>, #gpu.kernel_table<>, #gpu<dim x>], t = [!gpu.sparse.dntensor_handle, !gpu.sparse.spmat_handle, !gpu.sparse.spgemmop_handle, !gpu.mma_matrix<16x16xf16, "AOp">]} {
 %t = gpu.wait async
 %u = gpu.launch async [%t] clusters(%a0, %a1, %a2) in (%a3 = %i, %a4 = %i, %a5 = %i) blocks(%b0, %b1, %b2) in (%b3 = %i, %b4 = %i, %b5 = %i) threads(%c0, %c1, %c2) in (%c3 = %i, %c4 = %i, %c5 = %i) dynamic_shared_memory_size %s module(@x) function(@y) workgroup(%w: memref<4xf32, 3>) private(%q: memref<1xf32, 5>) {
 "a.b"(%a0, %a3, %b0, %b3, %c0, %c3, %w, %q) : (index, index, index, index, index, index,  memref<4xf32, 3>, memref<1xf32, 5>) -> ()
 gpu.terminator } {foo}
 gpu.launch blocks(%b0, %b1, %b2) in (%b3 = %i, %b4 = %i, %b5 = %i) threads(%c0, %c1, %c2) in (%c3 = %i, %c4 = %i, %c5 = %i) { 
 %z = arith.addi %i, %c0 : index
 cf.br ^b
 ^b:
 gpu.terminator }
 gpu.launch_func <%p : !llvm.ptr> @k::@f clusters in (%s, %s, %s) blocks in (%s, %s, %s) threads in (%s, %s, %s) : i32 dynamic_shared_memory_size %s args(%a : f32, %m : memref<?xf32, 1>)
 gpu.launch_func [%t] @b::@f blocks in (%i, %i, %i) threads in (%i, %i, %i)
 %x, %y = gpu.alloc async [%t] host_shared (%i) : memref<?xf32>
 %z = gpu.alloc () : memref<1xf32>
 %t2 = gpu.dealloc async %z : memref<1xf32>
 %sp, %t3 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %i, %i, %m : memref<?xf32, 1>
 %dn, %t4 = gpu.create_dn_tensor async [%t] %m, %i : index into memref<?xf32, 1>
 %bs, %t5 = gpu.spmv_buffer_size async [%t] %sp, %dn, %dn into f32
 %r, %c, %n, %t6 = gpu.spmat_get_size async [%t] %sp
 gpu.wait [%t]
 gpu.wait
 return
}}

// RUN: tessir-opt --gpu-to-llvm
func.func @f(%m: memref<?xf32>, %x: memref<?xi32>, %i: index, %u: memref<*xf32>, %d: i32) {
 %t = gpu.wait async
 %sp, %t3 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %i, %i, %m : memref<?xf32>
 %s1, %a1 = gpu.create_coo async [%t] %i, %i, %i, %x, %x, %m : memref<?xi32>, memref<?xi32>, memref<?xf32>
 %s2, %a2 = gpu.create_csr async [%t] %i, %i, %i, %x, %x, %m : memref<?xi32>, memref<?xi32>, memref<?xf32>
 %s3, %a3 = gpu.create_csc async [%t] %i, %i, %i, %x, %x, %m : memref<?xi32>, memref<?xi32>, memref<?xf32>
 %s4, %a4 = gpu.create_coo_aos async [%t] %i, %i, %i, %x, %m : memref<?xi32>, memref<?xf32>
 %s5, %a5 = gpu.create_bsr async [%t] %i, %i, %i, %i, %i, %x, %x, %m : memref<?xi32>, memref<?xi32>, memref<?xf32>
 %dn, %t4 = gpu.create_dn_tensor async [%t] %m, %i : index into memref<?xf32>
 %dm, %t44 = gpu.create_dn_tensor async [%t] %m, %i, %i : index, index into memref<?xf32>
 %dl, %t45 = gpu.create_dn_tensor async [%t] %m, %i, %i : index, index into memref<?xf32>
 %bs, %t5 = gpu.spmv_buffer_size async [%t] %s1, %dn, %dn into f32
 %b1 = gpu.spmv async [%t] %s1, %dn, %dn, %m : memref<?xf32> into f32
 %bs2, %t52 = gpu.spmm_buffer_size async [%t] %s1, %dm, %dm : index into f32
 %b2 = gpu.spmm async [%t] %s1, %dm, %dm, %m : memref<?xf32> into f32
 %bs3:3, %t53 = gpu.spmm_buffer_size async [%t] %sp, %dl, %dl : index, index, index into f32
 %b3 = gpu.spmm async [%t] %sp, %dl, %dl, %m, %m, %m : memref<?xf32>,memref<?xf32>,memref<?xf32> into f32
 %bs4, %t54 = gpu.sddmm_buffer_size async [%t] %dm, %dm, %s1 into f32
 %b4 = gpu.sddmm async [%t] %dm, %dm, %s1, %m : memref<?xf32> into f32
 %de, %c1 = gpu.spgemm_create_descr async [%t]
 %z, %c2 = gpu.spgemm_work_estimation_or_compute async [%t]{COMPUTE} %s2, %s2, %s2, %de, %i, %m : f32 into memref<?xf32>
 %c3 = gpu.spgemm_copy async [%t] %s2, %s2, %s2, %de : f32
 %c4 = gpu.spgemm_destroy_descr async [%t] %de
 %c5 = gpu.set_csr_pointers async [%t] %s2, %x, %x, %m : memref<?xi32>, memref<?xi32>, memref<?xf32>
 %r, %c, %n, %t6 = gpu.spmat_get_size async [%t] %s2
 %e1 = gpu.destroy_sp_mat async [%t] %sp
 %e2 = gpu.destroy_sp_mat async [%t] %s1
 %e3 = gpu.destroy_dn_tensor async [%t] %dn
 %e4 = gpu.destroy_dn_tensor async [%t] %dm
 %e5 = gpu.destroy_dn_tensor async [%t] %dl
 gpu.host_register %u : memref<*xf32>
 gpu.host_unregister %u : memref<*xf32>
 gpu.set_default_device %d
 %w = gpu.wait async [%e5]
 gpu.wait [%w]
 return
}

// RUN: tessir-opt --convert-gpu-to-nvvm
gpu.module @kernels {
  gpu.func @places(%out: memref<4xindex>) workgroup(%tile: memref<4xindex, #gpu.address_space<workgroup>>)
      private(%own: memref<1xindex, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %g = gpu.global_id y
    %lane = gpu.lane_id
    %group = gpu.subgroup_id : index
    memref.store %g, %tile[%t] : memref<4xindex, #gpu.address_space<workgroup>>
    memref.store %group, %own[%lane] : memref<1xindex, #gpu.address_space<private>>
    gpu.barrier
    gpu.return
  }
  gpu.func @lanes(%x: f32, %wide: f64, %n: i32, %ok: i1, %out: !llvm.ptr) kernel {
    %up, %valid = gpu.shuffle up %x, %n, %n : f32
    %pair, %unused = gpu.shuffle xor %wide, %n, %n : f64
    %sum = gpu.subgroup_reduce add %n uniform cluster(size = 4) : (i32) -> i32
    gpu.printf "%f %f %d %d\n", %up, %pair, %sum, %valid : f32, f64, i32, i1
    cf.assert %ok, "not ok"
    gpu.return
  }
  gpu.func @maths(%x: f32, %h: vector<2xf16>, %out: !llvm.ptr) kernel {
    %fused = math.fma %x, %x, %x : f32
    %root = math.sqrt %fused : f32
    %floor = math.floor %root : f32
    %sine = math.sin %floor fastmath<afn> : f32
    %tanh = math.tanh %h : vector<2xf16>
    llvm.store %sine, %out : f32, !llvm.ptr
    llvm.store %tanh, %out : vector<2xf16>, !llvm.ptr
    gpu.return
  }
  gpu.func @total(%x: i32, %out: !llvm.ptr) kernel {
    %all = gpu.all_reduce %x uniform {
    ^bb0(%a: i32, %b: i32):
      %both = arith.ori %a, %b : i32
      gpu.yield %both : i32
    } : (i32) -> i32
    llvm.store %all, %out : i32, !llvm.ptr
    gpu.return
  }
}

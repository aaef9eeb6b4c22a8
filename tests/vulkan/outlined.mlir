// A kernel that is outlined already, with a table of its own. It reads indices, writes a vector, and takes a memref in
// another memory space and one with no elements.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    memref.global "private" constant @table : memref<2xi32> = dense<[5, 7]>

    gpu.func @sum(%list: memref<?xindex>, %sums: memref<2xi32, 1>, %empty: memref<0xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %x = gpu.thread_id x
      %table = memref.get_global @table : memref<2xi32>
      %parity = arith.remui %x, %c2 : index
      %extra = memref.load %table[%parity] : memref<2xi32>
      %index = memref.load %list[%x] : memref<?xindex>
      %number = arith.index_cast %index : index to i32
      %own = arith.addi %number, %extra : i32
      %sum = gpu.all_reduce add %own uniform {} : (i32) -> i32
      %zeros = arith.constant dense<0> : vector<2xi32>
      %first = vector.insert %sum, %zeros[0] : i32 into vector<2xi32>
      %both = vector.insert %sum, %first[1] : i32 into vector<2xi32>
      vector.store %both, %sums[%c0] : memref<2xi32, 1>, vector<2xi32>
      gpu.return
    }
  }

  func.func @run(%size: index) {
    %c1 = arith.constant 1 : index
    %list = memref.alloca(%size) : memref<?xindex>
    affine.for %i = 0 to %size {
      %value = affine.apply affine_map<(i) -> (10 * i)>(%i)
      affine.store %value, %list[%i] : memref<?xindex>
    }
    %sums = gpu.alloc() : memref<2xi32, 1>
    %empty = gpu.alloc() : memref<0xf32>
    gpu.launch_func @kernels::@sum blocks in (%c1, %c1, %c1) threads in (%size, %c1, %c1)
        args(%list : memref<?xindex>, %sums : memref<2xi32, 1>, %empty : memref<0xf32>)
    %host = memref.alloca() : memref<2xi32>
    gpu.memcpy %host, %sums : memref<2xi32>, memref<2xi32, 1>
    affine.for %i = 0 to 2 {
      %sum = affine.load %host[%i] : memref<2xi32>
      vector.print %sum : i32
    }
    gpu.dealloc %sums : memref<2xi32, 1>
    gpu.dealloc %empty : memref<0xf32>
    return
  }

  func.func @main() {
    %c3 = arith.constant 3 : index
    %c20 = arith.constant 20 : index
    call @run(%c3) : (index) -> ()
    call @run(%c20) : (index) -> ()
    return
  }
}

// Blocks whose size is known only at run time reverse their part of a list through workgroup and private memory.
// A token is carried through a loop and a call.
func.func private @printMemrefI32(memref<*xi32>)

func.func @reverse(%ready: !gpu.async.token, %list: memref<24xi32>, %size: index) -> !gpu.async.token {
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  %count = arith.divui %c24, %size : index
  %done = gpu.launch async [%ready] blocks(%bx, %by, %bz) in (%gx = %count, %gy = %c1, %gz = %c1)
      threads(%x, %y, %z) in (%sx = %size, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<8xi32, #gpu.address_space<workgroup>>) private(%own: memref<i32, #gpu.address_space<private>>) {
    %place = gpu.global_id x
    %old = memref.load %list[%place] : memref<24xi32>
    memref.store %old, %shared[%x] : memref<8xi32, #gpu.address_space<workgroup>>
    %number = arith.index_cast %place : index to i32
    memref.store %number, %own[] : memref<i32, #gpu.address_space<private>>
    gpu.barrier
    %opposite = affine.apply affine_map<(x)[size] -> (size - 1 - x)>(%x)[%sx]
    %other = memref.load %shared[%opposite] : memref<8xi32, #gpu.address_space<workgroup>>
    %kept = memref.load %own[] : memref<i32, #gpu.address_space<private>>
    %twice = arith.addi %other, %other : i32
    %new = arith.addi %twice, %kept : i32
    memref.store %new, %list[%place] : memref<24xi32>
    gpu.terminator
  }
  return %done : !gpu.async.token
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %one = arith.constant 1 : i32
  %list = gpu.alloc host_shared () : memref<24xi32>
  %start = gpu.wait async
  %filled = gpu.memset async [%start] %list, %one : memref<24xi32>, i32
  %done = scf.for %size = %c2 to %c9 step %c2 iter_args(%ready = %filled) -> !gpu.async.token {
    %next = func.call @reverse(%ready, %list, %size) : (!gpu.async.token, memref<24xi32>, index) -> !gpu.async.token
    scf.yield %next : !gpu.async.token
  }
  gpu.wait [%done]
  %unranked = memref.cast %list : memref<24xi32> to memref<*xi32>
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  gpu.dealloc %list : memref<24xi32>
  return
}

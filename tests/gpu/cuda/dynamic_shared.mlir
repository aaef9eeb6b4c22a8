// Dynamic shared memory lies apart from the static buffer, and knows its size.
// PRINTS: 110 256
!shared = memref<64xindex, #gpu.address_space<workgroup>>
!words = memref<64xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = arith.constant 64 : index
  %bytes = arith.constant 256 : i32
  %out = gpu.alloc host_shared () : memref<2x64xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) dynamic_shared_memory_size %bytes
             workgroup(%fixed: !shared) {
    %raw = gpu.dynamic_shared_memory : !bytes
    %extra = memref.view %raw[%zero][] : !bytes to !words
    %ten = arith.constant 10 : index
    %hundred = arith.constant 100 : i32
    %tenfold = arith.muli %tx, %ten : index
    memref.store %tenfold, %fixed[%tx] : !shared
    memref.store %hundred, %extra[%tx] : !words
    gpu.barrier
    %other = arith.xori %tx, %one : index
    %a = memref.load %fixed[%other] : !shared
    %word = memref.load %extra[%other] : !words
    %b = arith.index_cast %word : i32 to index
    %sum = arith.addi %a, %b : index
    %size = memref.dim %raw, %zero : !bytes
    memref.store %sum, %out[%zero, %tx] : memref<2x64xindex>
    memref.store %size, %out[%one, %tx] : memref<2x64xindex>
    gpu.terminator
  }
  %sum = memref.load %out[%zero, %zero] : memref<2x64xindex>
  %size = memref.load %out[%one, %zero] : memref<2x64xindex>
  vector.print %sum : index
  vector.print %size : index
  gpu.dealloc %out : memref<2x64xindex>
  return
}

// Twelve threads each write a row of what they have worked out together.
!bytes = memref<3xi8, #gpu.address_space<workgroup>>
!shorts = memref<12xi16, #gpu.address_space<workgroup>>
!truths = memref<12xi1, #gpu.address_space<workgroup>>

func.func @main() {
  %c1 = arith.constant 1 : index
  %n = arith.constant 12 : index
  %out = memref.alloc() : memref<12x10xi32>
  %any = memref.cast %out : memref<12x10xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1)
             workgroup(%bytes : !bytes, %shorts : !shorts, %truths : !truths) {
    %id = arith.index_cast %i : index to i32
    %one = arith.constant 1 : i32
    %all = arith.constant 128 : i32
    %factor = arith.constant 37 : i32
    %bias = arith.constant -200 : i32
    %scaled = arith.muli %id, %factor : i32
    %own = arith.addi %scaled, %bias : i32
    %byte = arith.trunci %own : i32 to i8

    %r0 = gpu.all_reduce add %own uniform {} : (i32) -> i32
    %most = gpu.all_reduce %byte uniform {
    ^bb0(%a: i8, %b: i8):
      %greater = arith.maxsi %a, %b : i8
      gpu.yield %greater : i8
    } : (i8) -> i8
    %r1 = arith.extsi %most : i8 to i32
    %r2 = gpu.subgroup_reduce add %own cluster(size = 4) : (i32) -> i32
    %r3 = gpu.subgroup_reduce maxsi %own cluster(size = 2, stride = 2) : (i32) -> i32
    %r4, %is_rotated = gpu.rotate %own, 1, 4 : i32
    %r5, %is_paired = gpu.shuffle xor %own, %one, %all : i32

    %c3 = arith.constant 3 : index
    %last = arith.constant 11 : index
    %zero = arith.constant 0 : i8
    %slot = arith.remui %i, %c3 : index
    %mirror = arith.subi %last, %i : index
    %short = arith.trunci %own : i32 to i16
    %is_odd = arith.trunci %own : i32 to i1
    memref.store %zero, %bytes[%slot] : !bytes
    memref.store %short, %shorts[%i] : !shorts
    memref.store %is_odd, %truths[%i] : !truths
    gpu.barrier
    %old = memref.atomic_rmw addi %byte, %bytes[%slot] : (i8, !bytes) -> i8
    gpu.barrier
    %total = memref.load %bytes[%slot] : !bytes
    %mirrored = memref.load %shorts[%mirror] : !shorts
    %truth = memref.load %truths[%i] : !truths
    %r6 = arith.extsi %total : i8 to i32
    %r7 = arith.extsi %mirrored : i16 to i32
    %r8 = arith.extui %truth : i1 to i32

    // Thread 0 never enters the loop.
    %c0 = arith.constant 0 : index
    %seven = arith.constant 7 : i32
    %r9 = scf.for %k = %c0 to %i step %c1 iter_args(%count = %seven) -> i32 {
      %more = arith.addi %count, %one : i32
      scf.yield %more : i32
    }

    %at0 = arith.constant 0 : index
    memref.store %r0, %out[%i, %at0] : memref<12x10xi32>
    %at1 = arith.constant 1 : index
    memref.store %r1, %out[%i, %at1] : memref<12x10xi32>
    %at2 = arith.constant 2 : index
    memref.store %r2, %out[%i, %at2] : memref<12x10xi32>
    %at3 = arith.constant 3 : index
    memref.store %r3, %out[%i, %at3] : memref<12x10xi32>
    %at4 = arith.constant 4 : index
    memref.store %r4, %out[%i, %at4] : memref<12x10xi32>
    %at5 = arith.constant 5 : index
    memref.store %r5, %out[%i, %at5] : memref<12x10xi32>
    %at6 = arith.constant 6 : index
    memref.store %r6, %out[%i, %at6] : memref<12x10xi32>
    %at7 = arith.constant 7 : index
    memref.store %r7, %out[%i, %at7] : memref<12x10xi32>
    %at8 = arith.constant 8 : index
    memref.store %r8, %out[%i, %at8] : memref<12x10xi32>
    %at9 = arith.constant 9 : index
    memref.store %r9, %out[%i, %at9] : memref<12x10xi32>
    gpu.terminator
  }
  affine.for %row = 0 to 12 {
    affine.for %column = 0 to 10 {
      %word = affine.load %out[%row, %column] : memref<12x10xi32>
      vector.print %word : i32
    }
  }
  return
}

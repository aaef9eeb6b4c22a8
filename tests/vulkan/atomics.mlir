// 256 threads update the same elements, with atomics that devices have and with those that need a loop.
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefF32(memref<*xf32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %half = arith.constant 0.5 : f32
  %integers = gpu.alloc host_shared () : memref<5xi32>
  %floats = gpu.alloc host_shared () : memref<3xf32>
  gpu.memset %integers, %zero : memref<5xi32>, i32
  gpu.memset %floats, %half : memref<3xf32>, f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1) threads(%x, %y, %z) in (%sx = %c64, %sy = %c1, %sz = %c1)
      workgroup(%partial: memref<f32, #gpu.address_space<workgroup>>) {
    %place = gpu.global_id x
    %id = arith.index_cast %place : index to i32
    %square = arith.muli %id, %id : i32
    %negated = arith.subi %zero, %id : i32
    %float = arith.sitofp %id : i32 to f32
    %0 = memref.atomic_rmw addi %id, %integers[%c0] : (i32, memref<5xi32>) -> i32
    %1 = memref.atomic_rmw mins %negated, %integers[%c1] : (i32, memref<5xi32>) -> i32
    %2 = memref.atomic_rmw xori %square, %integers[%c2] : (i32, memref<5xi32>) -> i32
    %ticket = memref.generic_atomic_rmw %integers[%c3] : memref<5xi32> {
    ^bb0(%old: i32):
      %three = arith.constant 3 : i32
      %new = arith.addi %old, %three : i32
      memref.atomic_yield %new : i32
    }
    %3 = memref.atomic_rmw addi %ticket, %integers[%c4] : (i32, memref<5xi32>) -> i32
    %4 = memref.atomic_rmw addf %float, %floats[%c0] : (f32, memref<3xf32>) -> f32
    %5 = memref.atomic_rmw maximumf %float, %floats[%c1] : (f32, memref<3xf32>) -> f32

    %is_first = arith.cmpi eq, %x, %c0 : index
    scf.if %is_first {
      memref.store %half, %partial[] : memref<f32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %6 = memref.atomic_rmw addf %float, %partial[] : (f32, memref<f32, #gpu.address_space<workgroup>>) -> f32
    gpu.barrier
    scf.if %is_first {
      %sum = memref.load %partial[] : memref<f32, #gpu.address_space<workgroup>>
      %7 = memref.atomic_rmw addf %sum, %floats[%c2] : (f32, memref<3xf32>) -> f32
    }
    gpu.terminator
  }
  %a = memref.cast %integers : memref<5xi32> to memref<*xi32>
  %b = memref.cast %floats : memref<3xf32> to memref<*xf32>
  call @printMemrefI32(%a) : (memref<*xi32>) -> ()
  call @printMemrefF32(%b) : (memref<*xf32>) -> ()
  return
}

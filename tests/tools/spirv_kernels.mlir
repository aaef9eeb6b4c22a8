// A kernel with every kind of argument, memory, view, atomic and subgroup op.
gpu.module @m {
  memref.global "private" constant @table : memref<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0]]>
  memref.global "private" @shared : memref<4xi32, 3>
  func.func @twice(%x: f32) -> f32 {
    %y = arith.addf %x, %x : f32
    return %y : f32
  }
  func.func @clear(%m: memref<?xf32>, %i: index) {
    %zero = arith.constant 0.0 : f32
    memref.store %zero, %m[%i] : memref<?xf32>
    return
  }
  gpu.func @k(%a: memref<?xf32>, %n: index, %flag: i1, %bytes: memref<?xi8>, %halves: memref<8xf16>, %bits: memref<8xi1>, %b: memref<8xbf16>)
      workgroup(%w: memref<4x4xf32, #gpu.address_space<workgroup>>) private(%p: memref<4xi16, #gpu.address_space<private>>)
      kernel attributes {known_block_size = array<i32: 6, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.thread_id x
    %view = memref.reinterpret_cast %a to offset: [%c1], sizes: [%n, %n], strides: [%n, 1] : memref<?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
    %row = memref.subview %view[%i, 0] [1, 4] [1, 2] : memref<?x?xf32, strided<[?, 1], offset: ?>> to memref<4xf32, strided<[2], offset: ?>>
    %x = memref.load %row[%i] : memref<4xf32, strided<[2], offset: ?>>
    %t = memref.get_global @table : memref<2x2xf32>
    %sh = memref.get_global @shared : memref<4xi32, 3>
    %tv = memref.load %t[%i, %c1] : memref<2x2xf32>
    %y = func.call @twice(%tv) : (f32) -> f32
    memref.store %y, %w[%i, %i] : memref<4x4xf32, #gpu.address_space<workgroup>>
    func.call @clear(%a, %i) : (memref<?xf32>, index) -> ()
    gpu.barrier
    %old = memref.atomic_rmw addf %x, %a[%c0] : (f32, memref<?xf32>) -> f32
    %byte = memref.load %bytes[%i] : memref<?xi8>
    %was = memref.atomic_rmw maxs %byte, %bytes[%c0] : (i8, memref<?xi8>) -> i8
    %s = arith.extsi %was : i8 to i16
    memref.store %s, %p[%i] : memref<4xi16, #gpu.address_space<private>>
    %local = memref.alloca() : memref<3xf32>
    memref.store %old, %local[%i] : memref<3xf32>
    %h = arith.truncf %old : f32 to f16
    memref.store %h, %halves[%i] : memref<8xf16>
    %bf = arith.truncf %old : f32 to bf16
    memref.store %bf, %b[%i] : memref<8xbf16>
    memref.store %flag, %bits[%i] : memref<8xi1>
    %sum = gpu.all_reduce add %x uniform {} : (f32) -> f32
    %own = gpu.all_reduce %sum {
    ^bb0(%l: f32, %r: f32):
      %m = arith.maximumf %l, %r : f32
      gpu.yield %m : f32
    } : (f32) -> f32
    %sg = gpu.subgroup_reduce minimumf %own : (f32) -> f32
    %cl = gpu.subgroup_reduce add %sg cluster(size = 4, stride = 2) : (f32) -> f32
    %ro, %ok = gpu.rotate %cl, 1, 4 : f32
    %fi = gpu.subgroup_broadcast %ro, first_active_lane : f32
    %g = memref.generic_atomic_rmw %a[%c1] : memref<?xf32> {
    ^bb0(%cur: f32):
      %e = math.erf %cur : f32
      %pw = math.powf %e, %fi : f32
      memref.atomic_yield %pw : f32
    }
    %r = scf.index_switch %n -> f32
    case 2 { scf.yield %g : f32 }
    default { scf.yield %x : f32 }
    %v = vector.load %a[%i] : memref<?xf32>, vector<4xf32>
    %v2 = vector.insert %r, %v[%i] : f32 into vector<4xf32>
    %v3 = arith.select %flag, %v, %v2 : vector<4xf32>
    vector.store %v3, %a[%i] : memref<?xf32>, vector<4xf32>
    %one = arith.constant 1 : i32
    %z = memref.atomic_rmw addi %one, %sh[%i] : (i32, memref<4xi32, 3>) -> i32
    gpu.return
  }
}

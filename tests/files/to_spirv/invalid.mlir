// RUN: tessir-opt --convert-gpu-to-spirv --split-input-file --verify-diagnostics

gpu.module @m {
  // expected-error @+1 {{the target lacks the capability Float64}}
  gpu.func @k(%x: f64) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{its memory space has no storage class}}
  gpu.func @k(%m: memref<4xf32, 2>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<?x?xf32>, %i: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{has a stride or an offset that is not known}}
    %x = memref.load %m[%i, %i] : memref<?x?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<?xf32>, %i: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{a buffer does not know its dynamic sizes}}
    %n = memref.dim %m, %i : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%c: i1, %a: memref<4xf32>, %b: memref<4xf32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{which buffer a memref is}}
    %m = arith.select %c, %a, %b : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{only workgroup memory can be allocated}}
    %m = memref.alloc() : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{needs SPIR-V v1.3 or later}}
    %y, %valid = gpu.shuffle xor %x, %x, %x : i32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: i32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{needs the capability GroupNonUniformArithmetic}}
    %y = gpu.subgroup_reduce add %x : (i32) -> i32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%c: i1) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{has no lowering to SPIR-V}}
    cf.assert %c, "no"
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<?xf32>, %x: f32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{does not fit the 32 bits}}
    %far = arith.constant 4294967296 : index
    memref.store %x, %m[%far] : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{a kernel needs the size of its workgroups}}
  gpu.func @k() kernel {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{the target cannot hold such elements}}
  gpu.func @k(%m: memref<2xmemref<f32>>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<f32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    // expected-error @+1 {{needs the extension SPV_KHR_storage_buffer_storage_class}}
    %x = memref.load %m[] : memref<f32>
    gpu.return
  }
}

// RUN: tessir-opt --convert-gpu-to-rocdl --split-input-file --verify-diagnostics
gpu.module @m {
  gpu.func @k(%v: f32) kernel {
    // expected-error @+1 {{mark it `uniform`}}
%r = gpu.all_reduce add %v {} : (f32) -> f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel {
    // expected-error @+1 {{runtime=HIP}}
gpu.printf "text"
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{need static shapes}}
gpu.func @k() workgroup(%w: memref<?xf32, 3>) { gpu.return }
}

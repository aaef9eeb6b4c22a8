// RUN: tessir-opt --gpu-module-to-binary=format=isa --split-input-file --verify-diagnostics
// expected-error @+1 {{cannot be compiled for sm_999: 'sm_999' is not a CPU}}
gpu.module @m [#nvvm.target<chip = "sm_999">] {}

// -----
// expected-error @+1 {{'gfx1' is not a CPU}}
gpu.module @m [#rocdl.target<chip = "gfx1">] {}

// -----
// expected-error @+1 {{'+wings' is not a + or - before a feature}}
gpu.module @m [#rocdl.target<features = "+wings">] {}

// -----
// expected-error @+1 {{the triple 'x86_64-linux' must start with nvptx64 or nvptx}}
gpu.module @m [#nvvm.target<triple = "x86_64-linux">] {}

// -----
// expected-error @+1 {{cannot read 'absent.bc' to link it}}
gpu.module @m [#nvvm.target<link = ["absent.bc"]>] {}

// -----
// expected-error @+1 {{cannot be compiled for gfx900: it has no intrinsic llvm.nvvm.read.ptx.sreg.tid.x}}
gpu.module @m [#rocdl.target] {
  llvm.func @f() -> i32 {
    %0 = nvvm.read.ptx.sreg.tid.x : i32
    llvm.return %0 : i32
  }
}

// -----
// expected-error @+1 {{cannot be compiled for sm_50: it has no intrinsic llvm.amdgcn.s.barrier}}
gpu.module @m [#nvvm.target] {
  llvm.func @f() {
    rocdl.barrier
    llvm.return
  }
}

// -----
// expected-error @+1 {{it has no instruction for llvm.nvvm.cp.async.commit.group; name a later chip}}
gpu.module @m [#nvvm.target] {
  llvm.func @f() {
    nvvm.cp.async.commit.group
    llvm.return
  }
}

// -----
gpu.module @m [#nvvm.target] {
  // expected-error @+1 {{device code with --convert-gpu-to-nvvm}}
  gpu.func @k() kernel { gpu.return }
}

// -----
// expected-error @+1 {{it has no instruction for llvm.amdgcn.s.barrier.wait; name gfx1200 or a later chip}}
gpu.module @m [#rocdl.target] {
  llvm.func @f() {
    rocdl.s.barrier.wait id = -1
    llvm.return
  }
}

// RUN: tessir-translate --mlir-to-llvmir --split-input-file --verify-diagnostics
// expected-error @+1 {{selects the object at index 1, but has only 1}}
gpu.binary @b <#gpu.select_object<1>> [#gpu.object<#nvvm.target, "a">]

// -----
// expected-error @+1 {{but has none for it}}
gpu.binary @b <#gpu.select_object<#rocdl.target>> [#gpu.object<#nvvm.target, "a">]

// -----
module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k() kernel { gpu.return } }
  llvm.func @f(%n: i64) {
    // expected-error @+1 {{compile its module with --gpu-module-to-binary first}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
    llvm.return
  }
}

// -----
module attributes {gpu.container_module} {
  gpu.binary @b [#gpu.object<#nvvm.target, "a">]
  llvm.func @f(%n: i64) {
    // expected-error @+1 {{has tokens, which LLVM lacks}}
    %token = gpu.launch_func async @b::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
    llvm.return
  }
}

// -----
module attributes {gpu.container_module} {
  gpu.binary @b [#gpu.object<#nvvm.target, "a">]
  llvm.func @mgpuStreamCreate(i32)
  llvm.func @f(%n: i64) {
    // expected-error @+1 {{needs @mgpuStreamCreate to be a function of type ptr ()}}
    gpu.launch_func @b::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
    llvm.return
  }
}

// -----
llvm.func @f() {
  // expected-error @+1 {{lower host code with --gpu-to-llvm}}
  gpu.wait
  llvm.return
}

// -----
// expected-error @+1 {{must be inside a function}}
nvvm.barrier0

// -----
// expected-error @+1 {{must be inside a function}}
rocdl.barrier

// -----
llvm.func @f(%p: !llvm.ptr, %i: i32, %b: i1) {
  // expected-error @+1 {{lower it to inline PTX with --convert-nvvm-to-llvm first}}
  nvvm.mbarrier.init %p, %i, predicate = %b : !llvm.ptr, i32, i1
  llvm.return
}

// -----
llvm.func @f() {
  // expected-error @+1 {{calls 'llvm.nvvm.read.ptx.sreg.tid.x' as float (), but LLVM's intrinsic has no such type}}
  %0 = nvvm.read.ptx.sreg.tid.x : f32
  llvm.return
}

// -----
// expected-error @+1 {{needs 'rocdl.waves_per_eu' to be an integer}}
llvm.func @f() attributes {rocdl.waves_per_eu = "two"} {
  llvm.return
}

// -----
llvm.func @f() {
  // expected-error @+1 {{has 'nvvm.maxnreg', which belongs on an 'llvm.func'}}
  llvm.return {nvvm.maxnreg = 3}
}

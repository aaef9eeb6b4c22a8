// RUN: tessir-translate --mlir-to-llvmir
module attributes {gpu.container_module} {
  gpu.module @ignored {}
  gpu.binary @first [#gpu.object<#nvvm.target, properties = {O = 3 : i32, section = "code"}, assembly = "PTX">, #gpu.object<#rocdl.target, "no">]
  gpu.binary @by_index <#gpu.select_object<1>> [#gpu.object<#nvvm.target, "no">, #gpu.object<#nvvm.target, "FATBIN">]
  gpu.binary @by_target <#gpu.select_object<#rocdl.target>> [#gpu.object<#nvvm.target, "no">, #gpu.object<#rocdl.target, bin = "HSACO">]

  llvm.func @run(%data: !llvm.ptr, %stream: !llvm.ptr, %word: i32, %n: i64, %m: i64) {
    gpu.launch_func @first::@fill blocks in (%n, %n, %n) threads in (%m, %m, %m) : i64 args(%data : !llvm.ptr, %word : i32)
    gpu.launch_func <%stream : !llvm.ptr> @by_index::@fill blocks in (%n, %n, %n) threads in (%m, %m, %m) : i64 dynamic_shared_memory_size %word
    gpu.launch_func @first::@fill clusters in (%m, %n, %m) blocks in (%n, %n, %n) threads in (%m, %m, %m) : i64 args(%word : i32)
    llvm.return
  }

  // The arguments' room is made once, and narrow sizes are widened.
  llvm.func @forever(%stream: !llvm.ptr, %n: i32) {
    llvm.br ^loop
  ^loop:
    gpu.launch_func <%stream : !llvm.ptr> @by_target::@step blocks in (%n, %n, %n) threads in (%n, %n, %n) : i32 args(%n : i32)
    llvm.br ^loop
  }
}

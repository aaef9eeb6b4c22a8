// RUN-FAIL: tessir-translate --mlir-to-llvmir --without-extension=gpu-select-object-to-llvm-ir
gpu.binary @b [#gpu.object<#nvvm.target, "a">]

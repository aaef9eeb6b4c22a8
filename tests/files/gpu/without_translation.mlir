// RUN-FAIL: tessir-translate --mlir-to-llvmir --without-extension=nvvm-to-llvm-ir
llvm.func @k() attributes {nvvm.kernel} { llvm.return }

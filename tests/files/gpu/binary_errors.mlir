// RUN: tessir-opt --gpu-module-to-binary --split-input-file --verify-diagnostics
// expected-error @+1 {{has no target}}
gpu.module @bare {}

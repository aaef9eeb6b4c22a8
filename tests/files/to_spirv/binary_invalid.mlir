// RUN: tessir-opt --spirv-attach-target=caps=Shader --gpu-module-to-binary --verify-diagnostics

// expected-error @+1 {{has no 'spirv.module' to write; run --convert-gpu-to-spirv}}
gpu.module @empty {}

// RUN-FAIL: tessir-opt --gpu-module-to-binary --without-extension=nvvm-target
gpu.module @m [#nvvm.target] {}

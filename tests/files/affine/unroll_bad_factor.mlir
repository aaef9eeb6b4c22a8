// RUN-FAIL: tessir-opt --affine-loop-unroll=unroll-factor=0

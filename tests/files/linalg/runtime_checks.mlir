// RUN: tessir-opt --generate-runtime-verification=verbose-level=0 --canonicalize --cse
func.func @f(%signal: memref<?xf32>, %taps: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%signal, %taps : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

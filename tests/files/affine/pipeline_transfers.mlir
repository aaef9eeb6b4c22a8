// RUN: tessir-opt --assume-distinct-arguments --affine-pipeline-data-transfer --verify-diagnostics
func.func @whole(%a: memref<32xf32>, %b: memref<8xf32>) {
  %size = arith.constant 4 : index
  %buffer = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.dma_start %a[%i * 4], %buffer[0], %tag[0], %size : memref<32xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %size : memref<1xi32>
    %x = affine.load %buffer[3] : memref<4xf32, 1>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

func.func @part(%a: memref<32xf32>, %b: memref<8xf32>) {
  %size = arith.constant 2 : index
  %buffer = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  // expected-remark @+1 {{a transfer fills only part of its buffer}}
  affine.for %i = 0 to 8 {
    affine.dma_start %a[%i * 4], %buffer[0], %tag[0], %size : memref<32xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %size : memref<1xi32>
    %x = affine.load %buffer[3] : memref<4xf32, 1>
    affine.store %x, %b[%i] : memref<8xf32>
  }
  return
}

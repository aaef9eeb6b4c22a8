// RUN: tessir-opt --convert-linalg-to-std
func.func @f(%a: memref<?x4xf32>, %v: memref<4xf32, 1>, %out: memref<?xf32>, %s: f32) {
  linalg.fill ins(%s : f32) outs(%out : memref<?xf32>)
  linalg.matvec ins(%a, %v : memref<?x4xf32>, memref<4xf32, 1>) outs(%out : memref<?xf32>)
  linalg.fill ins(%s : f32) outs(%out : memref<?xf32>)
  linalg.generic {library_call = "keep", indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%out : memref<?xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

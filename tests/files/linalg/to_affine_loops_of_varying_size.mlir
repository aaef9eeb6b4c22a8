// RUN: tessir-opt --convert-linalg-to-affine-loops
// A size that changes in a loop is no affine symbol, so the op gets an scf.for.
func.func @f(%n: index, %s: f32) {
  scf.for %i = %n to %n step %n {
    %buffer = memref.alloc(%i) : memref<?xf32>
    linalg.fill ins(%s : f32) outs(%buffer : memref<?xf32>)
  }
  return
}

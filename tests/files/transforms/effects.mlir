// RUN: tessir-opt --canonicalize
// The source of an erased `realloc` is still freed.
func.func @realloc(%old: memref<4xi32>) {
  %new = memref.realloc %old : memref<4xi32> to memref<8xi32>
  memref.dealloc %new : memref<8xi32>
  return
}

// Only the first of each group goes.
llvm.func @unused(%x: i64, %p: !llvm.ptr, %f: f64) {
  llvm.inline_asm "", "r,~{flags}" %x : (i64) -> ()
  llvm.inline_asm "", "r,~{memory}" %x : (i64) -> ()
  llvm.inline_asm "", "r" %p : (!llvm.ptr) -> ()

  %a = llvm.intr.experimental.constrained.fptrunc %f tonearest ignore : f64 to f32
  %b = llvm.intr.experimental.constrained.fptrunc %f tonearest strict : f64 to f32
  llvm.return
}

// Neither the load of a size nor the allocation leaves the test that guards it.
func.func @guarded(%c: i1, %i: index, %m: memref<*xf32>, %shape: memref<?xindex>) {
  %r = memref.reshape %m(%shape) : (memref<*xf32>, memref<?xindex>) -> memref<*xf32>
  cf.assert %c, "no such dimension"
  %size = memref.dim %r, %i : memref<*xf32>
  scf.if %c {
    memref.alloca_scope {
      %buffer = memref.alloca(%size) : memref<?xf32>
      func.call @use(%buffer) : (memref<?xf32>) -> ()
    }
  }
  return
}
func.func private @use(memref<?xf32>)

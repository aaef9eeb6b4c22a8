// RUN-FAIL: tessir-opt --without-extension=cf-deallocation --ownership-based-buffer-deallocation
func.func @branch(%c: i1) {
  %m = memref.alloc() : memref<4xf32>
  cf.cond_br %c, ^end, ^end
^end:
  return
}

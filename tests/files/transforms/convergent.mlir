// RUN: tessir-opt --cse --control-flow-sink
// Other lanes may take part inside the conditional, so no shuffle is merged or moved across it.
func.func @shuffles(%c: i1, %x: i32, %y: i32, %m: memref<i32>) {
  %a, %p = gpu.shuffle xor %x, %y, %y : i32
  %b, %q = gpu.shuffle xor %x, %y, %y : i32
  scf.if %c {
    %d, %r = gpu.shuffle xor %x, %y, %y : i32
    memref.store %a, %m[] : memref<i32>
    memref.store %b, %m[] : memref<i32>
    memref.store %d, %m[] : memref<i32>
  }
  return
}

// RUN: tessir-opt --allow-unregistered-dialect --sroa --mem2reg

func.func @loop(%n: i32, %x: i32) -> i32 {
  %sum = memref.alloca() : memref<i32>
  %unread = memref.alloca() : memref<i32>
  memref.store %x, %sum[] : memref<i32>
  cf.br ^head
^head:
  %old = memref.load %sum[] : memref<i32>
  %more = arith.cmpi slt, %old, %n : i32
  cf.cond_br %more, ^body, ^exit
^body:
  %new = arith.addi %old, %x : i32
  memref.store %new, %sum[] : memref<i32>
  memref.store %new, %unread[] : memref<i32>
  cf.br ^head
^unreachable:
  memref.store %n, %sum[] : memref<i32>
  cf.br ^head
^exit:
  %last = memref.load %sum[] : memref<i32>
  return %last : i32
}

// Each iteration has a new slot, so nothing is carried around the loop.
func.func @slot_in_loop(%c: i1, %x: i32) {
  cf.br ^head
^head:
  %slot = memref.alloca() : memref<i32>
  cf.cond_br %c, ^write, ^read
^write:
  memref.store %x, %slot[] : memref<i32>
  cf.br ^read
^read:
  %seen = memref.load %slot[] : memref<i32>
  "other.use"(%seen) : (i32) -> ()
  cf.br ^head
}

func.func @slot_in_slot(%x: f32) -> f32 {
  %inner = memref.alloca() : memref<f32>
  %outer = memref.alloca() : memref<memref<f32>>
  memref.store %inner, %outer[] : memref<memref<f32>>
  %same = memref.load %outer[] : memref<memref<f32>>
  memref.store %x, %same[] : memref<f32>
  %read = memref.load %inner[] : memref<f32>
  return %read : f32
}

func.func @parts(%x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %grid = memref.alloca() : memref<2x2xi32>
  memref.store %x, %grid[%c0, %c1] : memref<2x2xi32>
  memref.store %y, %grid[%c1, %c0] : memref<2x2xi32>
  %read = memref.load %grid[%c0, %c1] : memref<2x2xi32>
  return %read : i32
}

func.func @stay(%c: i1, %i: index, %x: i32) -> (i32, i32) {
  %nested = memref.alloca() : memref<i32>
  %indexed = memref.alloca() : memref<2xi32>
  scf.if %c {
    memref.store %x, %nested[] : memref<i32>
  }
  %a = memref.load %nested[] : memref<i32>
  %b = memref.load %indexed[%i] : memref<2xi32>
  return %a, %b : i32, i32
}

// RUN: tessir-opt --loop-invariant-code-motion
// Only the ops marked `hoisted` leave their loops.
func.func @may_not_run(%n: index, %s: index, %c: i1, %m: memref<4xf32>, %any: memref<*xf32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = affine.apply affine_map<()[s0] -> (s0 mod 4)>()[%s] {hoisted}
    %b = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%s, %n]
    %d = affine.min affine_map<()[s0, s1] -> (s0 ceildiv s1, 8)>()[%s, %n]
    %e:2 = affine.delinearize_index %s into (4, 4) {hoisted} : index, index
    %f:2 = affine.delinearize_index %s into (4, %n) : index, index
    %g = memref.assume_alignment %m, 64 : memref<4xf32>
    %h = memref.cast %any : memref<*xf32> to memref<4xf32>
    %j = math.ipowi %x, %x : i32
    %k, %valid = gpu.shuffle xor %x, %x, %x : i32
    %l = scf.if %c -> index {
      scf.yield %n : index
    } else {
      scf.yield %s : index
    }
    scf.for %p = %c0 to %n step %c1 {
    } {hoisted}
    scf.for %p = %c0 to %s step %c1 {
    }
  }
  return
}

func.func @runs(%n: index, %s: index, %c: i1, %m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    affine.store %n, %m[%i] : memref<4xindex>
    %a = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%s, %n] {hoisted}
    cf.assert %c, "the divisor is zero"
    %b = affine.apply affine_map<()[s0, s1] -> (s0 mod s1)>()[%n, %s]
  }
  return
}

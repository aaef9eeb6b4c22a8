// RUN: tessir-opt --convert-scf-to-spirv --convert-cf-to-spirv --convert-ub-to-spirv --reconcile-unrealized-casts

// A loop that never runs gives its initial values.
func.func @sum(%n: index, %x: f32) -> f32 {
  %zero = index.constant 0
  %one = index.constant 1
  %sum = scf.for unsigned %i = %zero to %n step %one iter_args(%partial = %x) -> f32 {
    %next = arith.addf %partial, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

func.func @cases(%n: index, %x: i32) -> i32 {
  %0 = scf.index_switch %n -> i32
  case 3 { scf.yield %x : i32 }
  default {
    %any = ub.poison : i32
    scf.yield %any : i32
  }
  return %0 : i32
}

func.func @branches(%c: i1, %n: index, %m: index) -> index {
  cf.cond_br %c, ^done(%n : index), ^done(%m : index)
^done(%chosen: index):
  return %chosen : index
}

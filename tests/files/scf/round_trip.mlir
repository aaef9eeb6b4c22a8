// RUN: tessir-opt --allow-unregistered-dialect
func.func @loops(%n: index, %i: i32, %x: f32, %c: i1) -> f32 {
  scf.for unsigned %k = %i to %i step %i : i32 {} {note}
  %0 = scf.for %k = %n to %n step %n iter_args(%sum = %x) -> f32 { scf.yield %sum : f32 }
  %1 = scf.while (%a = %i) : (i32) -> f32 { scf.condition(%c) %0 : f32 } do {
  ^bb0(%b: f32):
    scf.yield %i : i32
  } attributes {note}
  return %1 : f32
}

func.func @choices(%n: index, %x: f32, %c: i1) -> f32 {
  scf.if %c {} {note}
  %0 = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  scf.index_switch %n {note} case -1 { scf.yield } default {}
  %1 = scf.index_switch %n -> f32 case 1 { scf.yield %0 : f32 } default { scf.yield %x : f32 }
  %2 = scf.execute_region -> f32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %1 : f32
  }
  return %2 : f32
}

func.func @parallel(%n: index, %x: f32, %t: tensor<4xf32>) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %b : f32
    }
  }
  scf.forall (%i, %j) in (4, %n) {}
  %1 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%out = %t) -> tensor<4xf32> { scf.forall.in_parallel {} }
  return
}

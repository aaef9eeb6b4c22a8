// RUN: tessir-opt --convert-scf-to-cf
func.func @nest(%n: index, %x: f32, %c: i1) -> f32 {
  %0 = scf.for unsigned %i = %n to %n step %n iter_args(%sum = %x) -> f32 {
    %1 = scf.if %c -> f32 { scf.yield %sum : f32 } else { scf.yield %x : f32 }
    scf.yield %1 : f32
  }
  scf.forall (%i) in (4) { vector.print %i : index }
  return %0 : f32
}

func.func @whiles(%x: f32, %c: i1) -> f32 {
  %0 = scf.while (%a = %x) : (f32) -> f32 { scf.condition(%c) %a : f32 } do {
  ^bb0(%b: f32):
    scf.yield %b : f32
  }
  %1 = scf.while (%a = %0) : (f32) -> f32 { scf.condition(%c) %a : f32 } do {
  ^bb0(%b: f32):
    %2 = scf.execute_region -> f32 { scf.yield %x : f32 }
    scf.yield %2 : f32
  }
  return %1 : f32
}

func.func @reduction(%n: index, %x: f32) -> f32 {
  %0 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %1 = arith.subf %a, %b : f32
      scf.reduce.return %1 : f32
    }
  }
  return %0 : f32
}

// All 64 bits of the selector count.
func.func @wide_switch(%n: index, %x: f32, %y: f32) -> f32 {
  %0 = scf.index_switch %n -> f32 case 4294967297 { scf.yield %x : f32 } default { scf.yield %y : f32 }
  return %0 : f32
}

// RUN: tessir-opt --inline --canonicalize
!c = complex<f32>

func.func private @twice_negated(%a: !c) -> !c {
  %0 = complex.neg %a : !c
  %1 = complex.neg %0 : !c
  return %1 : !c
}

func.func @exact(%a: !c, %x: f32) -> (!c, !c, !c, !c, !c, !c, f32, f32, f32) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %negative_zero = complex.constant [-0.0 : f32, -0.0 : f32] : !c
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %0 = complex.add %a, %negative_zero : !c
  %1 = complex.sub %a, %zero : !c
  %2 = complex.mul %a, %one : !c
  %3 = complex.div %a, %one : !c
  %4 = call @twice_negated(%a) : (!c) -> !c
  %re = complex.re %a : !c
  %im = complex.im %a : !c
  %5 = complex.create %re, %im : !c
  %6 = complex.re %one : !c
  %made = complex.create %6, %x : !c
  %7 = complex.im %made : !c
  %negated = complex.neg %made : !c
  %8 = complex.im %negated : !c
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : !c, !c, !c, !c, !c, !c, f32, f32, f32
}

func.func @only_with_flags(%a: !c, %b: !c) -> (!c, !c, !c, !c, !c, !c) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %0 = complex.add %a, %zero : !c
  %1 = complex.add %a, %zero fastmath<nsz> : !c
  %difference = complex.sub %a, %b : !c
  %2 = complex.add %difference, %b : !c
  %3 = complex.add %b, %difference fastmath<reassoc> : !c
  %power = complex.exp %a : !c
  %4 = complex.log %power : !c
  %5 = complex.log %power fastmath<reassoc> : !c
  return %0, %1, %2, %3, %4, %5 : !c, !c, !c, !c, !c, !c
}

func.func @casts(%a: !c, %i: i64) -> (f64, i64, !c, complex<i32>) {
  %number = complex.bitcast %i : i64 to !c
  %0 = complex.bitcast %number : !c to f64
  %bits = complex.bitcast %a : !c to f64
  %1 = arith.bitcast %bits : f64 to i64
  %2 = complex.bitcast %bits : f64 to !c
  %3 = complex.bitcast %bits : f64 to complex<i32>
  return %0, %1, %2, %3 : f64, i64, !c, complex<i32>
}

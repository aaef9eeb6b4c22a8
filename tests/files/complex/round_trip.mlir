// RUN: tessir-opt | tessir-opt --emit-bytecode | tessir-opt
func.func @all(%a: complex<f32>, %b: complex<f32>, %x: f32, %n: i32)
    attributes {number = #complex.number<:f64 1.0, -0.5> : complex<f64>, short = #complex.number<:f16 0.25, 2.0>} {
  %0 = complex.constant [1.0 : f32, -2.0 : f32] : complex<f32>
  %1 = complex.constant [1 : i32, 2 : i32] : complex<i32>
  %2 = complex.create %x, %x : complex<f32>
  %3 = complex.bitcast %a : complex<f32> to i64
  %4 = complex.powi %a, %n : complex<f32>, i32
  %5 = complex.powi %a, %n fastmath<nnan,afn> : complex<f32>, i32
  %6 = complex.add %a, %b fastmath<fast> {tag} : complex<f32>
  %eq = complex.eq %a, %b : complex<f32>
  %neq = complex.neq %a, %b : complex<f32>
  %sub = complex.sub %a, %b : complex<f32>
  %mul = complex.mul %a, %b : complex<f32>
  %div = complex.div %a, %b : complex<f32>
  %pow = complex.pow %a, %b : complex<f32>
  %atan2 = complex.atan2 %a, %b : complex<f32>
  %re = complex.re %a : complex<f32>
  %im = complex.im %a : complex<f32>
  %abs = complex.abs %a : complex<f32>
  %angle = complex.angle %a : complex<f32>
  %neg = complex.neg %a : complex<f32>
  %conj = complex.conj %a : complex<f32>
  %sign = complex.sign %a : complex<f32>
  %exp = complex.exp %a : complex<f32>
  %expm1 = complex.expm1 %a : complex<f32>
  %log = complex.log %a : complex<f32>
  %log1p = complex.log1p %a : complex<f32>
  %sqrt = complex.sqrt %a : complex<f32>
  %rsqrt = complex.rsqrt %a : complex<f32>
  %sin = complex.sin %a : complex<f32>
  %cos = complex.cos %a : complex<f32>
  %tan = complex.tan %a : complex<f32>
  %tanh = complex.tanh %a : complex<f32>
  return
}

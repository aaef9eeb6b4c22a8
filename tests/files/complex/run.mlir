// RUN: tessir-run
!c = complex<f64>

func.func @show(%z: !c) {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  vector.print %re : f64 punctuation <comma>
  vector.print %im : f64
  return
}

func.func @binary(%a: !c, %b: !c) {
  %add = complex.add %a, %b : !c
  call @show(%add) : (!c) -> ()
  %sub = complex.sub %a, %b : !c
  call @show(%sub) : (!c) -> ()
  %mul = complex.mul %a, %b : !c
  call @show(%mul) : (!c) -> ()
  %div = complex.div %a, %b : !c
  call @show(%div) : (!c) -> ()
  %pow = complex.pow %a, %b : !c
  call @show(%pow) : (!c) -> ()
  %atan2 = complex.atan2 %a, %b : !c
  call @show(%atan2) : (!c) -> ()
  %eq = complex.eq %a, %b : !c
  vector.print %eq : i1
  %neq = complex.neq %a, %b : !c
  vector.print %neq : i1
  return
}

func.func @unary(%a: !c) {
  %neg = complex.neg %a : !c
  call @show(%neg) : (!c) -> ()
  %conj = complex.conj %a : !c
  call @show(%conj) : (!c) -> ()
  %sign = complex.sign %a : !c
  call @show(%sign) : (!c) -> ()
  %exp = complex.exp %a : !c
  call @show(%exp) : (!c) -> ()
  %expm1 = complex.expm1 %a : !c
  call @show(%expm1) : (!c) -> ()
  %log = complex.log %a : !c
  call @show(%log) : (!c) -> ()
  %log1p = complex.log1p %a : !c
  call @show(%log1p) : (!c) -> ()
  %sqrt = complex.sqrt %a : !c
  call @show(%sqrt) : (!c) -> ()
  %rsqrt = complex.rsqrt %a : !c
  call @show(%rsqrt) : (!c) -> ()
  %sin = complex.sin %a : !c
  call @show(%sin) : (!c) -> ()
  %cos = complex.cos %a : !c
  call @show(%cos) : (!c) -> ()
  %tan = complex.tan %a : !c
  call @show(%tan) : (!c) -> ()
  %tanh = complex.tanh %a : !c
  call @show(%tanh) : (!c) -> ()
  %abs = complex.abs %a : !c
  %angle = complex.angle %a : !c
  %polar = complex.create %abs, %angle : !c
  call @show(%polar) : (!c) -> ()
  %n = arith.constant -3 : i32
  %powi = complex.powi %a, %n : !c, i32
  call @show(%powi) : (!c) -> ()
  return
}

func.func @main() {
  %a = complex.constant [-1.5, -2.0] : !c
  %b = complex.constant [3.0, 0.25] : !c
  %tiny = complex.constant [1.0e-20, 3.0e-20] : !c
  call @binary(%a, %b) : (!c, !c) -> ()
  call @unary(%a) : (!c) -> ()
  call @unary(%b) : (!c) -> ()
  call @unary(%tiny) : (!c) -> ()
  %pair = complex.constant [1 : i32, 2 : i32] : complex<i32>
  %bits = complex.bitcast %pair : complex<i32> to i64
  vector.print %bits : i64
  %wide = complex.bitcast %a : !c to i128
  %one = arith.constant 1 : i128
  %odd = arith.ori %wide, %one : i128
  %back = complex.bitcast %odd : i128 to !c
  call @show(%back) : (!c) -> ()
  return
}

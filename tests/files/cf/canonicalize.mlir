// RUN: tessir-opt --canonicalize

func.func private @use(i32)
func.func private @test(i1)

func.func @constant(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  cf.assert %true, "holds"
  cf.cond_br %true, ^pick, ^end(%x : i32)
^pick:
  cf.switch %two : i32, [default: ^end(%x : i32), 2: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}

func.func @select(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^forward(%x : i32), ^end(%y : i32)
^forward(%a: i32):
  cf.br ^end(%a : i32)
^end(%r: i32):
  return %r : i32
}

func.func @same_condition(%c: i1, %x: i32) {
  cf.cond_br %c, ^again, ^end
^again:
  call @test(%c) : (i1) -> ()
  cf.cond_br %c, ^end, ^never
^never:
  call @use(%x) : (i32) -> ()
  cf.br ^end
^end:
  return
}

func.func @same_flag(%x: i32, %y: i32) {
  cf.switch %x : i32, [default: ^other, 1: ^one]
^one:
  cf.switch %x : i32, [default: ^end, 1: ^use(%x : i32)]
^other:
  call @use(%y) : (i32) -> ()
  cf.switch %x : i32, [default: ^end, 1: ^use(%x : i32), 2: ^use(%y : i32), 3: ^end]
^use(%a: i32):
  call @use(%a) : (i32) -> ()
  cf.br ^end
^end:
  return
}

func.func @unreachable(%c: i1) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}

func.func @endless(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// RUN: tessir-opt

func.func @branches(%c: i1, %x: i8, %f: f32) -> f32 {
  cf.assert %c, "must \"hold\"" {note}
  cf.cond_br %c weights([3, 1]), ^pick(%x : i8), ^end(%f : f32)
^pick(%y: i8):
  cf.switch %y : i8, [default: ^end(%f : f32), -1: ^pick(%x : i8), 7: ^plain] {note}
^plain:
  cf.switch %x : i8, [default: ^last]
^last:
  cf.br ^end(%f : f32)
^end(%r: f32):
  return %r : f32
}

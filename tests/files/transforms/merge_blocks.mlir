// RUN: tessir-opt --canonicalize=region-simplify=aggressive
func.func private @f(i32)
func.func private @g(i32, i32)
func.func @a(%c: i1, %x: i32, %y: i32, %z: i32) {
  cf.cond_br %c, ^a, ^b
^a:
  call @g(%x, %z) : (i32, i32) -> ()
  call @g(%x, %y) : (i32, i32) -> ()
  return
^b:
  call @g(%y, %z) : (i32, i32) -> ()
  call @g(%y, %x) : (i32, i32) -> ()
  return
}
func.func @b(%c: i32, %x: i32, %y: i32, %z: i32) {
  cf.switch %c : i32, [default: ^a, 1: ^b, 2: ^c, 3: ^d]
^a:
  call @f(%x) : (i32) -> ()
  return
^d:
  call @g(%x, %x) : (i32, i32) -> ()
  return
^b:
  call @f(%y) : (i32) -> ()
  return
^c:
  call @f(%z) : (i32) -> ()
  return
}

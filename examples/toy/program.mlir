func.func private @triple(%x: !toy.number) -> !toy.number {
  %0 = toy.scale %x <times = 3>
  return %0 : !toy.number
}

func.func @run(%input: i64) -> i64 {
  %x = toy.wrap %input
  %0 = toy.scale %x <times = 2>
  %1 = call @triple(%0) : (!toy.number) -> !toy.number
  %2 = toy.pick <greatest> %x, %1
  %3 = toy.unwrap %2
  return %3 : i64
}

// RUN: tessir-opt --canonicalize
func.func @depends_on_the_target() -> (index, index, i1) {
  %big = index.constant 4294967296
  %two = index.constant 2
  %0 = index.add %big, %two
  %1 = index.divu %big, %two
  %2 = index.cmp ult(%big, %two)
  return %0, %1, %2 : index, index, i1
}

func.func @bounded(%x: index) -> (index, i1) {
  %c3 = index.constant 3
  %c5 = index.constant 5
  %a = index.mins %c5, %x
  %0 = index.mins %a, %c3
  %1 = index.cmp slt(%0, %c5)
  return %0, %1 : index, i1
}

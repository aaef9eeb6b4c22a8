// RUN: tessir-opt --mlir-print-debuginfo
// Ids follow the text, in which the aliases of locations come last and the shallow ones first.
#deep = loc(fused<[distinct[7]<>]>[callsite("a":1:1 at "b":2:2)])
#shallow = loc(fused<[distinct[8]<>]>["c":3:3])
module {
  module {} loc(#deep)
  module {} loc(#shallow)
  module attributes {a.id = distinct[9]<>} {} loc(unknown)
} loc(unknown)

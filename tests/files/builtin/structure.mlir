// RUN: tessir-opt --allow-unregistered-dialect --mlir-print-debuginfo
#shift = affine_map<(i) -> (i + 1)>
%top = "x.top"() : () -> i32 loc(#later)
module @inner attributes {x.note} {
  %use = "x.use"(%def#1) <{shift = #shift}> : (f32) -> index
  %def:2 = "x.def"() {shift = #shift} : () -> (i1, f32)
  %cast = unrealized_conversion_cast %use : index to i64
}
"x.graph"(%top) ({
^entry(%a: i32 loc("a")):
  "x.branch"()[^second, ^second, ^third] : () -> ()
^third:
  "x.end"() : () -> ()
^second:
  "x.branch"()[^third] : () -> ()
^unreached:
  "x.end"() : () -> ()
}, {}, {
^empty:
}) : (i32) -> ()
#later = loc("elsewhere.c":3:4)

// RUN: tessir-opt --convert-pdl-to-pdl-interp | tessir-opt --apply-pdl

pdl.pattern @subtract_self : benefit(2) {
  %type = type : i32
  %x = operand : %type
  %root = operation "arith.subi"(%x, %x : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %value = attribute = 0 : i32
    %zero = operation "arith.constant" {"value" = %value}
    replace %root with %zero
  }
}

// The second op is found among the users of a value.
pdl.pattern @reuse_sum : benefit(1) {
  %type = type
  %x = operand
  %y = operand
  %mark = attribute
  %sum = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) {"shared" = %mark} -> (%type : !pdl.type)
  %root = operation "arith.ori"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  rewrite %root {
    %total = result 0 of %sum
    %both = operation "arith.andi"(%x, %y : !pdl.value, !pdl.value)
    %common = result 0 of %both
    %either = operation "arith.subi"(%total, %common : !pdl.value, !pdl.value) -> (%type : !pdl.type)
    replace %root with %either
  }
}

func.func @f(%x: i32, %y: i32, %z: i64) -> (i32, i32, i32, i32) {
  %sum = arith.addi %x, %y {shared} : i32
  %either = arith.ori %x, %y : i32
  %other = arith.ori %y, %sum : i32
  %none = arith.subi %other, %other : i32
  return %sum, %either, %other, %none : i32, i32, i32, i32
}

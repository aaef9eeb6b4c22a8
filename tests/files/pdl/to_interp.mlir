// RUN: tessir-opt --convert-pdl-to-pdl-interp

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

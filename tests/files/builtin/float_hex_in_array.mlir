// RUN: tessir-opt --allow-unregistered-dialect
// An f64 printed as a bit pattern must keep its type, or it reads back as i64.
module attributes {
  t.limits = [0xFFF0000000000000 : f64, 2.5, 0x7FF8000000000ABC : f64, -0.0, 7],
  t.nested = {edge = [[0x7FF0000000000000 : f64], 4.9406564584124654E-324, 123456789012345.0]}
} {
}

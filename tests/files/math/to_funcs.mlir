// RUN: tessir-opt --convert-math-to-funcs=min-width-of-fpowi-exponent=33
func.func @powers(%x: f32, %narrow: i32, %wide: i64, %v: vector<2xi32>) -> (f32, i32, vector<2xi32>) {
  %0 = math.fpowi %x, %narrow : f32, i32
  %1 = math.fpowi %0, %wide : f32, i64
  %2 = math.ipowi %narrow, %narrow : i32
  %3 = math.ctlz %2 : i32
  %4 = math.ipowi %v, %v : vector<2xi32>
  return %1, %3, %4 : f32, i32, vector<2xi32>
}

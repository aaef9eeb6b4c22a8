// RUN: tessir-opt --math-expand-ops=ops=sinh,cosh,tanh,tan,asinh,acosh,atanh,exp2,rsqrt
func.func @chosen(%x: vector<2xf32>) -> vector<2xf32> {
  %0 = math.sinh %x : vector<2xf32>
  %1 = math.cosh %0 : vector<2xf32>
  %2 = math.tanh %1 : vector<2xf32>
  %3 = math.tan %2 : vector<2xf32>
  %4 = math.asinh %3 : vector<2xf32>
  %5 = math.acosh %4 : vector<2xf32>
  %6 = math.atanh %5 : vector<2xf32>
  %7 = math.exp2 %6 : vector<2xf32>
  %8 = math.rsqrt %7 : vector<2xf32>
  %9 = math.ceil %8 : vector<2xf32>
  return %9 : vector<2xf32>
}

func.func @unknown_shape_has_no_constant(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = math.rsqrt %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

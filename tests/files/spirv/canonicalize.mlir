// RUN: tessir-opt --canonicalize
func.func @integers(%x: i32) -> (i32, i32, i32, i32, i32, i32, i1, i1) {
  %zero = spirv.Constant 0 : i32
  %three = spirv.Constant 3 : i32
  %minus = spirv.Constant -7 : i32
  %0 = spirv.IAdd %zero, %x : i32
  %1 = spirv.ISub %x, %x : i32
  %2 = spirv.SMod %minus, %three : i32
  %3 = spirv.SRem %minus, %three : i32
  %4 = spirv.UDiv %three, %zero : i32
  %5 = spirv.ShiftLeftLogical %three, %minus : i32, i32
  %6 = spirv.ULessThan %three, %minus : i32
  %7 = spirv.IEqual %x, %three : i32
  %8 = spirv.LogicalNot %7 : i1
  return %0, %1, %2, %3, %4, %5, %6, %8 : i32, i32, i32, i32, i32, i32, i1, i1
}
func.func @composites(%v: vector<2xf32>, %f: f32) -> (f32, i32, f32) {
  %0 = spirv.CompositeInsert %f, %v[1 : i32] : f32 into vector<2xf32>
  %1 = spirv.CompositeExtract %0[1 : i32] : vector<2xf32>
  %2 = spirv.Constant dense<[4, 5]> : vector<2xi32>
  %3 = spirv.CompositeExtract %2[1 : i32] : vector<2xi32>
  %4 = spirv.Bitcast %f : f32 to i32
  %5 = spirv.Bitcast %4 : i32 to f32
  return %1, %3, %5 : f32, i32, f32
}

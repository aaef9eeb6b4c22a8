// RUN: tessir-opt --canonicalize

func.func @constants() -> (i32, vector<2xi32>, vector<2x2xi32>, i32) {
  %c1 = arith.constant 1 : index
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %0 = vector.extract %v[%c1, 0] : i32 from vector<2x2xi32>
  %1 = vector.extract %v[0] : vector<2xi32> from vector<2x2xi32>
  %2 = vector.insert %0, %v[0, %c1] : i32 into vector<2x2xi32>
  %3 = vector.extract %v[-1, 0] : i32 from vector<2x2xi32>
  return %0, %1, %2, %3 : i32, vector<2xi32>, vector<2x2xi32>, i32
}

func.func @chains(%v: vector<3x2xf32>, %row: vector<2xf32>, %f: f32) -> (f32, f32, f32, vector<3x2xf32>) {
  %0 = vector.insert %row, %v[0] : vector<2xf32> into vector<3x2xf32>
  %1 = vector.insert %f, %0[1, 1] : f32 into vector<3x2xf32>
  %2 = vector.extract %1[1, 1] : f32 from vector<3x2xf32>
  %3 = vector.extract %1[0, 1] : f32 from vector<3x2xf32>
  %4 = vector.extract %1[2] : vector<2xf32> from vector<3x2xf32>
  %5 = vector.extract %4[0] : f32 from vector<2xf32>
  %6 = vector.insert %3, %1[1, 1] : f32 into vector<3x2xf32>
  return %2, %3, %5, %6 : f32, f32, f32, vector<3x2xf32>
}

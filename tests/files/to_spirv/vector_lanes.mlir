// RUN: tessir-opt --convert-vector-to-spirv

func.func @lanes(%v: vector<4xf32>, %w: vector<2xf32>, %one: vector<1xf32>, %x: f32) {
  %0 = vector.broadcast %x : f32 to vector<3xf32>
  %1 = vector.shuffle %v, %w [5, 0, -1] : vector<4xf32>, vector<2xf32>
  %2 = vector.shuffle %one, %w [2, 0] : vector<1xf32>, vector<2xf32>
  %3 = vector.interleave %w, %2 : vector<2xf32> -> vector<4xf32>
  %4:2 = vector.deinterleave %w : vector<2xf32> -> vector<1xf32>
  %5 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %6 = vector.insert_strided_slice %w, %v {offsets = [2], strides = [1]} : vector<2xf32> into vector<4xf32>
  %7:2 = vector.to_elements %w : vector<2xf32>
  %8 = vector.from_elements %7#1, %x : vector<2xf32>
  %9 = vector.bitcast %v : vector<4xf32> to vector<4xi32>
  %10 = vector.step : vector<2xindex>
  %11 = vector.fma %v, %v, %v : vector<4xf32>
  %12 = vector.reduction <add>, %w, %x : vector<2xf32> into f32
  return
}

// The device holds each i16 in 32 bits, and has no masks.
func.func @stays(%v: vector<4xi16>, %w: vector<2xi32>, %k: vector<2xi1>) {
  %0 = vector.bitcast %v : vector<4xi16> to vector<2xi32>
  %1 = vector.mask %k { vector.reduction <add>, %w : vector<2xi32> into i32 } : vector<2xi1> -> i32
  return
}

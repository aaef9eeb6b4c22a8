// RUN: tessir-opt --arith-expand
func.func @divisions(%a: vector<2xi8>, %b: vector<2xi8>) -> vector<2xi8> {
  %0 = arith.ceildivsi %a, %b : vector<2xi8>
  %1 = arith.floordivsi %0, %b : vector<2xi8>
  %2 = arith.ceildivui %1, %b : vector<2xi8>
  return %2 : vector<2xi8>
}

func.func @folds_first(%a: i8) -> i8 {
  %0 = arith.maxsi %a, %a : i8
  return %0 : i8
}

func.func @relu(%a: tensor<?xf32>, %x: f32) -> (tensor<?xf32>, f32) {
  %0 = arith.negf %a : tensor<?xf32>
  %1 = arith.maximumf %a, %0 fastmath<nsz> : tensor<?xf32>
  %zero = arith.constant 0.0 : f32
  %2 = arith.maximumf %x, %zero : f32
  return %1, %2 : tensor<?xf32>, f32
}

func.func @scaling(%a: f8E5M2, %s: f16) -> f8E5M2 {
  %0 = arith.scaling_extf %a, %s : f8E5M2, f16 to f32
  %1 = arith.scaling_truncf %0, %s upward fastmath<nnan> : f32, f16 to f8E5M2
  return %1 : f8E5M2
}

// RUN: tessir-opt --lower-vector-multi-reduction=lowering-strategy=inner-reduction

func.func @f(%v: vector<2x2xi32>, %acc: vector<2xi32>, %k: vector<2x2xi1>) -> vector<2xi32> {
  %0 = vector.mask %k { vector.multi_reduction <maxsi>, %v, %acc [1] : vector<2x2xi32> to vector<2xi32> } : vector<2x2xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}

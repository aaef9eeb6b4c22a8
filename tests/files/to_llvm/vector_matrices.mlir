// RUN: tessir-opt --convert-vector-to-llvm="vector-contract-lowering=llvmintr vector-transpose-lowering=llvmintr"

func.func @f(%a: vector<1x2xf32>, %b: vector<2x2xf32>, %c: vector<1x2xf32>) -> vector<1x2xf32> {
  %0 = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<1x2xf32>, vector<2x2xf32> into vector<1x2xf32>
  return %0 : vector<1x2xf32>
}

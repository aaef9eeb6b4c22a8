// RUN: tessir-opt --convert-math-to-spirv --convert-index-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @f(%x: f32) -> f32 {
    %root = math.sqrt %x : f32
    %fused = math.fma %root, %x, %x : f32
    return %fused : f32
  }

  func.func @g(%i: index, %j: index) -> i1 {
    %product = index.mul %i, %j
    %least = index.minu %product, %j
    %less = index.cmp slt(%least, %i)
    return %less : i1
  }
}

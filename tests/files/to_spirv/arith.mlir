// RUN: tessir-opt --convert-arith-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts --split-input-file

// The default target has no i8, so whatever would see the other 24 bits extends first.
func.func @narrow(%a: i8, %b: i8) -> i1 {
  %sum = arith.addi %a, %b overflow<nsw> : i8
  %quotient = arith.divui %sum, %b : i8
  %less = arith.cmpi slt, %quotient, %a : i8
  return %less : i1
}

func.func @remainder(%a: i32, %b: i32) -> i32 {
  %0 = arith.remsi %a, %b : i32
  return %0 : i32
}

func.func @half(%a: f16) -> f16 {
  %0 = arith.mulf %a, %a : f16
  return %0 : f16
}

func.func @truth(%a: i1, %b: i1) -> f32 {
  %0 = arith.xori %a, %b : i1
  %1 = arith.sitofp %0 : i1 to f32
  return %1 : f32
}

func.func @choice(%c: i1, %a: vector<2xindex>) -> vector<2xindex> {
  %b = arith.constant dense<[1, -2]> : vector<2xindex>
  %0 = arith.select %c, %a, %b : vector<2xindex>
  return %0 : vector<2xindex>
}

// -----

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Kernel, Int8, Int64], []>, #spirv.resource_limits<>>} {
  func.func @native(%a: i8, %b: i8) -> i64 {
    %sum = arith.addi %a, %b overflow<nsw> : i8
    %rest = arith.remsi %sum, %b : i8
    %most = arith.maxui %rest, %a : i8
    %wide = arith.extui %most : i8 to i64
    return %wide : i64
  }
}

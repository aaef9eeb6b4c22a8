// RUN: tessir-opt --arith-emulate-unsupported-floats=source-types=bf16
func.func @chain(%a: bf16, %b: bf16) -> i1 {
  %sum = arith.addf %a, %b : bf16
  %less = arith.cmpf olt, %sum, %a : bf16
  return %less : i1
}

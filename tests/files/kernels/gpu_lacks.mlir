// RUN: tessir-opt --compile-tensors-for-gpu="floats=f32,f64 functions=f32 host-ops=arith.remf" | tessir-run
// Each op is one that the device lacks, so the program runs without one.

func.func @main() {
  %0 = arith.constant 0 : index
  %padding = arith.constant 0.0 : f64
  %halves = arith.constant dense<[9.0, 24.0]> : tensor<2xf16>
  %sevens = arith.constant dense<7.0> : tensor<2xf64>
  %doubles = arith.extf %halves : tensor<2xf16> to tensor<2xf64>
  %rests = arith.remf %doubles, %sevens : tensor<2xf64>
  %powers = math.exp2 %rests : tensor<2xf64>
  %numbers = vector.transfer_read %powers[%0], %padding : tensor<2xf64>, vector<2xf64>
  vector.print %numbers : vector<2xf64>
  return
}

// RUN: tessir-run
// Floats of 128 bits keep their range and their signed zeros.
func.func @show(%x: f128) {
  %narrow = arith.truncf %x : f128 to f64
  vector.print %narrow : f64
  return
}

func.func @run(%zero: f128, %eight: f128, %huge: f128, %z: complex<f128>) {
  %negative = arith.negf %zero : f128
  %least = math.clampf %zero to [%negative, %negative] : f128
  call @show(%least) : (f128) -> ()
  %middle = math.clampf %huge to [%negative, %eight] : f128
  %two = math.cbrt %middle : f128
  call @show(%two) : (f128) -> ()
  %length = complex.abs %z : complex<f128>
  %five = arith.divf %length, %huge : f128
  call @show(%five) : (f128) -> ()
  return
}

func.func @main() {
  %zero = arith.constant 0.0 : f128
  %eight = arith.constant 8.0 : f128
  %huge = arith.constant 1.0e4000 : f128
  %z = complex.constant [3.0e4000 : f128, 4.0e4000 : f128] : complex<f128>
  call @run(%zero, %eight, %huge, %z) : (f128, f128, f128, complex<f128>) -> ()
  return
}

// RUN: tessir-run
// ceil(-2^63 / 1000) three ways; negating the dividend first would wrap.
func.func @three_ways(%n: index, %d: index) {
  %a = arith.ceildivsi %n, %d : index
  %b = index.ceildivs %n, %d
  %c = affine.apply affine_map<()[v] -> (v ceildiv 1000)>()[%n]
  %a64 = arith.index_cast %a : index to i64
  %b64 = arith.index_cast %b : index to i64
  %c64 = arith.index_cast %c : index to i64
  vector.print %a64 : i64
  vector.print %b64 : i64
  vector.print %c64 : i64
  return
}
func.func @main() {
  %n = arith.constant -9223372036854775808 : index
  %d = arith.constant 1000 : index
  call @three_ways(%n, %d) : (index, index) -> ()
  return
}

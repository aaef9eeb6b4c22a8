// RUN: tessir-opt --canonicalize | tessir-run
// Going through i16 drops bits, so the two casts do not cancel.
func.func @wrap16(%n: index) -> (i64, i64) {
  %s = arith.index_cast %n : index to i16
  %si = arith.index_cast %s : i16 to index
  %u = arith.index_castui %n : index to i16
  %ui = arith.index_castui %u : i16 to index
  %a = index.casts %si : index to i64
  %b = index.casts %ui : index to i64
  return %a, %b : i64, i64
}
func.func @main() {
  %n = arith.constant 120000 : index
  %a, %b = call @wrap16(%n) : (index) -> (i64, i64)
  vector.print %a : i64
  vector.print %b : i64
  return
}

// RUN: tessir-opt --memref-emulate-wide-int=widest-int-supported=8 | tessir-run
func.func @mix(%a: vector<3xi16>, %b: vector<3xi16>) -> vector<3xi16> {
  %left = arith.shli %a, %b : vector<3xi16>
  %right = arith.shrsi %a, %b : vector<3xi16>
  vector.print %left : vector<3xi16>
  vector.print %right : vector<3xi16>
  %product = arith.muli %a, %b : vector<3xi16>
  return %product : vector<3xi16>
}

func.func @main() {
  %a = arith.constant dense<[-1000, 1000, -1000]> : vector<3xi16>
  %b = arith.constant dense<[0, 3, 9]> : vector<3xi16>
  %product = call @mix(%a, %b) : (vector<3xi16>, vector<3xi16>) -> vector<3xi16>
  vector.print %product : vector<3xi16>
  // An index keeps the high half.
  %wide = arith.constant 1000 : i16
  %slot = memref.alloca() : memref<i16>
  memref.store %wide, %slot[] : memref<i16>
  %loaded = memref.load %slot[] : memref<i16>
  %index = arith.index_cast %loaded : i16 to index
  vector.print %index : index
  return
}

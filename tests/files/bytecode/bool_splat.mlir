// RUN: tessir-opt --emit-bytecode | tessir-run
// Splat and mixed i1 constants survive bytecode, and widen to 1, not 255.
func.func @main() {
  %all = arith.constant dense<true> : vector<11xi1>
  %some = arith.constant dense<[true, true, true, true, true, true, true, true, false]> : vector<9xi1>
  %eight = arith.constant dense<[true, false, false, false, false, false, false, false]> : vector<8xi1>
  %a = arith.extui %all : vector<11xi1> to vector<11xi8>
  %b = arith.extui %some : vector<9xi1> to vector<9xi8>
  %c = arith.extui %eight : vector<8xi1> to vector<8xi8>
  vector.print %a : vector<11xi8>
  vector.print %b : vector<9xi8>
  vector.print %c : vector<8xi8>
  return
}

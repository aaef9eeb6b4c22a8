// RUN: tessir-run -O2
func.func @work(%m: vector<2x2xf32>, %i: index, %n: vector<2xi8>) {
  %squares = arith.mulf %m, %m : vector<2x2xf32>
  %x = vector.extract %squares[1, %i] : f32 from vector<2x2xf32>
  %root = math.cbrt %x : f32
  %changed = vector.insert %root, %squares[0, 0] : f32 into vector<2x2xf32>
  vector.print %changed : vector<2x2xf32>
  %low, %high = arith.mulsi_extended %n, %n : vector<2xi8>
  vector.print %high : vector<2xi8>
  %sum, %carry = arith.addui_extended %n, %n : vector<2xi8>, vector<2xi1>
  vector.print %carry : vector<2xi1> punctuation <comma>
  vector.print str "done\n"
  return
}

func.func @main() {
  %m = arith.constant dense<[[1.0, 2.0], [3.0, 8.0]]> : vector<2x2xf32>
  %i = arith.constant 1 : index
  %n = arith.constant dense<[-100, 20]> : vector<2xi8>
  call @work(%m, %i, %n) : (vector<2x2xf32>, index, vector<2xi8>) -> ()
  return
}

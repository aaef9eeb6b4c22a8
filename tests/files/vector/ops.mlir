// RUN: tessir-opt

func.func @ops(%m: memref<4x8xf32>, %i: index) {
  %0 = vector.load %m[%i, %i] {alignment = 16} : memref<4x8xf32>, vector<2x[4]xf32>
  %1 = vector.extract %0[1, %i] : f32 from vector<2x[4]xf32>
  %2 = vector.insert %1, %0[%i, 0] : f32 into vector<2x[4]xf32>
  vector.store %2, %m[%i, %i] {nontemporal = true} : memref<4x8xf32>, vector<2x[4]xf32>
  vector.print %2 : vector<2x[4]xf32>
  vector.print %i : index punctuation <comma>
  vector.print punctuation <close>
  vector.print str "done\n"
  vector.print
  return
}

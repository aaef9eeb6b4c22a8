// RUN: tessir-opt --mlir-print-op-generic | tessir-opt
func.func @all() {
  %0 = ub.poison : i8
  %1 = ub.poison {note} <#ub.poison> : memref<?xf32>
  ub.unreachable
}

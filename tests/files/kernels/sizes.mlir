// RUN: tessir-run
// Dynamic sizes that are 0, that a body asks for, or that are long sums.

func.func @product(%rows: index, %depth: index, %columns: index) -> f32 {
  %one = arith.constant 1.0 : f32
  %a = tensor.splat %one[%rows, %depth] : tensor<?x?xf32>
  %b = tensor.splat %one[%depth, %columns] : tensor<?x?xf32>
  %ones = tensor.splat %one[%rows, %columns] : tensor<?x?xf32>
  %x = tensor.generate %rows, %depth {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<?x?xf32>
  %y = tensor.generate %depth, %columns {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : f32
  } : tensor<?x?xf32>
  %c = linalg.matmul ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>) outs(%ones : tensor<?x?xf32>) -> tensor<?x?xf32>
  %d = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%d : tensor<?x?xf32>) outs(%zero : tensor<f32>) dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f32>
  return %total : f32
}

// The size of the last dimension, times the number of elements.
func.func @grown(%a: index, %b: index, %c: index) -> index {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %none = tensor.empty(%0, %0) : tensor<?x?xindex>
  %first = tensor.pad %none low[%a, %b] high[%b, %c] {
  ^bb0(%i: index, %j: index):
    tensor.yield %1 : index
  } : tensor<?x?xindex> to tensor<?x?xindex>
  %second = tensor.concat dim(1) %first, %first : (tensor<?x?xindex>, tensor<?x?xindex>) -> tensor<?x?xindex>
  %third = tensor.pad %second low[%c, %a] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %1 : index
  } : tensor<?x?xindex> to tensor<?x?xindex>
  %zero = arith.constant dense<0> : tensor<index>
  %sum = linalg.reduce ins(%third : tensor<?x?xindex>) outs(%zero : tensor<index>) dimensions = [0, 1]
    (%element: index, %partial: index) {
      %size = tensor.dim %third, %1 : tensor<?x?xindex>
      %term = arith.muli %element, %size : index
      %next = arith.addi %partial, %term : index
      linalg.yield %next : index
    }
  %total = tensor.extract %sum[] : tensor<index>
  return %total : index
}

func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %7 = arith.constant 7 : index
  %no_rows = call @product(%0, %7, %7) : (index, index, index) -> f32
  %no_depth = call @product(%7, %0, %7) : (index, index, index) -> f32
  %no_columns = call @product(%7, %7, %0) : (index, index, index) -> f32
  %all = call @product(%7, %2, %7) : (index, index, index) -> f32
  %four = vector.from_elements %no_rows, %no_depth, %no_columns, %all : vector<4xf32>
  vector.print %four : vector<4xf32>
  %grown = call @grown(%1, %2, %7) : (index, index, index) -> index
  vector.print %grown : index
  return
}

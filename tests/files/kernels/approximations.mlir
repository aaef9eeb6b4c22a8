// RUN: tessir-run
// Counts the floats, of a million from all over the range, at which each function is further off than the docs allow.

!singles = tensor<1048576xf32>
!doubles = tensor<1048576xf64>
#each = affine_map<(i) -> (i)>

func.func @check(%found: !singles, %exact: !doubles, %allowed: i32) {
  %none = arith.constant dense<0> : tensor<i32>
  %count = linalg.generic {indexing_maps = [#each, #each, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%found, %exact : !singles, !doubles) outs(%none : tensor<i32>) {
  ^bb0(%ours: f32, %wide: f64, %sum: i32):
    %rounded = arith.truncf %wide : f64 to f32
    %a = arith.bitcast %ours : f32 to i32
    %b = arith.bitcast %rounded : f32 to i32
    %difference = arith.subi %a, %b : i32
    %distance = math.absi %difference : i32
    %is_far = arith.cmpi ugt, %distance, %allowed : i32
    %ours_is_nan = arith.cmpf uno, %ours, %ours : f32
    %is_nan = arith.cmpf uno, %rounded, %rounded : f32
    %one_is_nan = arith.xori %ours_is_nan, %is_nan : i1
    %any_is_nan = arith.ori %ours_is_nan, %is_nan : i1
    %is_wrong = arith.select %any_is_nan, %one_is_nan, %is_far : i1
    %wrong = arith.extui %is_wrong : i1 to i32
    %next = arith.addi %sum, %wrong : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  %number = tensor.extract %count[] : tensor<i32>
  vector.print %number : i32
  return
}

func.func @show(%x: tensor<6xf32>) {
  %0 = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %vector = vector.transfer_read %x[%0], %padding : tensor<6xf32>, vector<6xf32>
  vector.print %vector : vector<6xf32>
  return
}

func.func @main() {
  %singles = tensor.empty() : !singles
  %doubles = tensor.empty() : !doubles
  %x = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%singles : !singles) {
  ^bb0(%unused: f32):
    %i = linalg.index 0 : index
    %narrow = arith.index_cast %i : index to i32
    %step = arith.constant 4097 : i32
    %bits = arith.muli %narrow, %step : i32
    %float = arith.bitcast %bits : i32 to f32
    linalg.yield %float : f32
  } -> !singles
  %wide = arith.extf %x : !singles to !doubles
  %two = arith.constant 2 : i32
  %six = arith.constant 6 : i32
  %exp = linalg.exp ins(%x : !singles) outs(%singles : !singles) -> !singles
  %exp_exact = linalg.exp ins(%wide : !doubles) outs(%doubles : !doubles) -> !doubles
  call @check(%exp, %exp_exact, %two) : (!singles, !doubles, i32) -> ()
  %tanh = linalg.tanh ins(%x : !singles) outs(%singles : !singles) -> !singles
  %tanh_exact = linalg.tanh ins(%wide : !doubles) outs(%doubles : !doubles) -> !doubles
  call @check(%tanh, %tanh_exact, %six) : (!singles, !doubles, i32) -> ()
  %erf = linalg.erf ins(%x : !singles) outs(%singles : !singles) -> !singles
  %erf_exact = linalg.erf ins(%wide : !doubles) outs(%doubles : !doubles) -> !doubles
  call @check(%erf, %erf_exact, %six) : (!singles, !doubles, i32) -> ()

  // The infinities, both zeros, and two large numbers give the limits exactly.
  %special = arith.constant dense<[0xFF800000, 0x7F800000, -0.0, 0.0, -200.0, 200.0]> : tensor<6xf32>
  %a = math.exp %special : tensor<6xf32>
  %b = math.tanh %special : tensor<6xf32>
  %c = math.erf %special : tensor<6xf32>
  call @show(%a) : (tensor<6xf32>) -> ()
  call @show(%b) : (tensor<6xf32>) -> ()
  call @show(%c) : (tensor<6xf32>) -> ()
  return
}

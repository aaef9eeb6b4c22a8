// RUN: tessir-opt --mlir-print-op-generic | tessir-opt
func.func @constants() {
  %0 = arith.constant 255 : i8
  %1 = arith.constant true
  %2 = arith.constant {note} 7 : index
  %3 = arith.constant -170141183460469231731687303715884105728 : i128
  %4 = arith.constant 0.1 : bf16
  %5 = arith.constant dense<[1, 2]> : tensor<2xi16>
  %6 = arith.constant dense<1.5> : vector<[4]xf32>
  return
}

func.func @integers(%a: i32, %v: vector<[2]xindex>, %t: tensor<*xi8>) {
  %0 = arith.addi %a, %a overflow<nuw, nsw> : i32
  %1 = arith.subi %v, %v overflow<none> : vector<[2]xindex>
  %2 = arith.muli %t, %t overflow<nsw> {note} : tensor<*xi8>
  %3 = arith.shli %a, %a overflow<nuw> : i32
  %4 = arith.divui %a, %a exact : i32
  %5 = arith.divsi %a, %a : i32
  %6 = arith.shrui %a, %a : i32
  %7 = arith.shrsi %a, %a exact : i32
  %8 = arith.ceildivui %a, %a : i32
  %9 = arith.ceildivsi %a, %a : i32
  %10 = arith.floordivsi %a, %a : i32
  %11 = arith.remui %a, %a : i32
  %12 = arith.remsi %a, %a : i32
  %13 = arith.andi %a, %a : i32
  %14 = arith.ori %a, %a : i32
  %15 = arith.xori %a, %a : i32
  %16 = arith.maxsi %a, %a : i32
  %17 = arith.maxui %a, %a : i32
  %18 = arith.minsi %a, %a : i32
  %19 = arith.minui %a, %a : i32
  %20:2 = arith.addui_extended %v, %v : vector<[2]xindex>, vector<[2]xi1>
  %21:2 = arith.mulsi_extended %a, %a : i32
  %22:2 = arith.mului_extended %a, %a : i32
  %23 = arith.cmpi ule, %t, %t : tensor<*xi8>
  %24 = arith.select %23, %t, %t : tensor<*xi1>, tensor<*xi8>
  return
}

func.func @floats(%a: f32, %v: vector<2xf16>, %p: i1) {
  %0 = arith.negf %a fastmath<fast> : f32
  %1 = arith.addf %v, %v fastmath<ninf, nnan> : vector<2xf16>
  %2 = arith.subf %a, %a fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  %3 = arith.mulf %a, %a fastmath<none> : f32
  %4 = arith.divf %a, %a : f32
  %5 = arith.remf %a, %a : f32
  %6 = arith.maximumf %a, %a : f32
  %7 = arith.minimumf %a, %a : f32
  %8 = arith.maxnumf %a, %a : f32
  %9 = arith.minnumf %a, %a : f32
  %10 = arith.cmpf true, %v, %v fastmath<nsz> : vector<2xf16>
  %11 = arith.select %p, %v, %v {note} : vector<2xf16>
  return
}

func.func @casts(%i: i16, %f: f32, %s: f8E8M0FNU, %m: memref<?xi32>) {
  %0 = arith.extui %i : i16 to i32
  %1 = arith.extsi %i : i16 to i64
  %2 = arith.trunci %i overflow<nsw> : i16 to i1
  %3 = arith.extf %f fastmath<none> : f32 to f80
  %4 = arith.truncf %f toward_zero fastmath<contract> : f32 to bf16
  %5 = arith.scaling_truncf %f, %s upward : f32, f8E8M0FNU to f4E2M1FN
  %6 = arith.scaling_extf %5, %s : f4E2M1FN, f8E8M0FNU to f32
  %7 = arith.uitofp %i : i16 to f16
  %8 = arith.sitofp %i : i16 to f64
  %9 = arith.fptoui %f : f32 to i8
  %10 = arith.fptosi %f : f32 to i8
  %11 = arith.index_cast %m : memref<?xi32> to memref<?xindex>
  %12 = arith.index_castui %i : i16 to index
  %13 = arith.bitcast %m : memref<?xi32> to memref<4xf32>
  return
}

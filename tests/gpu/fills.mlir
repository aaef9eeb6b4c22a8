// `gpu.memset` of each width fills all elements, and none of an empty buffer.
// PRINTS: 1 1 -3 -3 1.5 1.5 -7 -7 2.25 2.25 5000000000 5000000000 77 77

func.func @fill_i1(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant true
  %empty = gpu.alloc(%zero) : memref<?xi1>
  %device = gpu.alloc(%count) : memref<?xi1>
  %host = memref.alloca(%count) : memref<?xi1>
  gpu.memset %empty, %value : memref<?xi1>, i1
  gpu.memset %device, %value : memref<?xi1>, i1
  gpu.memcpy %host, %device : memref<?xi1>, memref<?xi1>
  %start = memref.load %host[%zero] : memref<?xi1>
  %end = memref.load %host[%last] : memref<?xi1>
  vector.print %start : i1
  vector.print %end : i1
  gpu.dealloc %empty : memref<?xi1>
  gpu.dealloc %device : memref<?xi1>
  return
}

func.func @fill_i8(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant -3 : i8
  %empty = gpu.alloc(%zero) : memref<?xi8>
  %device = gpu.alloc(%count) : memref<?xi8>
  %host = memref.alloca(%count) : memref<?xi8>
  gpu.memset %empty, %value : memref<?xi8>, i8
  gpu.memset %device, %value : memref<?xi8>, i8
  gpu.memcpy %host, %device : memref<?xi8>, memref<?xi8>
  %start = memref.load %host[%zero] : memref<?xi8>
  %end = memref.load %host[%last] : memref<?xi8>
  vector.print %start : i8
  vector.print %end : i8
  gpu.dealloc %empty : memref<?xi8>
  gpu.dealloc %device : memref<?xi8>
  return
}

func.func @fill_f16(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant 1.5 : f16
  %empty = gpu.alloc(%zero) : memref<?xf16>
  %device = gpu.alloc(%count) : memref<?xf16>
  %host = memref.alloca(%count) : memref<?xf16>
  gpu.memset %empty, %value : memref<?xf16>, f16
  gpu.memset %device, %value : memref<?xf16>, f16
  gpu.memcpy %host, %device : memref<?xf16>, memref<?xf16>
  %start = memref.load %host[%zero] : memref<?xf16>
  %end = memref.load %host[%last] : memref<?xf16>
  vector.print %start : f16
  vector.print %end : f16
  gpu.dealloc %empty : memref<?xf16>
  gpu.dealloc %device : memref<?xf16>
  return
}

func.func @fill_i32(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant -7 : i32
  %empty = gpu.alloc(%zero) : memref<?xi32>
  %device = gpu.alloc(%count) : memref<?xi32>
  %host = memref.alloca(%count) : memref<?xi32>
  gpu.memset %empty, %value : memref<?xi32>, i32
  gpu.memset %device, %value : memref<?xi32>, i32
  gpu.memcpy %host, %device : memref<?xi32>, memref<?xi32>
  %start = memref.load %host[%zero] : memref<?xi32>
  %end = memref.load %host[%last] : memref<?xi32>
  vector.print %start : i32
  vector.print %end : i32
  gpu.dealloc %empty : memref<?xi32>
  gpu.dealloc %device : memref<?xi32>
  return
}

func.func @fill_f64(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant 2.25 : f64
  %empty = gpu.alloc(%zero) : memref<?xf64>
  %device = gpu.alloc(%count) : memref<?xf64>
  %host = memref.alloca(%count) : memref<?xf64>
  gpu.memset %empty, %value : memref<?xf64>, f64
  gpu.memset %device, %value : memref<?xf64>, f64
  gpu.memcpy %host, %device : memref<?xf64>, memref<?xf64>
  %start = memref.load %host[%zero] : memref<?xf64>
  %end = memref.load %host[%last] : memref<?xf64>
  vector.print %start : f64
  vector.print %end : f64
  gpu.dealloc %empty : memref<?xf64>
  gpu.dealloc %device : memref<?xf64>
  return
}

func.func @fill_i64(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant 5000000000 : i64
  %empty = gpu.alloc(%zero) : memref<?xi64>
  %device = gpu.alloc(%count) : memref<?xi64>
  %host = memref.alloca(%count) : memref<?xi64>
  gpu.memset %empty, %value : memref<?xi64>, i64
  gpu.memset %device, %value : memref<?xi64>, i64
  gpu.memcpy %host, %device : memref<?xi64>, memref<?xi64>
  %start = memref.load %host[%zero] : memref<?xi64>
  %end = memref.load %host[%last] : memref<?xi64>
  vector.print %start : i64
  vector.print %end : i64
  gpu.dealloc %empty : memref<?xi64>
  gpu.dealloc %device : memref<?xi64>
  return
}

func.func @fill_index(%count: index, %last: index) {
  %zero = arith.constant 0 : index
  %value = arith.constant 77 : index
  %empty = gpu.alloc(%zero) : memref<?xindex>
  %device = gpu.alloc(%count) : memref<?xindex>
  %host = memref.alloca(%count) : memref<?xindex>
  gpu.memset %empty, %value : memref<?xindex>, index
  gpu.memset %device, %value : memref<?xindex>, index
  gpu.memcpy %host, %device : memref<?xindex>, memref<?xindex>
  %start = memref.load %host[%zero] : memref<?xindex>
  %end = memref.load %host[%last] : memref<?xindex>
  vector.print %start : index
  vector.print %end : index
  gpu.dealloc %empty : memref<?xindex>
  gpu.dealloc %device : memref<?xindex>
  return
}

func.func @main() {
  %count = arith.constant 1001 : index
  %last = arith.constant 1000 : index
  call @fill_i1(%count, %last) : (index, index) -> ()
  call @fill_i8(%count, %last) : (index, index) -> ()
  call @fill_f16(%count, %last) : (index, index) -> ()
  call @fill_i32(%count, %last) : (index, index) -> ()
  call @fill_f64(%count, %last) : (index, index) -> ()
  call @fill_i64(%count, %last) : (index, index) -> ()
  call @fill_index(%count, %last) : (index, index) -> ()
  return
}

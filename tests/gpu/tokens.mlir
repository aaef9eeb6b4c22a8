// Tokens that are carried by a loop, passed to a function, chosen by a condition, used twice or never used.
// PRINTS: 9 9 9 4
!list = memref<4xi32>

func.func private @copy(%after: !gpu.async.token, %to: !list, %from: !list) -> !gpu.async.token {
  %done = gpu.memcpy async [%after] %to, %from : !list, !list
  return %done : !gpu.async.token
}

func.func @show(%after: !gpu.async.token, %device: !list) {
  %last = arith.constant 3 : index
  %host = memref.alloca() : !list
  gpu.wait [%after]
  gpu.memcpy %host, %device : !list, !list
  %value = memref.load %host[%last] : !list
  vector.print %value : i32
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %ten = arith.constant 10 : index
  %four = arith.constant 4 : i32
  %start = gpu.wait async
  %a, %has_a = gpu.alloc async [%start] () : !list
  %b, %has_b = gpu.alloc async [%start] () : !list
  %c, %has_c = gpu.alloc async [%has_a, %has_b, %has_a] () : !list
  %d, %unused = gpu.alloc async () : !list
  %end = scf.for %i = %zero to %ten step %one iter_args(%before = %has_c) -> !gpu.async.token {
    %round = arith.index_cast %i : index to i32
    %set = gpu.memset async [%before] %a, %round : !list, i32
    %left = func.call @copy(%set, %b, %a) : (!gpu.async.token, !list, !list) -> !gpu.async.token
    %is_late = arith.cmpi ugt, %i, %one : index
    %right = scf.if %is_late -> !gpu.async.token {
      %copied = gpu.memcpy async [%set, %has_b] %c, %a : !list, !list
      scf.yield %copied : !gpu.async.token
    } else {
      scf.yield %set : !gpu.async.token
    }
    %both = gpu.wait async [%left, %right]
    scf.yield %both : !gpu.async.token
  }
  call @show(%end, %a) : (!gpu.async.token, !list) -> ()
  call @show(%end, %b) : (!gpu.async.token, !list) -> ()
  call @show(%end, %c) : (!gpu.async.token, !list) -> ()
  %filled = gpu.memset async %d, %four : !list, i32
  gpu.wait [%filled]
  gpu.wait [%filled, %end]
  call @show(%end, %d) : (!gpu.async.token, !list) -> ()
  gpu.dealloc %a : !list
  gpu.dealloc %b : !list
  gpu.dealloc %c : !list
  gpu.dealloc %d : !list
  return
}

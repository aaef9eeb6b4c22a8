// RUN: tessir-opt --split-input-file --verify-diagnostics --allow-unregistered-dialect --ownership-based-buffer-deallocation

func.func @f() {
  %m = memref.alloc() : memref<4xf32>
  // expected-error@+1 {{frees a buffer that deallocation may free too}}
  memref.dealloc %m : memref<4xf32>
  return
}

// -----

func.func @f() {
  %m = memref.alloc() : memref<4xf32>
  // expected-error@+1 {{frees a buffer that deallocation may free too}}
  memref.dealloc %m {bufferization.manual_deallocation} : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{run --expand-realloc}}
  %0 = memref.realloc %m : memref<4xf32> to memref<8xf32>
  return
}

// -----

func.func @f() {
  "other.region"() ({
    %m = memref.alloc() : memref<4xf32>
    // expected-error@+1 {{lacks the interface `Deallocation`}}
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error@+1 {{lacks the interface `Branch`}}
  "other.jump"(%m)[^next] : (memref<4xf32>) -> ()
  ^next(%n: memref<4xf32>):
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = scf.parallel (%k) = (%i) to (%i) step (%i) init (%m) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    // expected-error@+1 {{cannot pass on its ownership}}
    scf.reduce(%new : memref<4xf32>) {
    ^bb0(%a: memref<4xf32>, %b: memref<4xf32>):
      scf.reduce.return %a : memref<4xf32>
    }
  }
  return
}

// -----

func.func @f(%outer: memref<memref<4xf32>>) {
  %m = memref.alloc() : memref<4xf32>
  %local = memref.alloca() : memref<memref<4xf32>>
  memref.store %m, %local[] : memref<memref<4xf32>>
  // expected-error@+1 {{stores a buffer that may be freed before it is loaded}}
  memref.store %m, %outer[] : memref<memref<4xf32>>
  return
}

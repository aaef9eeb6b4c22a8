// RUN: tessir-opt --allow-unregistered-dialect --verify-diagnostics
"x.function"() ({
  %0 = memref.alloca() : memref<f32>
}) : () -> ()

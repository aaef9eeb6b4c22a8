// RUN: tessir-opt --split-input-file --verify-diagnostics --irdl-file dsp.txt

func.func @f(%g: f32, %s: !dsp.signal<f32>) {
  %0 = "dsp.mix"(%g, %s, %s) ({
  ^bb0(%x: f32):
    llvm.unreachable
  }) {label = "a", mode = #dsp.silent} : (f32, !dsp.signal<f32>, !dsp.signal<f32>) -> !dsp.signal<f32>
  return
}

// -----

func.func @f(%g: f64, %s: !dsp.signal<f32>) {
  // expected-error @below {{for its operand 'inputs', which must be a !dsp.signal of f64}}
  %0 = "dsp.mix"(%g, %s, %s) ({
  ^bb0(%x: f32):
    llvm.unreachable
  }) {label = "a", mode = #dsp.silent} : (f64, !dsp.signal<f32>, !dsp.signal<f32>) -> !dsp.signal<f32>
  return
}

// -----

func.func @f(%g: f32, %s: !dsp.signal<f32>) {
  // expected-error @below {{has 1 : i64 for its attribute 'label', which must be a #builtin.string}}
  %0 = "dsp.mix"(%g, %s, %s) ({
  ^bb0(%x: f32):
    llvm.unreachable
  }) {label = 1, mode = #dsp.silent} : (f32, !dsp.signal<f32>, !dsp.signal<f32>) -> !dsp.signal<f32>
  return
}

// -----

func.func @f(%g: f32, %s: !dsp.signal<f32>) {
  // expected-error @below {{has i8 as an argument of its region #0}}
  %0 = "dsp.mix"(%g, %s, %s) ({
  ^bb0(%x: i8):
    llvm.unreachable
  }) {label = "a", mode = #dsp.silent} : (f32, !dsp.signal<f32>, !dsp.signal<f32>) -> !dsp.signal<f32>
  return
}

// -----

func.func @f(%g: f32, %s: !dsp.signal<f32>) {
  // expected-error @below {{has 0 operands}}
  %0 = "dsp.mix"() ({
  ^bb0(%x: f32):
    llvm.unreachable
  }) {label = "a", mode = #dsp.silent} : () -> !dsp.signal<f32>
  return
}

// -----

// expected-error @below {{which must be f32 or f64}}
func.func private @f(!dsp.signal<i1>)

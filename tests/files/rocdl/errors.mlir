// RUN: tessir-opt --split-input-file --verify-diagnostics
// expected-error @+1 {{400, 500 or 600}}
gpu.module @m [#rocdl.target<abi = "300">] {}

// -----

// expected-error @+1 {{belongs on an 'llvm.func'}}
func.func private @f() attributes {rocdl.kernel}

// -----

func.func @f(%v: i32) {
  // expected-error @+1 {{and no other types}}
%r = rocdl.cvt.scale.pk8.f16.fp4 %v, %v[0] : vector<8xf32>
  return
}

// RUN: tessir-translate --mlir-to-llvmir
llvm.mlir.global thread_local @own(0 : i32) : i32

llvm.func @all(%f: f32, %i: i32, %l: i64, %p: !llvm.ptr, %b: i1, %c: i8, %d: f64, %vi: vector<4xi32>, %vl: vector<4xi64>, %vf: vector<4xf32>, %vd: vector<4xf64>, %m: vector<4xi1>, %vp: vector<4x!llvm.ptr>, %sv: vector<[4]xf32>, ...) {
  %1 = "llvm.intr.exp10"(%f) <{fastmathFlags = #llvm.fastmath<nnan, afn>}> : (f32) -> f32
  %2 = "llvm.intr.rint"(%f) <{fastmathFlags = #llvm.fastmath<nnan, afn>}> : (f32) -> f32
  %3 = "llvm.intr.nearbyint"(%f) <{fastmathFlags = #llvm.fastmath<nnan, afn>}> : (f32) -> f32
  %4 = "llvm.intr.lround"(%f) : (f32) -> i64
  %5 = "llvm.intr.llround"(%f) : (f32) -> i64
  %6 = "llvm.intr.lrint"(%f) : (f32) -> i64
  %7 = "llvm.intr.llrint"(%f) : (f32) -> i64
  %8 = "llvm.intr.ldexp"(%f, %i) : (f32, i32) -> f32
  %9 = "llvm.intr.frexp"(%f) : (f32) -> !llvm.struct<(f32, i32)>
  %10 = "llvm.intr.sincos"(%f) : (f32) -> !llvm.struct<(f32, f32)>
  %11 = "llvm.intr.bitreverse"(%i) : (i32) -> i32
  %12 = "llvm.intr.bswap"(%i) : (i32) -> i32
  %13 = "llvm.intr.ssa.copy"(%i) : (i32) -> i32
  %14 = "llvm.intr.fshl"(%i, %i, %i) : (i32, i32, i32) -> i32
  %15 = "llvm.intr.fshr"(%i, %i, %i) : (i32, i32, i32) -> i32
  %16 = "llvm.intr.scmp"(%i, %i) : (i32, i32) -> i8
  %17 = "llvm.intr.ucmp"(%i, %i) : (i32, i32) -> i8
  %18 = "llvm.intr.sadd.sat"(%i, %i) : (i32, i32) -> i32
  %19 = "llvm.intr.uadd.sat"(%i, %i) : (i32, i32) -> i32
  %20 = "llvm.intr.ssub.sat"(%i, %i) : (i32, i32) -> i32
  %21 = "llvm.intr.usub.sat"(%i, %i) : (i32, i32) -> i32
  %22 = "llvm.intr.sshl.sat"(%i, %i) : (i32, i32) -> i32
  %23 = "llvm.intr.ushl.sat"(%i, %i) : (i32, i32) -> i32
  %24 = "llvm.intr.expect"(%i, %i) : (i32, i32) -> i32
  %25 = "llvm.intr.sadd.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %26 = "llvm.intr.ssub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %27 = "llvm.intr.usub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %28 = "llvm.intr.smul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %29 = "llvm.intr.umul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %30 = "llvm.intr.expect.with.probability"(%i, %i) <{prob = 0.25 : f64}> : (i32, i32) -> i32
  %31 = "llvm.intr.is.constant"(%i) : (i32) -> i1
  %32 = "llvm.intr.ptrmask"(%p, %l) : (!llvm.ptr, i64) -> !llvm.ptr
  %33 = "llvm.intr.experimental.constrained.fptrunc"(%d) <{roundingmode = 2 : i64, fpExceptionBehavior = 1 : i64}> : (f64) -> f32
  %34 = "llvm.intr.experimental.constrained.sitofp"(%i) <{roundingmode = 7 : i64, fpExceptionBehavior = 0 : i64}> : (i32) -> f32
  %35 = "llvm.intr.experimental.constrained.uitofp"(%i) <{roundingmode = 7 : i64, fpExceptionBehavior = 0 : i64}> : (i32) -> f32
  %36 = "llvm.intr.experimental.constrained.fpext"(%f) <{fpExceptionBehavior = 2 : i64}> : (f32) -> f64
  "llvm.intr.memmove"(%p, %p, %l) <{isVolatile = true, arg_attrs = [{llvm.align = 4 : i64}, {}, {}]}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy.inline"(%p, %p) <{len = 8 : i32, isVolatile = false}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memset"(%p, %c, %i) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memset.inline"(%p, %c) <{len = 3 : i64, isVolatile = true}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.vastart"(%p) : (!llvm.ptr) -> ()
  "llvm.intr.vaend"(%p) : (!llvm.ptr) -> ()
  "llvm.intr.coro.resume"(%p) : (!llvm.ptr) -> ()
  "llvm.intr.vacopy"(%p, %p) : (!llvm.ptr, !llvm.ptr) -> ()
  %45 = "llvm.intr.launder.invariant.group"(%p) : (!llvm.ptr) -> !llvm.ptr
  %46 = "llvm.intr.strip.invariant.group"(%p) : (!llvm.ptr) -> !llvm.ptr
  %47 = "llvm.intr.eh.typeid.for"(%p) : (!llvm.ptr) -> i32
  "llvm.intr.trap"() : () -> ()
  "llvm.intr.debugtrap"() : () -> ()
  "llvm.intr.ubsantrap"() <{failureKind = 3 : i8}> : () -> ()
  "llvm.intr.var.annotation"(%p, %p, %p, %i, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  %52 = "llvm.intr.ptr.annotation"(%p, %p, %p, %i, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
  %53 = "llvm.intr.annotation"(%i, %p, %p, %i) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  %54 = "llvm.intr.vscale"() : () -> i64
  %55 = "llvm.intr.coro.size"() : () -> i64
  %56 = "llvm.intr.coro.align"() : () -> i64
  %57 = "llvm.intr.stepvector"() : () -> vector<4xi32>
  %58 = "llvm.intr.get.active.lane.mask"(%l, %l) : (i64, i64) -> vector<4xi1>
  %59 = "llvm.intr.vector.reduce.add"(%vi) : (vector<4xi32>) -> i32
  %60 = "llvm.intr.vector.reduce.mul"(%vi) : (vector<4xi32>) -> i32
  %61 = "llvm.intr.vector.reduce.and"(%vi) : (vector<4xi32>) -> i32
  %62 = "llvm.intr.vector.reduce.or"(%vi) : (vector<4xi32>) -> i32
  %63 = "llvm.intr.vector.reduce.xor"(%vi) : (vector<4xi32>) -> i32
  %64 = "llvm.intr.vector.reduce.smax"(%vi) : (vector<4xi32>) -> i32
  %65 = "llvm.intr.vector.reduce.smin"(%vi) : (vector<4xi32>) -> i32
  %66 = "llvm.intr.vector.reduce.umax"(%vi) : (vector<4xi32>) -> i32
  %67 = "llvm.intr.vector.reduce.umin"(%vi) : (vector<4xi32>) -> i32
  %68 = "llvm.intr.vector.reduce.fadd"(%f, %vf) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
  %69 = "llvm.intr.vector.reduce.fmul"(%f, %vf) <{fastmathFlags = #llvm.fastmath<reassoc>}> : (f32, vector<4xf32>) -> f32
  %70 = "llvm.intr.vector.reduce.fmax"(%vf) : (vector<4xf32>) -> f32
  %71 = "llvm.intr.vector.reduce.fmin"(%vf) : (vector<4xf32>) -> f32
  %72 = "llvm.intr.vector.reduce.fmaximum"(%vf) : (vector<4xf32>) -> f32
  %73 = "llvm.intr.vector.reduce.fminimum"(%vf) : (vector<4xf32>) -> f32
  %74 = "llvm.intr.vector.insert"(%sv, %vf) <{pos = 4 : i64}> : (vector<[4]xf32>, vector<4xf32>) -> vector<[4]xf32>
  %75 = "llvm.intr.vector.extract"(%sv) <{pos = 0 : i64}> : (vector<[4]xf32>) -> vector<4xf32>
  %76 = "llvm.intr.vector.interleave2"(%vf, %vf) : (vector<4xf32>, vector<4xf32>) -> vector<8xf32>
  %77 = "llvm.intr.vector.deinterleave2"(%vf) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  %78 = "llvm.intr.masked.load"(%p, %m) <{alignment = 4 : i32, nontemporal}> : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %79 = "llvm.intr.masked.load"(%p, %m, %vf) <{alignment = 4 : i32}> : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.store"(%vf, %p, %m) <{alignment = 4 : i32}> : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %81 = "llvm.intr.masked.gather"(%vp, %m) <{alignment = 4 : i32}> : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  "llvm.intr.masked.scatter"(%vf, %vp, %m) <{alignment = 4 : i32}> : (vector<4xf32>, vector<4x!llvm.ptr>, vector<4xi1>) -> ()
  %83 = "llvm.intr.masked.expandload"(%p, %m, %vf) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%vf, %p, %m) <{arg_attrs = [{}, {llvm.align = 8 : i64}, {}]}> : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %85 = "llvm.intr.matrix.column.major.load"(%p, %l) <{rows = 2 : i32, columns = 2 : i32, isVolatile = false}> : (!llvm.ptr, i64) -> vector<4xf32>
  "llvm.intr.matrix.column.major.store"(%vf, %p, %l) <{rows = 2 : i32, columns = 2 : i32, isVolatile = true}> : (vector<4xf32>, !llvm.ptr, i64) -> ()
  %87 = "llvm.intr.matrix.transpose"(%vf) <{rows = 2 : i32, columns = 2 : i32}> : (vector<4xf32>) -> vector<4xf32>
  %88 = "llvm.intr.matrix.multiply"(%vf, %vf) <{lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %89 = "llvm.intr.vp.add"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %90 = "llvm.intr.vp.sub"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %91 = "llvm.intr.vp.mul"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %92 = "llvm.intr.vp.sdiv"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %93 = "llvm.intr.vp.udiv"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %94 = "llvm.intr.vp.srem"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %95 = "llvm.intr.vp.urem"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %96 = "llvm.intr.vp.ashr"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %97 = "llvm.intr.vp.lshr"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %98 = "llvm.intr.vp.shl"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %99 = "llvm.intr.vp.or"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %100 = "llvm.intr.vp.and"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %101 = "llvm.intr.vp.xor"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %102 = "llvm.intr.vp.smax"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %103 = "llvm.intr.vp.smin"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %104 = "llvm.intr.vp.umax"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %105 = "llvm.intr.vp.umin"(%vi, %vi, %m, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  %106 = "llvm.intr.vp.fadd"(%vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %107 = "llvm.intr.vp.fsub"(%vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %108 = "llvm.intr.vp.fmul"(%vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %109 = "llvm.intr.vp.fdiv"(%vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %110 = "llvm.intr.vp.frem"(%vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %111 = "llvm.intr.vp.fma"(%vf, %vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %112 = "llvm.intr.vp.fmuladd"(%vf, %vf, %vf, %m, %i) : (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %113 = "llvm.intr.vp.fneg"(%vf, %m, %i) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf32>
  %114 = "llvm.intr.vp.fpext"(%vf, %m, %i) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xf64>
  %115 = "llvm.intr.vp.fptrunc"(%vd, %m, %i) : (vector<4xf64>, vector<4xi1>, i32) -> vector<4xf32>
  %116 = "llvm.intr.vp.fptosi"(%vf, %m, %i) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  %117 = "llvm.intr.vp.fptoui"(%vf, %m, %i) : (vector<4xf32>, vector<4xi1>, i32) -> vector<4xi32>
  %118 = "llvm.intr.vp.trunc"(%vl, %m, %i) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4xi32>
  %119 = "llvm.intr.vp.zext"(%vi, %m, %i) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  %120 = "llvm.intr.vp.sext"(%vi, %m, %i) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xi64>
  %121 = "llvm.intr.vp.sitofp"(%vi, %m, %i) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  %122 = "llvm.intr.vp.uitofp"(%vi, %m, %i) : (vector<4xi32>, vector<4xi1>, i32) -> vector<4xf32>
  %123 = "llvm.intr.vp.inttoptr"(%vl, %m, %i) : (vector<4xi64>, vector<4xi1>, i32) -> vector<4x!llvm.ptr>
  %124 = "llvm.intr.vp.ptrtoint"(%vp, %m, %i) : (vector<4x!llvm.ptr>, vector<4xi1>, i32) -> vector<4xi64>
  %125 = "llvm.intr.vp.reduce.add"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %126 = "llvm.intr.vp.reduce.mul"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %127 = "llvm.intr.vp.reduce.and"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %128 = "llvm.intr.vp.reduce.or"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %129 = "llvm.intr.vp.reduce.xor"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %130 = "llvm.intr.vp.reduce.smax"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %131 = "llvm.intr.vp.reduce.smin"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %132 = "llvm.intr.vp.reduce.umax"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %133 = "llvm.intr.vp.reduce.umin"(%i, %vi, %m, %i) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  %134 = "llvm.intr.vp.reduce.fadd"(%f, %vf, %m, %i) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %135 = "llvm.intr.vp.reduce.fmul"(%f, %vf, %m, %i) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %136 = "llvm.intr.vp.reduce.fmax"(%f, %vf, %m, %i) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %137 = "llvm.intr.vp.reduce.fmin"(%f, %vf, %m, %i) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  %138 = "llvm.intr.vp.select"(%m, %vi, %vi, %i) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  %139 = "llvm.intr.vp.merge"(%m, %vi, %vi, %i) : (vector<4xi1>, vector<4xi32>, vector<4xi32>, i32) -> vector<4xi32>
  %140 = "llvm.intr.vp.load"(%p, %m, %i) : (!llvm.ptr, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.vp.store"(%vi, %p, %m, %i) : (vector<4xi32>, !llvm.ptr, vector<4xi1>, i32) -> ()
  %142 = "llvm.intr.experimental.vp.strided.load"(%p, %l, %m, %i) : (!llvm.ptr, i64, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.experimental.vp.strided.store"(%vi, %p, %l, %m, %i) : (vector<4xi32>, !llvm.ptr, i64, vector<4xi1>, i32) -> ()
  %slot = llvm.alloca %i x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %start = llvm.intr.invariant.start 4, %slot : !llvm.ptr
  llvm.intr.invariant.end %start, 4, %slot : !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  %own = llvm.mlir.addressof @own : !llvm.ptr
  %mine = "llvm.intr.threadlocal.address"(%own) : (!llvm.ptr) -> !llvm.ptr
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%p, %i : !llvm.ptr, i32)] : i1
  %null = llvm.mlir.zero : !llvm.ptr
  %eight = llvm.mlir.constant(8 : i32) : i32
  %no = llvm.mlir.constant(false) : i1
  %none = llvm.mlir.none : !llvm.token
  %id = llvm.intr.coro.id %eight, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %handle = llvm.intr.coro.begin %id, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %save = llvm.intr.coro.save %handle : (!llvm.ptr) -> !llvm.token
  %state = llvm.intr.coro.suspend %save, %no : i8
  %free = llvm.intr.coro.free %id, %handle : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %promise = llvm.intr.coro.promise %handle, %eight, %no : (!llvm.ptr, i32, i1) -> !llvm.ptr
  %end = llvm.intr.coro.end %handle, %no, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  %ones = llvm.mlir.constant(dense<1.0> : vector<[4]xf32>) : vector<[4]xf32>
  %sum = llvm.fadd %sv, %ones : vector<[4]xf32>
  llvm.return
}

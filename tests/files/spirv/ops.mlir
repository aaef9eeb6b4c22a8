// RUN: tessir-opt | tessir-opt --mlir-print-op-generic | tessir-opt
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!a = !spirv.coopmatrix<8x16xi8, Subgroup, MatrixA>
!b = !spirv.coopmatrix<16x8xi8, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
!m = !spirv.matrix<3 x vector<2xf32>>
!ints = !spirv.ptr<i32, StorageBuffer>
spirv.module @all Physical64 OpenCL requires #spirv.vce<v1.6, [Kernel, Addresses, StorageUniform16, FPGARegINTEL], [SPV_KHR_8bit_storage]> attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.6, [Shader], []>, api=Vulkan, NVIDIA:DiscreteGPU:12, #spirv.resource_limits<subgroup_size = 64,
    max_compute_workgroup_invocations = 128, cooperative_matrix_properties_khr = [#spirv.coop_matrix_props_khr<m_size = 8, n_size = 8, k_size = 16,
    a_type = i8, b_type = i8, c_type = i32, result_type = i32, acc_sat = false, scope = <Subgroup>>]>>} {
  spirv.SpecConstant @size spec_id(3) = 1 : i32
  spirv.SpecConstantComposite @pair (@size, @size) : vector<2xi32>
  spirv.EXT.SpecConstantCompositeReplicate @four (@size) : vector<4xi32>
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @seeded initializer(@size) {location = 1 : i32} : !spirv.ptr<i32, Private>
  spirv.GlobalVariable @list bind(1, 2) : !spirv.ptr<!spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, Uniform> [0, NonWritable], !m [16, MatrixStride=8, ColMajor]), Block>, Uniform>
  spirv.func @outside(i32) -> i32 "Inline|Pure" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "o", linkage_type = <Import>>}
  spirv.func @numbers(%i: i32, %f: f32, %v: vector<2xf32>, %m: !m) "None" {
    %0 = spirv.Constant -1 : si32
    %1 = spirv.Constant dense<[1, 2]> : vector<2xi32>
    %2 = spirv.Constant dense<1> : tensor<2x2xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
    %3 = spirv.Constant [1.0 : f32, 2.0 : f32] : !spirv.array<2 x f32, stride=4>
    %4 = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<2xi32>
    %5 = spirv.mlir.referenceof @size : i32
    %6 = spirv.SpecConstantOperation wraps "spirv.CompositeExtract"(%1) <{indices = [1 : i32]}> : (vector<2xi32>) -> i32
    %7 = spirv.IAddCarry %i, %5 : !spirv.struct<(i32, i32)>
    %8 = spirv.SDot %i, %i, <PackedVectorFormat4x8Bit> : i32 -> i64
    %9 = spirv.ShiftLeftLogical %i, %8 : i32, i64
    %10 = spirv.BitFieldInsert %i, %i, %i, %8 : i32, i32, i64
    %11 = spirv.FOrdLessThan %v, %v : vector<2xf32>
    %12 = spirv.Select %11, %v, %v : vector<2xi1>, vector<2xf32>
    %13 = spirv.Bitcast %v : vector<2xf32> to i64
    %14 = spirv.CompositeConstruct %v, %f : (vector<2xf32>, f32) -> vector<3xf32>
    %15 = spirv.CompositeInsert %f, %m[2 : i32, 1 : i32] : f32 into !m
    %16 = spirv.VectorShuffle [0 : i32, -1 : i32] %v, %14 : vector<2xf32>, vector<3xf32> -> vector<2xf32>
    %17 = spirv.VectorInsertDynamic %f, %v[%i] : vector<2xf32>, i32
    %18 = spirv.VectorTimesScalar %v, %f : (vector<2xf32>, f32) -> vector<2xf32>
    %19 = spirv.MatrixTimesVector %m, %14 : !m, vector<3xf32> -> vector<2xf32>
    %20 = spirv.VectorTimesMatrix %v, %m : vector<2xf32>, !m -> vector<3xf32>
    %21 = spirv.GL.FClamp %f, %f, %f : f32
    %22 = spirv.GL.FMix %f : f32, %f : f32, %f : f32 -> f32
    %23 = spirv.GL.FrexpStruct %f : f32 -> !spirv.struct<(f32, i32)>
    %24 = spirv.CL.fma %f, %f, %f {fp_fast_math_mode = #spirv.fastmath_mode<NotNaN|NSZ>} : f32
    spirv.Return
  }
  spirv.func @memory(%p: !ints {spirv.decoration = #spirv.decoration<Aliased>}, %i: i32, %b: !b, %c: !c, %s: !spirv.sampled_image<!image>, %v: vector<2xf32>, %f: f32) "None" {
    %four = spirv.Constant 4 : i32
    %0 = spirv.Variable init(%four) : !spirv.ptr<i32, Function>
    %1 = spirv.Load "StorageBuffer" %p ["Volatile|Aligned", 4] : i32
    spirv.Store "Function" %0, %1 ["None"] : i32
    spirv.CopyMemory "Function" %0, "StorageBuffer" %p ["Aligned", 4], ["Volatile"] : i32
    %2 = spirv.PtrAccessChain %p[%i] : !ints, i32 -> !ints
    %3 = spirv.AtomicCompareExchange <Device> <Acquire|UniformMemory> <None> %p, %i, %1 : !ints
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    %4 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i cluster_size(%four) : i32, i32 -> i32
    %5 = spirv.GroupNonUniformRotateKHR <Subgroup> %f, %i, cluster_size(%four) : f32, i32, i32 -> f32
    %6 = spirv.GroupFAdd <Workgroup> <InclusiveScan> %f : f32
    %7 = spirv.KHR.CooperativeMatrixLoad %p, %i, <RowMajor>, <Aligned>, 16 : !ints, i32 -> !a
    %8 = spirv.KHR.CooperativeMatrixMulAdd %7, %b, %c, <ASigned|AccSat> : !a, !b -> !c
    spirv.KHR.CooperativeMatrixStore %p, %8, %i, <ColumnMajor> : !ints, !c, i32
    %9 = spirv.KHR.CooperativeMatrixLength : !c
    %10 = spirv.ImageSampleExplicitLod %s, %v ["Lod"], %f : !spirv.sampled_image<!image>, vector<2xf32>, f32 -> vector<4xf32>
    %11 = spirv.ImageSampleImplicitLod %s, %v : !spirv.sampled_image<!image>, vector<2xf32> -> vector<4xf32>
    %12 = spirv.CL.printf %p %i, %f : !ints, i32, f32 -> i32
    %13 = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    spirv.Return
  }
  spirv.func @control(%c: i1, %i: i32) -> i32 "None" {
    %0 = spirv.mlir.loop control(Unroll) -> i32 {
      spirv.Branch ^header(%i : i32)
    ^header(%n: i32):
      spirv.BranchConditional %c [1, 2], ^latch, ^merge
    ^latch:
      spirv.mlir.selection control(Flatten) {
        spirv.Switch %n : i32, [default: ^merge, -1: ^case(%n : i32)]
      ^case(%x: i32):
        spirv.ReturnValue %x : i32
      ^merge:
        spirv.mlir.merge
      }
      %next = spirv.FunctionCall @outside(%n) : (i32) -> i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge %n : i32
    }
    spirv.ReturnValue %0 : i32
  }
  spirv.EntryPoint "Kernel" @memory, @id
  spirv.ExecutionMode @memory "LocalSize", 1, 2, 3
}

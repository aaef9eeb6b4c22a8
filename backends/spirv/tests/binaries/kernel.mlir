!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>
!list = !spirv.struct<Node, (!spirv.ptr<!spirv.struct<Node>, PhysicalStorageBuffer> [0], ui32 [8])>
!push = !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, ColMajor, MatrixStride=16], !spirv.ptr<!list, PhysicalStorageBuffer> [32]), Block>, PushConstant>

spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Int16, Int64, PhysicalStorageBufferAddresses], []> {
  spirv.EntryPoint "GLCompute" @main
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
  spirv.SpecConstant @limit spec_id(4) = 20 : i32
  spirv.GlobalVariable @source bind(0, 0) : !buffer
  spirv.GlobalVariable @target bind(0, 1) : !buffer
  spirv.GlobalVariable @push : !push
  spirv.func @main() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %narrow = spirv.Constant -3 : si16
    %table = spirv.Constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi64> : !spirv.array<2 x !spirv.array<2 x i64>>
    %limit = spirv.mlir.referenceof @limit : i32
    %end = spirv.SpecConstantOperation wraps "spirv.IAdd"(%limit, %one) : (i32, i32) -> i32
    %source = spirv.mlir.addressof @source : !buffer
    %target = spirv.mlir.addressof @target : !buffer
    %total = spirv.mlir.loop control(DontUnroll) -> i32 {
      spirv.Branch ^header(%zero, %zero : i32, i32)
    ^header(%i: i32, %sum: i32):
      %slot = spirv.AccessChain %source[%zero, %i] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      %x = spirv.Load "StorageBuffer" %slot ["Volatile|Aligned", 4] : i32
      %more = spirv.SLessThan %i, %end : i32
      %step = spirv.mlir.selection -> i32 {
        spirv.BranchConditional %more, ^merge(%x : i32), ^merge(%one : i32)
      ^merge(%picked: i32):
        spirv.mlir.merge %picked : i32
      }
      spirv.BranchConditional %more, ^body, ^done(%sum : i32)
    ^body:
      %local = spirv.Variable init(%one) : !spirv.ptr<i32, Function>
      %term = spirv.mlir.selection -> i32 {
        spirv.Switch %narrow : si16, [default: ^merge(%zero : i32), -3: ^first, 2: ^second(%one : i32), 5: ^merge(%step : i32)]
      ^second(%given: i32):
        %clamped = spirv.GL.SMax %given, %x : i32
        spirv.Branch ^merge(%clamped : i32)
      ^first:
        %old = spirv.AtomicIAdd <Device> <None> %slot, %one : !spirv.ptr<i32, StorageBuffer>
        spirv.Branch ^second(%old : i32)
      ^merge(%chosen: i32):
        spirv.mlir.merge %chosen : i32
      }
      spirv.Branch ^latch
    ^latch:
      %next = spirv.IAdd %i, %one {no_signed_wrap} : i32
      %added = spirv.FunctionCall @add(%sum, %term) : (i32, i32) -> i32
      spirv.Branch ^header(%next, %added : i32, i32)
    ^done(%result: i32):
      spirv.mlir.merge %result : i32
    }
    %out = spirv.AccessChain %target[%zero, %zero] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    spirv.Store "StorageBuffer" %out, %total : i32
    spirv.Return
  }
  spirv.func @add(%a: i32, %b: i32) -> i32 "Inline" {
    %sum = spirv.IAdd %a, %b : i32
    spirv.ReturnValue %sum : i32
  }
}

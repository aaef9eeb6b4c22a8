// RUN: tessir-opt --convert-to-llvm
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>, "dlti.endianness" = "little", !llvm.ptr = dense<32> : vector<4xi64>>,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache" = 4096 : ui32>>,
  dlti.map = #dlti.map<i32 = #dlti.map<"inner" = #dlti.dl_entry<"key", unit>>>
} {
  func.func @next(%i: index) -> index {
    %one = arith.constant 1 : index
    %sum = arith.addi %i, %one : index
    return %sum : index
  }
}

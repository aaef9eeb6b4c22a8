// RUN: tessir-translate --mlir-to-llvmir --split-input-file
// With no data layout, sizes and offsets are those of this machine, or of the module's triple.
llvm.mlir.global @pair() : !llvm.struct<(i32, i64)>
llvm.func @sizes(%out: !llvm.ptr) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %pair_end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  %is_16 = llvm.ptrtoint %pair_end : !llvm.ptr to i32
  llvm.store %is_16, %out : i32, !llvm.ptr
  %wide_end = llvm.getelementptr %null[10] : (!llvm.ptr) -> !llvm.ptr, i96
  %is_160 = llvm.ptrtoint %wide_end : !llvm.ptr to i32
  %aligned_to_16 = llvm.alloca %is_160 x i128 : (i32) -> !llvm.ptr
  %pair = llvm.mlir.addressof @pair : !llvm.ptr
  %at_8 = llvm.getelementptr %pair[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.return %at_8 : !llvm.ptr
}

// -----

module attributes {llvm.target_triple = "i686-unknown-linux-gnu"} {
  llvm.func @is_8() -> i32 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, ptr)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i32
    llvm.return %size : i32
  }
}

// -----

module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {
  llvm.func @is_16() -> i32 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i32
    llvm.return %size : i32
  }
}

// RUN: tessir-translate --mlir-to-llvmir
module attributes {
  llvm.ident = "tool 1", llvm.commandline = "tool -x", llvm.module_asm = ["nop"], llvm.dependent_libraries = ["m"],
  llvm.target_triple = "x86_64-pc-windows-msvc",
  dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little", "dlti.stack_alignment" = 128 : i64, "dlti.mangling_mode" = "w",
    "dlti.legal_int_widths" = array<i32: 8, 32>, "dlti.function_pointer_alignment" = #dlti.function_pointer_alignment<32, function_dependent = true>,
    i64 = dense<64> : vector<2xi64>, f32 = dense<[32, 64]> : vector<2xi64>, !llvm.ptr<1> = dense<32> : vector<3xi64>, index = 32 : i32>
} {
  llvm.comdat @groups {
    llvm.comdat_selector @any any
    llvm.comdat_selector @big largest
  }
  llvm.linker_options ["-lfoo", "-lbar"]
  llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>, #llvm.mlir.module_flag<override, "abi", "x">,
    #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @start, to = @pick, count = 7>]>,
    #llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = InstrProf, total_count = 9, max_count = 8,
      max_internal_count = 7, max_function_count = 6, num_counts = 5, num_functions = 4, is_partial_profile = 0, partial_profile_ratio = 0.5 : f64,
      detailed_summary = <cut_off = 10, min_count = 2, num_counts = 1>, <cut_off = 20, min_count = 1, num_counts = 3>>>]
  llvm.mlir.global linkonce_odr hidden thread_local unnamed_addr constant @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>) comdat(@groups::@big)
    {alignment = 16 : i64, dso_local, section = "data", target_specific_attrs = ["a", ["b", "c"]]} : !llvm.array<2 x array<2 x i16>>
  llvm.mlir.global private @sparse(sparse<[[1], [3]], [5, 6]> : tensor<4xi32>) : !llvm.array<4 x i32>
  llvm.mlir.global common @zero(0 : i32) : i32
  llvm.mlir.global extern_weak @absent() {addr_space = 1 : i32} : f64
  llvm.mlir.global internal @size() : i64 {
    %0 = llvm.mlir.zero : !llvm.ptr
    %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
    %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
    llvm.return %2 : i64
  }
  llvm.mlir.global internal @pairs() : !llvm.array<2 x struct<(i32, f32)>> {
    %0 = llvm.mlir.constant([[1 : i32, 2.0 : f32], #llvm.zero]) : !llvm.array<2 x struct<(i32, f32)>>
    llvm.return %0 : !llvm.array<2 x struct<(i32, f32)>>
  }
  llvm.mlir.global internal @label() : !llvm.ptr {
    %0 = llvm.blockaddress <function = @jump, tag = <id = 1>> : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias weak_odr protected local_unnamed_addr @other {dso_local} : i32 {
    %0 = llvm.mlir.addressof @sparse : !llvm.ptr
    %1 = llvm.getelementptr inbounds %0[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
    llvm.return %1 : !llvm.ptr
  }
  llvm.mlir.ifunc internal @picked : !llvm.func<void ()>, !llvm.ptr @pick
  llvm.mlir.ifunc external hidden unnamed_addr @shown : !llvm.func<void ()>, !llvm.ptr @pick {dso_local}
  llvm.mlir.global_dtors dtors = [@start], priorities = [1 : i32], data = [#llvm.zero]
  llvm.mlir.global_ctors ctors = [@start, @start], priorities = [0 : i32, 65535 : i32], data = [#llvm.zero, #llvm.zero]
  llvm.func @personality(...) -> i32
  llvm.func fastcc @declared(!llvm.ptr {llvm.nocapture, llvm.byval = i64, llvm.align = 8 : i64}, i8 {llvm.signext, llvm.range = #llvm.constant_range<i8, -1, 5>})
    -> (!llvm.ptr {llvm.noalias, llvm.dereferenceable_or_null = 4 : i64}) attributes {
    target_cpu = "x", target_features = #llvm.target_features<["+a", "-b"]>, frame_pointer = #llvm.framePointerKind<"non-leaf">, section = "s",
    uwtable_kind = #llvm.uwtableKind<sync>, no_unwind, passthrough = ["cold", ["alignstack", "16"], ["key", "value"]],
    memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = write, errnoMem = none, targetMem0 = none, targetMem1 = readwrite>}
  llvm.func @start() vscale_range(1, 4) comdat(@groups::@any) attributes {
    target_cpu = "x", tune_cpu = "y", target_features = #llvm.target_features<["+a"]>, frame_pointer = #llvm.framePointerKind<all>,
    uwtable_kind = #llvm.uwtableKind<async>, section = "s", alignment = 32 : i64, garbageCollector = "shadow-stack", function_entry_count = 3 : i64,
    no_nans_fp_math = true, no_infs_fp_math = false, denormal_fp_math = "ieee", arm_streaming, arm_in_za, no_inline, optimize_none,
    vec_type_hint = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>, reqd_work_group_size = array<i32: 1, 2, 3>,
    work_group_size_hint = array<i32: 4, 5, 6>, intel_reqd_sub_group_size = 8 : i32} {
    llvm.call tail @picked() {no_unwind, convergent} : () -> ()
    llvm.return
  }
  llvm.func @pick() -> !llvm.ptr {
    %0 = llvm.dso_local_equivalent @start : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @jump(%to: !llvm.ptr, %x: i32) -> i32 {
    llvm.indirectbr %to : !llvm.ptr, [^one(%x : i32), ^two]
  ^one(%y: i32):
    llvm.blocktag <id = 1>
    llvm.return %y : i32
  ^two:
    %c = llvm.mlir.constant(4 : i32) : i32
    llvm.switch %x : i32, ^one(%x : i32) [1: ^one(%c : i32), -2: ^two, 3: ^one(%x : i32)] {branch_weights = array<i32: 1, 2, 3, 4>}
  }
  llvm.func @throws(%f: !llvm.ptr, %x: i32) -> i32 attributes {personality = @personality} {
    %null = llvm.mlir.zero : !llvm.ptr
    %none = llvm.mlir.zero : !llvm.array<0 x ptr>
    %0 = llvm.invoke @personality(%x) to ^next(%x : i32) unwind ^pad vararg(!llvm.func<i32 (...)>) ["tag"(%x : i32), "empty"()] : (i32 {llvm.noundef}) -> i32
  ^next(%y: i32):
    llvm.invoke coldcc %f() to ^done unwind ^pad {branch_weights = array<i32: 9, 1>} : !llvm.ptr, () -> ()
  ^done:
    %1 = llvm.inline_asm has_side_effects is_align_stack tail_call_kind = <tail> asm_dialect = intel operand_attrs = [{elementtype = i32}] "mov $0, $1", "=r,*m" %f : (!llvm.ptr) -> i32
    llvm.inline_asm asm_dialect = att "nop", "" : () -> ()
    %2 = llvm.call_intrinsic "llvm.smax"(%1, %y) : (i32 {llvm.noundef}, i32) -> i32
    %3 = llvm.va_arg %f : (!llvm.ptr) -> i32
    llvm.return %2 : i32
  ^pad:
    %4 = llvm.landingpad cleanup (catch %null : !llvm.ptr) (filter %none : !llvm.array<0 x ptr>) : !llvm.struct<(ptr, i32)>
    llvm.resume %4 : !llvm.struct<(ptr, i32)>
  }
}

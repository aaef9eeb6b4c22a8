// RUN: tessir-translate --mlir-to-llvmir
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, producer = "cc", isOptimized = true, emissionKind = Full, nameTableKind = None, splitDebugFilename = "a.dwo">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64, dwarfAddressSpace = 0>
#member = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #next, sizeInBits = 64, alignInBits = 64, offsetInBits = 8>
#list = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "list", file = #file, line = 3, flags = "Public|TypePassByValue", sizeInBits = 128, elements = #member>
#deref = #llvm.di_expression<[DW_OP_push_object_address, DW_OP_plus_uconst(8), DW_OP_deref]>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, flags = FwdDecl, dataLocation = #deref, rank = <[DW_OP_constu(3)]>, allocated = <[DW_OP_constu(1)]>, associated = <[DW_OP_constu(2)]>,
  elements = #llvm.di_subrange<count = 4 : i64, lowerBound = -1 : i64>, #llvm.di_generic_subrange<count = #deref, lowerBound = #deref, stride = #deref>>
#text = #llvm.di_string_type<tag = DW_TAG_string_type, name = "text", sizeInBits = 8, stringLengthExp = #deref, encoding = DW_ATE_ASCII>
#signature = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #list, #array, #text>
#module = #llvm.di_module<file = #file, scope = #unit, name = "m", configMacros = "-DX", includePath = "/i", apinotes = "n", line = 1, isDecl = true>
#space = #llvm.di_namespace<name = "ns", scope = #file, exportSymbols = false>
#own = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #own, entity = #module, file = #file, line = 2>
#f = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, scope = #space, name = "f", linkageName = "_f", file = #file, line = 5, scopeLine = 6, subprogramFlags = "Definition|Optimized", type = #signature, retainedNodes = #import>
#g = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, scope = #file, name = "g", file = #file, subprogramFlags = Definition, type = #llvm.di_subroutine_type<>, annotations = #llvm.di_annotation<name = "k", value = "v">>
#block = #llvm.di_lexical_block<scope = #f, file = #file, line = 7, column = 2>
#part = #llvm.di_lexical_block_file<scope = #block, file = #file, discriminator = 1>
#x = #llvm.di_local_variable<scope = #f, name = "x", file = #file, line = 5, arg = 1, alignInBits = 32, type = #int, flags = Artificial>
#common = #llvm.di_common_block<scope = #f, name = "c", file = #file, line = 4>
#root = #llvm.tbaa_root<id = "root">
#char = #llvm.tbaa_type_desc<id = "char", members = {<#root, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#char, 0>, <#char, 4>}>
#tag = #llvm.tbaa_tag<base_type = #pair, access_type = #char, offset = 4, constant = true>
#nameless = #llvm.tbaa_type_desc<id = "n", members = {<#llvm.tbaa_root, 0>}>
#domain = #llvm.alias_scope_domain<id = distinct[5]<>, description = "domain">
#scope = #llvm.alias_scope<id = distinct[6]<>, domain = #domain>
#named = #llvm.alias_scope<id = "named", domain = #llvm.alias_scope_domain<id = "d">, description = "text">
#group = #llvm.access_group<id = distinct[7]<>>
#other = #llvm.access_group<id = distinct[8]<>>
#then = #llvm.loop_annotation<disableNonforced = true>
#loop = #llvm.loop_annotation<mustProgress = true, isVectorized = false,
  vectorize = <disable = false, predicateEnable = true, scalableEnable = false, width = 4 : i32, followupAll = #then>, interleave = <count = 2 : i32>,
  unroll = <disable = true, count = 3 : i32, runtimeDisable = true, full = false, followupRemainder = #then>, unrollAndJam = <disable = false, followupInner = #then>,
  licm = <disable = true, versioningDisable = true>, distribute = <disable = true, followupFallback = #then>, pipeline = <disable = true, initiationinterval = 5 : i32>,
  peeled = <count = 1 : i32>, unswitch = <partialDisable = true>, startLoc = loc(fused<#f>["a.c":8:1]), endLoc = loc(fused<#f>["a.c":9:1]), parallelAccesses = #group, #other>

llvm.mlir.global external @counter(0 : i32) {dbg_exprs = [
  #llvm.di_global_variable_expression<var = <scope = #unit, name = "counter", linkageName = "_c", file = #file, line = 1, type = #int, isLocalToUnit = true, isDefined = true, alignInBits = 32>, expr = <>>,
  #llvm.di_global_variable_expression<var = <scope = #common, name = "shared", file = #file, line = 2, type = #int>>]} : i32

llvm.func @f(%x: i32, %p: !llvm.ptr, %c: i1, %n: i64) {
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_LLVM_convert(32, DW_ATE_signed), DW_OP_LLVM_fragment(2, 8), DW_OP_LLVM_fragment(16, 16)]> = %x : i32 loc("a.c":5:1)
  llvm.intr.dbg.declare #llvm.di_local_variable<scope = #part, name = "y"> = %p : !llvm.ptr loc(fused<#part>["a.c":7:3])
  llvm.intr.dbg.label #llvm.di_label<scope = #f, name = "again", file = #file, line = 8> loc("a.c":8:1)
  llvm.intr.dbg.value #x = %x : i32 loc(unknown)
  llvm.intr.experimental.noalias.scope.decl #scope loc(unknown)
  llvm.br ^loop loc(callsite(fused<#g>["b.c":1:1] at "name"("a.c":8:2)))
^loop:
  %0 = llvm.load %p invariant invariant_group dereferenceable<bytes = 8, mayBeNull = true> {tbaa = [#tag], alias_scopes = [#scope], noalias_scopes = [#named, #scope], access_groups = [#group]} : !llvm.ptr -> !llvm.ptr loc(fused["a.c":9:1, "a.c":9:5])
  llvm.store volatile %x, %0 atomic syncscope("agent") release {alignment = 4 : i64, nontemporal, access_groups = [#group, #other], llvm.mmra = #llvm.mmra_tag<"a":"b">,
    tbaa = [#llvm.tbaa_tag<base_type = #nameless, access_type = #nameless, offset = 0>]} : i32, !llvm.ptr loc(unknown)
  llvm.fence syncscope("singlethread") seq_cst {llvm.mmra = [#llvm.mmra_tag<"c":"d">, #llvm.mmra_tag<"a":"b">]} loc(unknown)
  %1 = llvm.inttoptr %n dereferenceable<bytes = 4> : i64 to !llvm.ptr loc(unknown)
  llvm.cond_br %c weights([3, 1]), ^loop, ^end {loop_annotation = #loop} loc("a.c":10:1)
^end:
  llvm.return loc(unknown)
} loc(fused<#f>["a.c":5:1])

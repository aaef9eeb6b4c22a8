// RUN: tessir-opt --split-input-file --verify-diagnostics
llvm.func @f() {
  // expected-error @+1 {{needs the ordering 'acquire', 'release', 'acq_rel' or 'seq_cst'}}
  llvm.fence monotonic
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot be atomic for the type 'i1'}}
  %0 = llvm.load %p atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i1
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot be atomic for the type 'vector<2xi32>'}}
  %0 = llvm.load %p atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> vector<2xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot be atomic for the type 'i48'}}
  %0 = llvm.load %p atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i48
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{is not atomic, so it cannot have a 'syncscope'}}
  %0 = llvm.load %p {syncscope = "s"} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{is 'dereferenceable', so its result must be a pointer}}
  %0 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{attribute 'access_groups' must be an array of #llvm.access_group, but}}
  %0 = llvm.load %p {access_groups = [@a]} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{attribute 'tbaa' must be an array of #llvm.tbaa_tag, but is}}
  %0 = llvm.load %p {tbaa = [#llvm.tbaa_root]} : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{'res' must be a type that LLVM can keep in memory, but has the type}}
  %0 = llvm.load %p : !llvm.ptr -> !llvm.struct<"o", opaque>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{'res' must be a type that LLVM can keep in memory, but has the type}}
  %0 = llvm.load %p : !llvm.ptr -> !llvm.target<"t">
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @+1 {{cannot keep a '!llvm.target<"t">' in memory}}
  %0 = llvm.alloca %i x !llvm.target<"t"> : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @+1 {{attribute 'alignment' must be an i64, but is "a"}}
  %0 = llvm.alloca %i x i32 {alignment = "a"} : (i32) -> !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %f: f32) {
  // expected-error @+1 {{cannot do this to a value of type 'f32'}}
  %0 = llvm.atomicrmw add %p, %f monotonic : !llvm.ptr, f32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %b: i1) {
  // expected-error @+1 {{cannot do this to a value of type 'i1'}}
  %0 = llvm.atomicrmw xchg %p, %b monotonic : !llvm.ptr, i1
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %v: vector<4xi32>) {
  // expected-error @+1 {{cannot do this to a value of type 'vector<4xi32>'}}
  %0 = llvm.atomicrmw add %p, %v monotonic : !llvm.ptr, vector<4xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %f: f32) {
  // expected-error @+1 {{cannot do this to a value of type 'f32'}}
  %0 = llvm.cmpxchg %p, %f, %f monotonic monotonic : !llvm.ptr, f32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot have 'inbounds_flag' alone; write 'inbounds'}}
  %0 = llvm.getelementptr inbounds_flag %p[0] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{index #1 names no part of 'i8'; a struct needs a constant index}}
  %0 = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{expected an integer that fits 64 signed bits, found `]`}}
  %0 = llvm.getelementptr %p[] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{needs a type that has a zero}}
  %0 = llvm.mlir.zero : !llvm.target<"t">
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{needs a type that has a zero}}
  %0 = llvm.mlir.zero : !llvm.target<"aarch64.svcount">
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give 1.000000e+00 : f32 the type 'f64'}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give 1.000000e+00 : f32 the type 'i16'}}
  %0 = llvm.mlir.constant(1.0 : f32) : i16
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give 1 : i32 the type 'vector<2xi32>'}}
  %0 = llvm.mlir.constant(1 : i32) : vector<2xi32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give dense<1.000000e+00> : vector<2xf32> the type}}
  %0 = llvm.mlir.constant(dense<1.0> : vector<2xf32>) : vector<2xf64>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give dense<1> : vector<2xi32> the type 'vector<2xf32>'}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<2xf32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give dense<[1, 2]> : vector<2xi32> the type 'vector<[2]xi32>'}}
  %0 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi32>) : vector<[2]xi32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [1 : i32, 2 : i32] the type '!llvm.array<2 x i32>'}}
  %0 = llvm.mlir.constant([1 : i32, 2 : i32]) : !llvm.array<2 x i32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [1 : i32, 2] the type '!llvm.struct<(i32, i32)>'}}
  %0 = llvm.mlir.constant([1 : i32, 2 : i64]) : !llvm.struct<(i32, i32)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [[1 : i32]] the type '!llvm.struct<(struct<(i32)>)>'}}
  %0 = llvm.mlir.constant([[1 : i32]]) : !llvm.struct<(struct<(i32)>)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [#llvm.zero] the type '!llvm.array<1 x i32>'}}
  %0 = llvm.mlir.constant([#llvm.zero]) : !llvm.array<1 x i32>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [@f] the type '!llvm.array<1 x ptr>'}}
  %0 = llvm.mlir.constant([@f]) : !llvm.array<1 x ptr>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give [[1 : i32]] the type '!llvm.array<1 x array<1 x i32>>'}}
  %0 = llvm.mlir.constant([[1 : i32]]) : !llvm.array<1 x array<1 x i32>>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give #llvm.zero the type 'i32'}}
  %0 = llvm.mlir.constant(#llvm.zero) : i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give @f the type '!llvm.ptr'}}
  %0 = llvm.mlir.constant(@f) : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi32>) {
  // expected-error @+1 {{needs an operand and a result with the same number of elements}}
  %0 = llvm.zext %v : vector<4xi32> to vector<[4]xi64>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs an operand and a result with the same number of elements}}
  %0 = llvm.bitcast %p : !llvm.ptr to vector<1x!llvm.ptr>
  llvm.return
}

// -----

llvm.func @f(%s: vector<[4]xi32>) {
  // expected-error @+1 {{takes scalable vectors, so its mask must be all zeros}}
  %0 = llvm.shufflevector %s, %s [0, 1] : vector<[4]xi32>
  llvm.return
}

// -----

llvm.func @f(%f: f32) {
  // expected-error @+1 {{needs a result that is a struct of two 'f32'}}
  %0 = llvm.intr.sincos(%f) : (f32) -> !llvm.struct<(f32, f64)>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi32>) {
  // expected-error @+1 {{needs one element type for its operands and its result}}
  %0 = "llvm.intr.vector.reduce.add"(%v) : (vector<4xi32>) -> i64
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi32>, %s: vector<[4]xi32>) {
  // expected-error @+1 {{cannot have a scalable vector as a part of a fixed one}}
  %0 = llvm.intr.vector.insert %s, %v[0] : vector<[4]xi32> into vector<4xi32>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi32>) {
  // expected-error @+1 {{cannot have a scalable vector as a part of a fixed one}}
  %0 = llvm.intr.vector.extract %v[0] : vector<[4]xi32> from vector<4xi32>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi32>) {
  // expected-error @+1 {{'res' must be 'vector<8xi32>', to match 'vec1', but has the type}}
  %0 = "llvm.intr.vector.interleave2"(%v, %v) : (vector<4xi32>, vector<4xi32>) -> vector<4xi32>
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @+1 {{needs the name of an intrinsic, which starts with 'llvm.'}}
  %0 = llvm.call_intrinsic "smax"(%i) : (i32) -> i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot be 'musttail'}}
  llvm.inline_asm tail_call_kind = <musttail> "", "" : () -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{a call has one result that is not void, or `-> ()`}}
  %0 = llvm.call %p() : !llvm.ptr, () -> !llvm.void
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @+1 {{needs a variadic !llvm.func in `vararg`, but has '!llvm.func<void}}
  llvm.call %p(%i) vararg(!llvm.func<void (i32)>) : !llvm.ptr, (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @+1 {{uses its callee as (i32) -> (), but it is '!llvm.func<void (i32, i32,}}
  llvm.call %p(%i) vararg(!llvm.func<void (i32, i32, ...)>) : !llvm.ptr, (i32) -> ()
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs strings in 'op_bundle_tags'}}
  "llvm.call"(%p) <{op_bundle_sizes = array<i32: 0>, op_bundle_tags = [1], operandSegmentSizes = array<i32: 1, 0>}> : (!llvm.ptr) -> ()
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{must be in a function that has a 'personality'}}
  %0 = llvm.landingpad cleanup : i32
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{must name an 'llvm.func' that has an 'llvm.blocktag' with this tag}}
  %0 = llvm.blockaddress <function = @f, tag = <id = 1>> : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f() {
  llvm.blocktag <id = 1>
  // expected-error @+1 {{has the same tag as another in its function}}
  llvm.blocktag <id = 1>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{needs @nothing to be a function, or an alias of one, that is not}}
  %0 = llvm.dso_local_equivalent @nothing : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%b: i1) {
  // expected-error @+1 {{needs a weight for each of its 2 successors, but has 1}}
  llvm.cond_br %b weights([1]), ^a, ^a
  ^a:
  llvm.return
}

// -----

llvm.func @f(%b: i1) {
  // expected-error @+1 {{needs a weight that is not zero}}
  llvm.cond_br %b weights([0, 0]), ^a, ^a
  ^a:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{attribute 'loop_annotation' must be llvm.loop_annotation, but is 1 :}}
  llvm.br ^a {loop_annotation = 1}
  ^a:
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{must unwind to a block that starts with an 'llvm.landingpad'}}
  llvm.invoke %p() to ^a unwind ^a : !llvm.ptr, () -> ()
  ^a:
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{must be directly in a module}}
  llvm.linker_options ["a"]
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{defines a symbol, so it must be directly inside a symbol table such}}
  llvm.mlir.global @g() : i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) attributes {personality = @f} {
// expected-error @+1 {{must catch a null pointer or the address of a global in clause #0}}
%0 = llvm.landingpad (catch %p : !llvm.ptr) : i32
llvm.return
}

// -----

llvm.func @f() attributes {personality = @f} {
// expected-error @+1 {{needs `cleanup` or at least one clause}}
%0 = llvm.landingpad : i32
llvm.return
}

// -----

// expected-error @+1 {{needs one type for all its 'llvm.landingpad' and 'llvm.resume' ops}}
llvm.func @f(%x: i64) attributes {personality = @f} {
%0 = llvm.landingpad cleanup : i32
llvm.resume %x : i64
}

// -----

llvm.func @v(...)
llvm.func @f() {
// expected-error @+1 {{calls a variadic function, so it needs `vararg(!llvm.func<void}}
llvm.call @v() : () -> ()
llvm.return
}

// -----

llvm.func @v()
llvm.mlir.alias external @a : !llvm.func<void ()> {
%0 = llvm.mlir.addressof @v : !llvm.ptr
llvm.return %0 : !llvm.ptr
}
llvm.func @f() {
// expected-error @+1 {{calls @a, but the nearest module has no such 'llvm.func'}}
llvm.call @a() : () -> ()
llvm.return
}

// -----

// expected-error @+1 {{has 'llvm.noalias', which can be only on a pointer}}
llvm.func @f(i32 {llvm.noalias})

// -----

// expected-error @+1 {{has 'llvm.noalias', which takes no value}}
llvm.func @f(!llvm.ptr {llvm.noalias = 1})

// -----

// expected-error @+1 {{has 'llvm.byval', which must be a type}}
llvm.func @f(!llvm.ptr {llvm.byval})

// -----

// expected-error @+1 {{has 'llvm.align', which must be an integer}}
llvm.func @f(!llvm.ptr {llvm.align = "a"})

// -----

// expected-error @+1 {{has 'llvm.signext', which can be only on an integer}}
llvm.func @f(f32 {llvm.signext})

// -----

// expected-error @+1 {{has 'llvm.elementtype', which can be only on a pointer}}
llvm.func @f(i32 {llvm.elementtype = i32})

// -----

// expected-error @+1 {{has 'llvm.nofree', which can be only on a pointer}}
llvm.func @f(i32 {llvm.nofree})

// -----

// expected-error @+1 {{has 'llvm.nest', which can be only on a pointer}}
llvm.func @f(i32 {llvm.nest})

// -----

// expected-error @+1 {{has 'llvm.preallocated', which can be only on a pointer}}
llvm.func @f(i32 {llvm.preallocated = i32})

// -----

// expected-error @+1 {{has 'llvm.readonly', which cannot be on a result}}
llvm.func @f() -> (!llvm.ptr {llvm.readonly})

// -----

// expected-error @+1 {{has 'llvm.allocalign', which cannot be on a result}}
llvm.func @f() -> (i32 {llvm.allocalign})

// -----

// expected-error @+1 {{needs 0 dictionaries in 'res_attrs', but has 1}}
llvm.func @f() -> (!llvm.void {llvm.noundef})

// -----

// expected-error @+1 {{cannot be both 'no_inline' and 'always_inline'}}
llvm.func @f() attributes {no_inline, always_inline} {
llvm.return
}

// -----

// expected-error @+1 {{is 'optimize_none', so it must be 'no_inline' too}}
llvm.func @f() attributes {optimize_none} {
llvm.return
}

// -----

// expected-error @+1 {{needs @a::@b to be an 'llvm.comdat_selector'}}
llvm.func @f() comdat(@a::@b)

// -----

// expected-error @+1 {{the feature "a" must start with + or -, and have no comma}}
llvm.func @f() attributes {target_features = #llvm.target_features<["a"]>}

// -----

// expected-error @+1 {{the feature "+a,b" must start with + or -, and have no comma}}
llvm.func @f() attributes {target_features = #llvm.target_features<["+a,b"]>}

// -----

// expected-error @+1 {{has no body, so its linkage must be 'external' or 'extern_weak'}}
llvm.func private @f()

// -----

// expected-error @+1 {{has 'common' linkage, so its value must be zero}}
llvm.mlir.global common @g(1 : i32) : i32

// -----

// expected-error @+1 {{has 'appending' linkage, so it must be an array}}
llvm.mlir.global appending @g() : i32

// -----

// expected-error @+1 {{can hold a target's type only if that is SPIR-V's, and then has no}}
llvm.mlir.global @g() : !llvm.target<"t">

// -----

// expected-error @+1 {{can hold a target's type only if that is SPIR-V's, and then has no}}
llvm.mlir.global @g(0) : !llvm.target<"spirv.Image", i32, 1>

// -----

// expected-error @+1 {{cannot hold the type 'index'}}
llvm.mlir.global @g() : index

// -----

// expected-error @+1 {{cannot hold the type '!llvm.label'}}
llvm.mlir.global @g() : !llvm.label

// -----

// expected-error @+1 {{expected a symbol such as `@name`, found `thread_local`}}
llvm.mlir.global internal unnamed_addr thread_local @g() : i32

// -----

// expected-error @+1 {{holds a string, so its type must be an array of as many i8}}
llvm.mlir.global @g("a") : i32

// -----

// expected-error @+1 {{expected an op, found `,`}}
llvm.mlir.global @g(1) : i32, i32

// -----

// expected-error @+1 {{cannot have 'common' linkage}}
llvm.mlir.alias common @a : i32 {
%0 = llvm.mlir.zero : !llvm.ptr
llvm.return %0 : !llvm.ptr
}

// -----

// expected-error @+1 {{needs a region that returns a pointer}}
llvm.mlir.alias external @a : i32 {
%0 = llvm.mlir.zero : i32
llvm.return %0 : i32
}

// -----

llvm.func @r() -> !llvm.ptr
// expected-error @+1 {{needs a resolver that is an 'llvm.func' which this module defines}}
llvm.mlir.ifunc external @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.func @r() {
llvm.return
}
// expected-error @+1 {{needs a resolver that returns a pointer}}
llvm.mlir.ifunc @i : !llvm.func<void ()>, !llvm.ptr @r

// -----

llvm.func extern_weak @w()
llvm.func @f() {
// expected-error @+1 {{needs @w to be a function, or an alias of one, that is not}}
%0 = llvm.dso_local_equivalent @w : !llvm.ptr
llvm.return
}

// -----

llvm.func @d()
// expected-error @+1 {{needs @d to be an 'llvm.func' with a body}}
llvm.mlir.global_ctors ctors = [@d], priorities = [0 : i32], data = [#llvm.zero]

// -----

// expected-error @+1 {{needs one priority and one data entry for each function}}
llvm.mlir.global_ctors ctors = [], priorities = [0 : i32], data = []

// -----

llvm.comdat @c {
// expected-error @+1 {{cannot be in an 'llvm.comdat', which holds only selectors}}
llvm.func @f()
}

// -----

// expected-error @+1 {{region 'selectors' needs a block}}
llvm.comdat @c {
}

// -----

// expected-error @+1 {{attribute 'flags' must be an array of #llvm.mlir.module_flag, but is}}
llvm.module_flags [1]

// -----

// expected-error @+1 {{the value of the flag "k" must be an integer or a string}}
llvm.module_flags [#llvm.mlir.module_flag<error, "k", [1]>]

// -----

// expected-error @+1 {{the value of the flag "CG Profile" must be an array of}}
llvm.module_flags [#llvm.mlir.module_flag<error, "CG Profile", 1>]

// -----

// expected-error @+1 {{the id of an alias scope must be a string or a distinct attribute}}
module attributes {test.a = #llvm.alias_scope<id = 1, domain = <id = "d">>} {}

// -----

// expected-error @+1 {{expected a `#llvm.tbaa_type_desc`, found `#llvm.tbaa_root`}}
module attributes {test.a = #llvm.tbaa_tag<base_type = #llvm.tbaa_root, access_type = #llvm.tbaa_root, offset = 0>} {}

// -----

// expected-error @+1 {{expected `in`, found `>`}}
module attributes {test.a = #llvm.di_file<"a">} {}

// -----

// expected-error @+1 {{the parameter `name` is given twice}}
module attributes {test.a = #llvm.di_basic_type<name = "a", name = "b">} {}

// -----

// expected-error @+1 {{a `#llvm.di_basic_type` needs the parameter `name`}}
module attributes {test.a = #llvm.di_basic_type<tag = DW_TAG_base_type>} {}

// -----

// expected-error @+1 {{expected one of DWARF's names that start with DW_TAG_, found}}
module attributes {test.a = #llvm.di_basic_type<tag = DW_TAG_nothing, name = "a">} {}

// -----

// expected-error @+1 {{expected a debug info scope, found `1 : i64`}}
module attributes {test.a = #llvm.di_lexical_block<scope = 1>} {}

// -----

// expected-error @+1 {{expected a debug info scope, found `#llvm.di_basic_type<name = "a">`}}
module attributes {test.a = #llvm.di_lexical_block<scope = #llvm.di_basic_type<name = "a">>} {}

// -----

// expected-error @+1 {{expected a debug info node, found `1 : i64`}}
module attributes {test.a = #llvm.di_derived_type<extraData = 1>} {}

// -----

// expected-error @+1 {{expected a debug info node, found `[#llvm.di_null_type]`}}
module attributes {test.a = #llvm.di_subprogram<retainedNodes = [#llvm.di_null_type]>} {}

// -----

// expected-error @+1 {{expected an integer, found `DW_ATE_signed`}}
module attributes {test.a = #llvm.di_expression<[DW_OP_plus_uconst(DW_ATE_signed)]>} {}

// -----

// expected-error @+1 {{expected an integer type}}
module attributes {test.a = #llvm.constant_range<f32, 0, 1>} {}

// -----

// expected-error @+1 {{expected one of ccc, fastcc, coldcc, cc_10, cc_11, anyregcc,}}
module attributes {test.a = #llvm.cconv<amdgpu_pscc>} {}

// -----

// expected-error @+1 {{the dialect `llvm` has no attribute `llvm.nothing`}}
module attributes {test.a = #llvm.nothing} {}

// -----

// expected-error @+1 {{a function cannot return a '!llvm.label'}}
module attributes {test.a = !llvm.func<label ()>} {}

// -----

// expected-error @+1 {{'!llvm.void' cannot be part of an array or struct}}
module attributes {test.a = !llvm.array<2 x void>} {}

// -----

// expected-error @+1 {{expected `,`, found `>`}}
module attributes {test.a = !llvm.struct<"a">} {}

// -----

// expected-error @+1 {{expected `(`, found `opaque`}}
module attributes {test.a = !llvm.struct<opaque>} {}

// -----

// expected-error @+1 {{expected an integer, because types come before integers, found `i32`}}
module attributes {test.a = !llvm.target<"t", 1, i32>} {}

// -----

// expected-error @+1 {{expected an integer that fits 64 signed bits, found `i32`}}
module attributes {test.a = !llvm.ptr<i32>} {}

// -----

// expected-error @+1 {{the dialect `llvm` has no type `llvm."ptr"`}}
module attributes {test.a = !llvm<"ptr">} {}

// -----

// expected-error @+1 {{a memref cannot have elements of type `!llvm.ptr`}}
module attributes {test.a = memref<2x!llvm.ptr>} {}

// -----

// expected-error @+1 {{has "#vjkr32" in 'llvm.data_layout', which is no part of LLVM's data}}
module attributes {llvm.data_layout = "#vjkr32"} {}

// -----

// expected-error @+1 {{needs 'llvm.data_layout' to be a string}}
module attributes {llvm.data_layout = 1} {}

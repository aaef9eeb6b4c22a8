//! Operations across the invocations of a workgroup or subgroup. A reduction may also be a scan.

use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::{Op, Result, Scope, Value, ops};

use super::constraints::*;
use super::enums::parse_quoted;
use super::spec::{self, GroupOperation, StorageClass};
use super::{Case, DIALECT, Enumerant, pointee, pointer};

type Across = Case<spec::Scope>;

ops! { DIALECT = "spirv";
    shape AllFloats<T: FLOATS>(x: T) {execution_scope: Across, group_operation: Case<GroupOperation>} -> (result: T)
        "$execution_scope $group_operation $x attr-dict `:` type($x)" : Pure + Convergent, verify = verify_scope;
    shape AllInts<T: INTS>(x: T) {execution_scope: Across, group_operation: Case<GroupOperation>} -> (result: T)
        "$execution_scope $group_operation $x attr-dict `:` type($x)" : Pure + Convergent, verify = verify_scope;
    shape Floats(value: FLOATS, cluster_size?: INT) {execution_scope: Across, group_operation: Case<GroupOperation>}
        -> (result: FLOATS)
        "$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
         `:` \
         type($value) (`,` type($cluster_size)^)? `->` type($result)",
        verify = verify_reduction;
    shape Ints(value: INTS, cluster_size?: INT) {execution_scope: Across, group_operation: Case<GroupOperation>}
        -> (result: INTS)
        "$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
         `:` \
         type($value) (`,` type($cluster_size)^)? `->` type($result)",
        verify = verify_reduction;
    shape Bools(value: BOOLS, cluster_size?: INT) {execution_scope: Across, group_operation: Case<GroupOperation>}
        -> (result: BOOLS)
        "$execution_scope $group_operation $value (`cluster_size` `(` $cluster_size^ `)`)? attr-dict
         `:` \
         type($value) (`,` type($cluster_size)^)? `->` type($result)",
        verify = verify_reduction;
    shape Shuffle<T: SCALARS>(value: T, id: UINT) {execution_scope: Across} -> (result: T)
        "$execution_scope $value `,` $id attr-dict `:` type($value) `,` type($id)" : Pure + Convergent,
        verify = verify_scope;
    shape Vote(predicate: Type::I1) {execution_scope: Across} -> (result: Type::I1)
        "$execution_scope $predicate attr-dict `:` type($result)", verify = verify_subgroup;
    shape Find(value: BALLOT) {execution_scope: Across} -> (result: UINT)
        "$execution_scope $value attr-dict `:` type($value) `,` type($result)", verify = verify_scope;

    /// The sum of all invocations' floats.
    "GroupFAdd" GroupFAddOp: AllFloats;
    /// The greatest of all invocations' floats.
    "GroupFMax" GroupFMaxOp: AllFloats;
    /// The least of all invocations' floats.
    "GroupFMin" GroupFMinOp: AllFloats;
    /// The product of all invocations' floats.
    "KHR.GroupFMul" KhrGroupFMulOp: AllFloats;
    /// The sum of all invocations' integers.
    "GroupIAdd" GroupIAddOp: AllInts;
    /// The product of all invocations' integers.
    "KHR.GroupIMul" KhrGroupIMulOp: AllInts;
    /// The greatest of all invocations' signed integers.
    "GroupSMax" GroupSMaxOp: AllInts;
    /// The least of all invocations' signed integers.
    "GroupSMin" GroupSMinOp: AllInts;
    /// The greatest of all invocations' unsigned integers.
    "GroupUMax" GroupUMaxOp: AllInts;
    /// The least of all invocations' unsigned integers.
    "GroupUMin" GroupUMinOp: AllInts;
    /// The value of the invocation with a local ID.
    "GroupBroadcast" GroupBroadcastOp<T: VALUE>(value: T, localid: INTS) {execution_scope: Across} -> (result: T)
        "$execution_scope $value `,` $localid attr-dict `:` type($value) `,` type($localid)"
        : Pure + Convergent, verify = verify_broadcast;
    /// A bit for each invocation of the subgroup whose predicate is true.
    "KHR.SubgroupBallot" KhrSubgroupBallotOp(predicate: Type::I1) -> (result: BALLOT)
        "$predicate attr-dict `:` type($result)";
    /// Reads this invocation's part of a block.
    "INTEL.SubgroupBlockRead" IntelSubgroupBlockReadOp(ptr: POINTER) -> (value: VALUE)
        "$ptr attr-dict `:` type($ptr) `->` type($value)", verify = verify_block;
    /// Writes this invocation's part of a block.
    "INTEL.SubgroupBlockWrite" IntelSubgroupBlockWriteOp(ptr: POINTER, value: VALUE),
        parse = parse_block_write, print = print_block_write, verify = verify_block;

    /// The sum of the active invocations' floats.
    "GroupNonUniformFAdd" GroupNonUniformFAddOp: Floats;
    /// The product of the active invocations' floats.
    "GroupNonUniformFMul" GroupNonUniformFMulOp: Floats;
    /// The greatest of the active invocations' floats.
    "GroupNonUniformFMax" GroupNonUniformFMaxOp: Floats;
    /// The least of the active invocations' floats.
    "GroupNonUniformFMin" GroupNonUniformFMinOp: Floats;
    /// The sum of the active invocations' integers.
    "GroupNonUniformIAdd" GroupNonUniformIAddOp: Ints;
    /// The product of the active invocations' integers.
    "GroupNonUniformIMul" GroupNonUniformIMulOp: Ints;
    /// The greatest of the active invocations' signed integers.
    "GroupNonUniformSMax" GroupNonUniformSMaxOp: Ints;
    /// The least of the active invocations' signed integers.
    "GroupNonUniformSMin" GroupNonUniformSMinOp: Ints;
    /// The greatest of the active invocations' unsigned integers.
    "GroupNonUniformUMax" GroupNonUniformUMaxOp: Ints;
    /// The least of the active invocations' unsigned integers.
    "GroupNonUniformUMin" GroupNonUniformUMinOp: Ints;
    /// The bits that every active invocation has.
    "GroupNonUniformBitwiseAnd" GroupNonUniformBitwiseAndOp: Ints;
    /// The bits that some active invocation has.
    "GroupNonUniformBitwiseOr" GroupNonUniformBitwiseOrOp: Ints;
    /// The bits that an odd number of active invocations have.
    "GroupNonUniformBitwiseXor" GroupNonUniformBitwiseXorOp: Ints;
    /// The conjunction over the active invocations.
    "GroupNonUniformLogicalAnd" GroupNonUniformLogicalAndOp: Bools;
    /// The disjunction over the active invocations.
    "GroupNonUniformLogicalOr" GroupNonUniformLogicalOrOp: Bools;
    /// The parity over the active invocations.
    "GroupNonUniformLogicalXor" GroupNonUniformLogicalXorOp: Bools;

    /// True in the first active invocation only.
    "GroupNonUniformElect" GroupNonUniformElectOp {execution_scope: Across} -> (result: Type::I1)
        "$execution_scope attr-dict `:` type($result)", verify = verify_scope;
    /// Whether a predicate holds in every active invocation.
    "GroupNonUniformAll" GroupNonUniformAllOp: Vote;
    /// Whether a predicate holds in some active invocation.
    "GroupNonUniformAny" GroupNonUniformAnyOp: Vote;
    /// Whether all active invocations have the same value.
    "GroupNonUniformAllEqual" GroupNonUniformAllEqualOp(value: SCALARS) {execution_scope: Across} -> (result: Type::I1)
        "$execution_scope $value attr-dict `:` type($value) `,` type($result)", verify = verify_subgroup;
    /// A bit for each active invocation whose predicate is true.
    "GroupNonUniformBallot" GroupNonUniformBallotOp(predicate: Type::I1) {execution_scope: Across} -> (result: BALLOT)
        "$execution_scope $predicate attr-dict `:` type($result)", verify = verify_scope;
    /// The number of bits in a ballot.
    "GroupNonUniformBallotBitCount" GroupNonUniformBallotBitCountOp(value: BALLOT)
        {execution_scope: Across, group_operation: Case<GroupOperation>} -> (result: UINT)
        "$execution_scope $group_operation $value attr-dict `:` type($value) `->` type($result)",
        verify = verify_subgroup;
    /// The first invocation in a ballot.
    "GroupNonUniformBallotFindLSB" GroupNonUniformBallotFindLsbOp: Find;
    /// The last invocation in a ballot.
    "GroupNonUniformBallotFindMSB" GroupNonUniformBallotFindMsbOp: Find;
    /// Whether this invocation is in a ballot. MLIR has no such op.
    "GroupNonUniformInverseBallot" GroupNonUniformInverseBallotOp(value: BALLOT) {execution_scope: Across}
        -> (result: Type::I1)
        "$execution_scope $value attr-dict `:` type($value)",
        verify = verify_scope;
    /// Whether an invocation is in a ballot. MLIR has no such op.
    "GroupNonUniformBallotBitExtract" GroupNonUniformBallotBitExtractOp(value: BALLOT, index: UINT)
        {execution_scope: Across} -> (result: Type::I1)
        "$execution_scope $value `,` $index attr-dict `:` type($value) `,` type($index)",
        verify = verify_scope;

    /// The value of one invocation, the same for all.
    "GroupNonUniformBroadcast" GroupNonUniformBroadcastOp<T: VALUE>(value: T, id: INT) {execution_scope: Across}
        -> (result: T)
        "$execution_scope $value `,` $id attr-dict `:` type($value) `,` type($id)"
        : Pure + Convergent, verify = verify_lane;
    /// The value of the first active invocation. MLIR has no such op.
    "GroupNonUniformBroadcastFirst" GroupNonUniformBroadcastFirstOp<T: SCALARS>(value: T) {execution_scope: Across}
        -> (result: T)
        "$execution_scope $value attr-dict `:` type($value)",
        verify = verify_scope;
    /// The value of any invocation.
    "GroupNonUniformShuffle" GroupNonUniformShuffleOp: Shuffle;
    /// The value of the invocation so many places earlier.
    "GroupNonUniformShuffleUp" GroupNonUniformShuffleUpOp: Shuffle;
    /// The value of the invocation so many places later.
    "GroupNonUniformShuffleDown" GroupNonUniformShuffleDownOp: Shuffle;
    /// The value of the invocation whose number differs in the bits of a mask.
    "GroupNonUniformShuffleXor" GroupNonUniformShuffleXorOp: Shuffle;
    /// The value of one invocation of this quad. MLIR has no such op.
    "GroupNonUniformQuadBroadcast" GroupNonUniformQuadBroadcastOp: Shuffle;
    /// The value of the neighbour in this quad that lies in a direction.
    "GroupNonUniformQuadSwap" GroupNonUniformQuadSwapOp<T: SCALARS>(value: T, direction: UINT) {execution_scope: Across}
        -> (result: T)
        "$execution_scope $value $direction attr-dict `:` type($value) `,` type($direction)",
        verify = verify_subgroup;
    /// The value of the invocation so many places later, wrapping around.
    "GroupNonUniformRotateKHR" GroupNonUniformRotateKhrOp<T: SCALARS>(value: T, delta: UINT, cluster_size?: UINT)
        {execution_scope: Across} -> (result: T)
        "$execution_scope $value `,` $delta (`,` `cluster_size` `(` $cluster_size^ `)`)? attr-dict
         `:` \
         type($value) `,` type($delta) (`,` type($cluster_size)^)? `->` type($result)"
        : Pure + Convergent, verify = verify_rotate;
}

fn scope(op: Op, ir: &Scope<'_>) -> Option<spec::Scope> {
    Enumerant::of(ir, op.prop(ir, 0)?)
}

fn verify_scope(op: Op, ir: &Scope<'_>) -> Result {
    ensure!(
        op,
        ir,
        matches!(scope(op, ir), Some(spec::Scope::Workgroup | spec::Scope::Subgroup)),
        "needs the scope <Workgroup> or <Subgroup>"
    );
    Ok(())
}

fn verify_subgroup(op: Op, ir: &Scope<'_>) -> Result {
    ensure!(op, ir, scope(op, ir) == Some(spec::Scope::Subgroup), "needs the scope <Subgroup>");
    Ok(())
}

fn check_cluster(op: Op, ir: &Scope<'_>, size: Option<Value>) -> Result {
    let is_power = |size: Value| {
        size.defined_by::<super::ConstantOp>(ir).and(size.constant_i64(ir)).is_some_and(|size| size.count_ones() == 1)
    };
    ensure!(op, ir, size.is_none_or(is_power), "needs a 'spirv.Constant' that is a power of two for its cluster size");
    verify_scope(op, ir)
}

fn verify_reduction(op: Op, ir: &Scope<'_>) -> Result {
    let size = op.operands(ir).get(1);
    let kind = op.prop(ir, 1).and_then(|attr| GroupOperation::of(ir, attr));
    ensure!(
        op,
        ir,
        size.is_some() || kind != Some(GroupOperation::ClusteredReduce),
        "needs a cluster size for <ClusteredReduce>"
    );
    check_cluster(op, ir, size)
}

fn verify_rotate(op: GroupNonUniformRotateKhrOp, ir: &Scope<'_>) -> Result {
    check_cluster(*op, ir, op.cluster_size(ir))
}

fn verify_broadcast(op: GroupBroadcastOp, ir: &Scope<'_>) -> Result {
    ensure!(op, ir, length(ir, op.localid(ir).ty(ir)) <= 3, "needs a local ID of at most 3 components");
    verify_scope(*op, ir)
}

fn verify_lane(op: GroupNonUniformBroadcastOp, ir: &Scope<'_>) -> Result {
    let is_constant =
        op.id(ir).defining_op(ir).is_some_and(|id| id.is::<super::ConstantOp>(ir) || id.is::<super::ReferenceOfOp>(ir));
    let is_recent = || {
        let module =
            ir.ancestors(*op).find_map(|outer| outer.op.cast::<super::ModuleOp>(outer.ir)?.vce_triple(outer.ir));
        let version = module.map(|vce| vce.version).max(super::TargetEnv::lookup(ir, *op).map(|env| env.vce().version));
        version >= Some(super::Version::V1_5)
    };
    ensure!(op, ir, is_constant || is_recent(), "needs a constant ID before SPIR-V 1.5");
    verify_scope(*op, ir)
}

fn verify_block(op: Op, ir: &Scope<'_>) -> Result {
    let element = op.results(ir).chain(op.operands(ir).slice(1..)).next().map(|value| value.ty(ir).element_or_self(ir));
    ensure!(
        op,
        ir,
        pointee(ir, op.operand(ir, 0).ty(ir)) == element,
        "needs a pointer to the element type of its value"
    );
    Ok(())
}

fn parse_block_write(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let class = parse_quoted::<StorageClass>(p)?;
    let operands = p.operand_list()?;
    let ty = p.colon_type()?;
    let target = pointer(p, ty.element_or_self(p), class);
    p.add_typed_operands(op, &operands, &[target, ty])
}

/// MLIR leaves the storage class out, and then cannot read the op back.
fn print_block_write(op: IntelSubgroupBlockWriteOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.str(&format!(" \"{}\" ", super::storage_class(ir, op.ptr(ir).ty(ir)).map_or("", Enumerant::keyword)));
    p.values(op.operands(ir));
    p.str(" : ");
    p.ty(op.value(ir).ty(ir));
}

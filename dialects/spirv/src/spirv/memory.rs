//! Variables, pointers into composites, loads and stores.

use tessir_engine::constraint::ANY;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, Operand, ParsedOp, Printer};
use tessir_engine::{Attr, Body, Builder, Op, Result, Scope, Type, Value, ops};

use super::constraints::*;
use super::enums::{parse_quoted, print_quoted};
use super::spec::{MemoryAccess, StorageClass};
use super::type_syntax::parse_u32;
use super::{
    AddressOfOp, Case, ConstantOp, DIALECT, Enumerant, ReferenceOfOp, SpirvType, element_at, element_count, fold,
    pointee, pointer, storage_class,
};

ops! { DIALECT = "spirv";
    shape Offset(base_ptr: POINTER, element: INT, indices: [INT]) -> (result: POINTER)
        "$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,` type($element) (`,` \
         type($indices)^)? `->` type($result)"
        : Pure, verify = verify_chain::<2>;

    /// A pointer to memory that lasts until the function returns.
    "Variable" VariableOp(initializer?: ANY) {storage_class: Case<StorageClass>} -> (pointer: POINTER),
        parse = parse_variable, print = print_variable, verify = verify_variable;
    /// A pointer to a part of a composite.
    "AccessChain" AccessChainOp(base_ptr: POINTER, indices: [INT]) -> (component_ptr: POINTER)
        "$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` type($indices) `->` type($component_ptr)" : Pure,
        verify = verify_chain::<1>, canonicalize = [fold::join_chains];
    /// As `AccessChain`, after moving the pointer by a number of elements.
    "PtrAccessChain" PtrAccessChainOp: Offset;
    /// As `PtrAccessChain`, and known to stay inside its object.
    "InBoundsPtrAccessChain" InBoundsPtrAccessChainOp : Offset,
        implements = [tessir_engine::interfaces::Precondition::UNPROVEN];
    /// Reads through a pointer.
    "Load" LoadOp<T: POINTER>(ptr: T) {memory_access?: Case<MemoryAccess>, alignment?: i32} -> (value: pointee(T)),
        parse = parse_load, print = print_load, verify = verify_load;
    /// Writes through a pointer.
    "Store" StoreOp<T: POINTER>(ptr: T, value: pointee(T)) {memory_access?: Case<MemoryAccess>, alignment?: i32},
        parse = parse_store, print = print_store, verify = verify_store;
    /// Copies what one pointer points to through another.
    "CopyMemory" CopyMemoryOp(target: POINTER, source: POINTER) {
        memory_access?: Case<MemoryAccess>, alignment?: i32, source_memory_access?: Case<MemoryAccess>,
        source_alignment?: i32,
    }, parse = parse_copy, print = print_copy, verify = verify_copy;
    /// The length of the run-time array that ends a struct. MLIR has no such op.
    "ArrayLength" ArrayLengthOp(structure: POINTER) {member: i32} -> (result: UINT32)
        "$structure `[` $member `]` attr-dict `:` type($structure) `->` type($result)" : Pure, verify = verify_length;
}

impl VariableOp {
    /// Builds a variable that holds a `ty`, and returns the pointer to it.
    pub fn holding(b: &mut Builder<'_>, ty: Type) -> Value {
        let ty = pointer(b, ty, StorageClass::Function);
        Self::emit(b, ty, None, StorageClass::Function)
    }
}

impl AccessChainOp {
    /// Builds the op with the type that `indices` lead to, if they lead to one.
    pub fn part(b: &mut Builder<'_>, base: Value, indices: &[Value]) -> Option<Value> {
        let ty = Self::result_type(b, base.ty(b), indices.iter().copied()).ok()?;
        Some(Self::emit(b, ty, base, indices))
    }

    /// The type of a pointer to the part at `indices` of what a pointer of the type `base` points to.
    ///
    /// # Errors
    /// Why there is no such part, in words that follow an op's name.
    pub fn result_type(ir: &Body, base: Type, mut indices: impl Iterator<Item = Value>) -> Result<Type, String> {
        let Some(SpirvType::Pointer(whole, class)) = SpirvType::of(ir, base) else {
            return Err("needs a pointer".into());
        };
        let part = indices.try_fold(whole, |ty, index| {
            let mut position = 0;
            if STRUCT.accepts(ir, ty) {
                let constant = index.defined_by::<ConstantOp>(ir).and_then(|_| index.constant_i64(ir));
                position = constant.ok_or("needs a 'spirv.Constant' to choose a member of a struct")?;
            }
            let part = u32::try_from(position).ok().and_then(|position| element_at(ir, ty, position));
            part.ok_or_else(|| format!("finds no part {position} in '{}'", ty.display(ir)))
        })?;
        Ok(pointer(ir, part, class))
    }
}

fn verify_chain<const FIRST_INDEX: usize>(op: Op, ir: &Scope<'_>) -> Result {
    let base = op.operand(ir, 0).ty(ir);
    let indices = op.operands(ir).slice(FIRST_INDEX..);
    let expected = AccessChainOp::result_type(ir, base, indices).map_err(|why| op.error(ir, why))?;
    expect_type(op, ir, "its result", op.result_at(ir, 0).ty(ir), expected)
}

fn verify_length(op: ArrayLengthOp, ir: &Scope<'_>) -> Result {
    let ty = pointee(ir, op.structure(ir).ty(ir)).filter(|&ty| STRUCT.accepts(ir, ty));
    let member = op.member(ir) as u32;
    let last = ty
        .filter(|&ty| element_count(ir, ty) == member.checked_add(1))
        .and_then(|ty| SpirvType::of(ir, element_at(ir, ty, member)?));
    ensure!(
        op,
        ir,
        matches!(last, Some(SpirvType::RuntimeArray(..))),
        "needs member {member} to be an !spirv.rtarray that ends a struct"
    );
    Ok(())
}

fn parse_variable(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let initializer =
        if p.eat_keyword("init") { p.operands_in(TokenKind::LParen, TokenKind::RParen)? } else { Default::default() };
    p.op_attrs(op)?;
    let offset = p.offset();
    let ty = p.colon_type()?;
    let Some(SpirvType::Pointer(held, class)) = SpirvType::of(p, ty) else {
        return Err(p.error_at(offset, "expected an !spirv.ptr"));
    };
    op.set(VariableOp::STORAGE_CLASS, class.attr(p));
    op.results.push(ty);
    p.add_operands(op, &initializer, held)
}

fn print_variable(op: VariableOp, p: &mut Printer<'_>) {
    if let Some(initializer) = op.initializer(p.ir()) {
        p.str(" init(");
        p.value(initializer);
        p.char(b')');
    }
    p.op_attrs(*op, &[VariableOp::STORAGE_CLASS]);
    p.str(" : ");
    let ir = p.ir();
    p.types(op.results(ir).types());
}

/// Whether `ty` is a pointer to a physical buffer, or an array of them: what needs to be marked as aliased or not.
pub(super) fn holds_buffer_pointer(ir: &Body, ty: Type) -> bool {
    let ty = if let Some(SpirvType::Array(element, ..)) = SpirvType::of(ir, ty) { element } else { ty };
    storage_class(ir, ty) == Some(StorageClass::PhysicalStorageBuffer)
}

fn verify_variable(op: VariableOp, ir: &Scope<'_>) -> Result {
    let ty = op.pointer(ir).ty(ir);
    let is_local =
        op.storage_class(ir) == StorageClass::Function && storage_class(ir, ty) == Some(StorageClass::Function);
    ensure!(op, ir, is_local, "must be in the storage class Function; for another, use 'spirv.GlobalVariable'");
    let held = pointee(ir, ty).unwrap_or(ty);
    if let Some(initializer) = op.initializer(ir) {
        let source = initializer.defining_op(ir);
        let is_constant = source.is_some_and(|source| {
            source.is::<ConstantOp>(ir) || source.is::<ReferenceOfOp>(ir) || source.is::<AddressOfOp>(ir)
        });
        ensure!(
            op,
            ir,
            is_constant,
            "can start only with a constant, a specialization constant or the address of a global variable"
        );
        expect_type(*op, ir, "its initializer", initializer.ty(ir), held)?;
    }
    for name in ["descriptor_set", "binding", "built_in"] {
        ensure!(op, ir, op.attr(ir, name).is_none(), "cannot have '{name}', which is for 'spirv.GlobalVariable'");
    }
    let is_marked = op.attr(ir, "aliased_pointer").is_some() != op.attr(ir, "restrict_pointer").is_some();
    ensure!(
        op,
        ir,
        is_marked || !holds_buffer_pointer(ir, held),
        "holds a physical pointer, so it needs either 'aliased_pointer' or 'restrict_pointer'"
    );
    Ok(())
}

/// Reads `"Class" %pointer`.
fn parse_pointer(p: &mut OpParser<'_>) -> Result<(StorageClass, Operand)> {
    Ok((parse_quoted(p)?, p.operand()?))
}

fn print_pointer(p: &mut Printer<'_>, value: Value) {
    p.char(b' ');
    if let Some(class) = storage_class(p.ir(), value.ty(p.ir())) {
        print_quoted(p, class);
    }
    p.char(b' ');
    p.value(value);
}

fn add_pointer(p: &mut OpParser<'_>, op: &mut ParsedOp, (class, operand): (StorageClass, Operand), ty: Type) -> Result {
    let ty = pointer(p, ty, class);
    p.add_operands(op, &[operand], ty)
}

/// Reads `["Aligned", 4]`, if it is there, into `slot` and the one after it.
fn parse_access(p: &mut OpParser<'_>, op: &mut ParsedOp, slot: usize) -> Result {
    if !p.eat(TokenKind::LSquare) {
        return Ok(());
    }
    let access: MemoryAccess = parse_quoted(p)?;
    op.set(slot, access.attr(p));
    if access.contains(MemoryAccess::ALIGNED) {
        p.expect(TokenKind::Comma)?;
        let alignment = parse_u32(p)? as i32;
        op.set(slot + 1, Attr::int(p, Type::I32, alignment.into()));
    }
    p.expect(TokenKind::RSquare)
}

fn print_access(op: Op, p: &mut Printer<'_>, slot: usize) {
    let ir = p.ir();
    let Some(access) = op.prop(ir, slot).and_then(|attr| MemoryAccess::of(ir, attr)) else { return };
    p.str(" [");
    print_quoted(p, access);
    if let Some(alignment) = op.prop(ir, slot + 1) {
        p.str(", ");
        p.attr_without_type(alignment);
    }
    p.char(b']');
}

/// Checks the memory access in `slot` against the alignment after it, and returns it.
pub(super) fn check_access(op: Op, ir: &Scope<'_>, slot: usize) -> Result<MemoryAccess> {
    let access = op.prop(ir, slot).and_then(|attr| MemoryAccess::of(ir, attr)).unwrap_or(MemoryAccess::NONE);
    let alignment = op.prop(ir, slot + 1).and_then(|attr| attr.as_i64(ir));
    ensure!(
        op,
        ir,
        access.contains(MemoryAccess::ALIGNED) == alignment.is_some(),
        "must have an alignment exactly when its access is Aligned"
    );
    ensure!(
        op,
        ir,
        alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1),
        "needs an alignment that is a power of two"
    );
    Ok(access)
}

fn print_pointee(op: Op, p: &mut Printer<'_>) {
    p.str(" : ");
    let ir = p.ir();
    p.types(pointee(ir, op.operand(ir, 0).ty(ir)));
}

fn parse_load(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let source = parse_pointer(p)?;
    parse_access(p, op, 0)?;
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    op.results.push(ty);
    add_pointer(p, op, source, ty)
}

fn print_load(op: Op, p: &mut Printer<'_>) {
    print_pointer(p, op.operand(p.ir(), 0));
    print_access(op, p, 0);
    p.op_attrs(op, &[0, 1]);
    print_pointee(op, p);
}

fn check_transfer(op: Op, ir: &Scope<'_>, value: Value) -> Result {
    ensure!(
        op,
        ir,
        VALUE.accepts(ir, value.ty(ir)),
        "needs a type that SPIR-V has, but has '{}'",
        value.ty(ir).display(ir)
    );
    check_access(op, ir, 0).map(drop)
}

fn verify_load(op: LoadOp, ir: &Scope<'_>) -> Result {
    check_transfer(*op, ir, op.value(ir))
}

fn verify_store(op: StoreOp, ir: &Scope<'_>) -> Result {
    check_transfer(*op, ir, op.value(ir))
}

fn parse_store(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let target = parse_pointer(p)?;
    p.expect(TokenKind::Comma)?;
    let value = p.operand()?;
    parse_access(p, op, 0)?;
    let ty = p.colon_type()?;
    add_pointer(p, op, target, ty)?;
    p.add_operands(op, &[value], ty)?;
    p.op_attrs(op)
}

fn print_store(op: StoreOp, p: &mut Printer<'_>) {
    print_pointer(p, op.ptr(p.ir()));
    p.str(", ");
    p.value(op.value(p.ir()));
    print_access(*op, p, 0);
    print_pointee(*op, p);
    p.op_attrs(*op, &[0, 1]);
}

fn parse_copy(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let target = parse_pointer(p)?;
    p.expect(TokenKind::Comma)?;
    let source = parse_pointer(p)?;
    parse_access(p, op, CopyMemoryOp::MEMORY_ACCESS)?;
    if p.eat(TokenKind::Comma) {
        parse_access(p, op, CopyMemoryOp::SOURCE_MEMORY_ACCESS)?;
    }
    p.op_attrs(op)?;
    let ty = p.colon_type()?;
    p.op_attrs(op)?;
    add_pointer(p, op, target, ty)?;
    add_pointer(p, op, source, ty)
}

fn print_copy(op: CopyMemoryOp, p: &mut Printer<'_>) {
    p.char(b' ');
    print_pointer(p, op.target(p.ir()));
    p.str(", ");
    print_pointer(p, op.source(p.ir()));
    print_access(*op, p, CopyMemoryOp::MEMORY_ACCESS);
    p.str(", ");
    print_access(*op, p, CopyMemoryOp::SOURCE_MEMORY_ACCESS);
    p.op_attrs(*op, &[0, 1, 2, 3]);
    print_pointee(*op, p);
}

fn verify_copy(op: CopyMemoryOp, ir: &Scope<'_>) -> Result {
    ensure!(
        op,
        ir,
        pointee(ir, op.target(ir).ty(ir)) == pointee(ir, op.source(ir).ty(ir)),
        "needs two pointers to one type"
    );
    check_access(*op, ir, CopyMemoryOp::MEMORY_ACCESS)?;
    check_access(*op, ir, CopyMemoryOp::SOURCE_MEMORY_ACCESS).map(drop)
}

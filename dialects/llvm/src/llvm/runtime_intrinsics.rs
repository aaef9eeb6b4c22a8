//! LLVM's intrinsics for memory, the stack, coroutines and debugging, and its hints to the optimiser.

use tessir_engine::constraint::SIGNLESS_INT;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Array, DictArray, I32Array};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{OpParser, ParsedOp, Printer};
use tessir_engine::*;

use super::types::{POINTER, POINTERS, TOKEN_TYPE, VALUE};
use super::*;

/// A property that is an integer of any type.
pub enum AnyInt {}
/// A property that is an `i8`.
pub enum Byte {}
/// A property that is an `f64`.
pub enum Double {}

property!(AnyInt => Attr, "an integer", |cx, attr| attr.as_int(cx).map(|_| attr), |_, attr| attr);
property!(Byte => i8, "an i8", |cx, attr| Some(attr.as_int(cx).filter(|int| int.ty() == Type::I8)?.to_i64()? as i8),
    |cx, value| Attr::int(cx, Type::I8, value.into()));
property!(Double => math::Float, "an f64",
    |cx, attr| attr.as_float(cx).filter(|float| Type::float(float.kind()) == Type::F64), Attr::float,
    syntax(|p| p.at_attr(), |p| p.attr_of_type(Type::F64), |p, attr| p.attr_without_type(attr)));

const PLAIN_POINTER: TypeConstraint =
    TypeConstraint::new("an !llvm.ptr in address space 0", |cx, ty| address_space(cx, ty) == Some(0));
const ANY_INTS: TypeConstraint =
    TypeConstraint::new("an integer, or a vector of them", |cx, ty| scalar(cx, ty).is_integer());

ops! { DIALECT = "llvm";
    shape OnPointer(ptr: POINTER) "$ptr attr-dict `:` type($ptr)";
    shape SamePointer<T: POINTER>(ptr: T) -> (res: T) "$ptr attr-dict `:` type($ptr)";
    shape Query -> (res: VALUE) "attr-dict `:` type($res)";
    shape Transfer(dst: POINTER, src: POINTER, len: SIGNLESS_INT) {
        isVolatile: bool, access_groups?: AccessGroups, alias_scopes?: AliasScopes, noalias_scopes?: AliasScopes,
        tbaa?: TbaaTags, arg_attrs?: DictArray, res_attrs?: DictArray,
    };

    /// Copies bytes between ranges that do not overlap.
    "intr.memcpy" MemcpyOp: Transfer, effects = [Write(dst), Read(src)];
    /// Copies bytes between ranges that may overlap.
    "intr.memmove" MemmoveOp: Transfer, effects = [Write(dst), Read(src)];
    /// Copies a fixed number of bytes without calling a function.
    "intr.memcpy.inline" MemcpyInlineOp(dst: POINTER, src: POINTER) {
        len: AnyInt, isVolatile: bool, access_groups?: AccessGroups, alias_scopes?: AliasScopes,
        noalias_scopes?: AliasScopes, tbaa?: TbaaTags, arg_attrs?: DictArray, res_attrs?: DictArray,
    }, effects = [Write(dst), Read(src)];
    /// Fills memory with a byte.
    "intr.memset" MemsetOp(dst: POINTER, val: Type::I8, len: SIGNLESS_INT) {
        isVolatile: bool, access_groups?: AccessGroups, alias_scopes?: AliasScopes, noalias_scopes?: AliasScopes,
        tbaa?: TbaaTags, arg_attrs?: DictArray, res_attrs?: DictArray,
    }, effects = [Write(dst)];
    /// Fills a fixed number of bytes without calling a function.
    "intr.memset.inline" MemsetInlineOp(dst: POINTER, val: Type::I8) {
        len: AnyInt, isVolatile: bool, access_groups?: AccessGroups, alias_scopes?: AliasScopes,
        noalias_scopes?: AliasScopes, tbaa?: TbaaTags, arg_attrs?: DictArray, res_attrs?: DictArray,
    }, effects = [Write(dst)];
    /// Asks for memory to be brought into a cache.
    "intr.prefetch" PrefetchOp(addr: POINTER) {rw: i32, hint: i32, cache: i32};
    /// A pointer with some of its bits cleared.
    "intr.ptrmask" PtrMaskOp<T: POINTERS>(ptr: T, mask: ANY_INTS) -> (res: T)
        "$ptr `,` $mask attr-dict `:` functional-type(operands, results)"
        : Pure;
    /// The address of this thread's copy of a global.
    "intr.threadlocal.address" ThreadLocalAddressOp(global: POINTER) -> (res: VALUE) : Pure;

    /// The state of the stack.
    "intr.stacksave" StackSaveOp: Query;
    /// Frees what has been allocated on the stack since a state was saved.
    "intr.stackrestore" StackRestoreOp: OnPointer;
    /// Says that a stack slot is in use from here on.
    "intr.lifetime.start" LifetimeStartOp: OnPointer;
    /// Says that a stack slot is no longer in use.
    "intr.lifetime.end" LifetimeEndOp: OnPointer;
    /// Says that memory does not change from here on.
    "intr.invariant.start" InvariantStartOp(ptr: POINTER) {size: i64} -> (res: PLAIN_POINTER)
        "$size `,` $ptr attr-dict `:` type($ptr) `` custom<Implied>(type($res))";
    /// Says that memory may change again.
    "intr.invariant.end" InvariantEndOp(start: PLAIN_POINTER, ptr: POINTER) {size: i64}
        "$start `,` $size `,` $ptr attr-dict `:` type($ptr) `` custom<Implied>(type($start))";
    /// The same address, in a new invariant group.
    "intr.launder.invariant.group" LaunderInvariantGroupOp: SamePointer;
    /// The same address, in no invariant group.
    "intr.strip.invariant.group" StripInvariantGroupOp: SamePointer;
    /// Says where an alias scope begins.
    "intr.experimental.noalias.scope.decl" NoAliasScopeDeclOp {scope: AliasScope} "$scope attr-dict";

    /// Starts a list of the function's variadic arguments.
    "intr.vastart" VaStartOp: OnPointer;
    /// Ends a list of variadic arguments.
    "intr.vaend" VaEndOp: OnPointer;
    /// Copies a list of variadic arguments.
    "intr.vacopy" VaCopyOp(dest_list: POINTER, src_list: POINTER)
        "$src_list `to` $dest_list attr-dict `:` type(operands)";
    /// The number that a landing pad gives for a type of exception.
    "intr.eh.typeid.for" EhTypeidForOp(type_info: POINTER) -> (res: VALUE)
        "$type_info attr-dict `:` functional-type(operands, results)";

    /// Tells the optimiser that a condition, and what its operand bundles say, is true.
    "intr.assume" AssumeOp(cond: Type::I1, op_bundle_operands: [VALUE])
        {op_bundle_sizes: I32Array, op_bundle_tags?: Array}, parse = super::calls::parse_assume,
        print = super::calls::print_assume, verify = super::calls::verify_assume;
    /// Its first operand, which is likely to equal its second.
    "intr.expect" ExpectOp<T: SIGNLESS_INT>(val: T, expected: T) -> (res: T)
        "$val `,` $expected attr-dict `:` type($val)"
        : Pure;
    /// Its first operand, which equals its second with a probability.
    "intr.expect.with.probability" ExpectWithProbabilityOp<T: SIGNLESS_INT>(val: T, expected: T) {prob: Double}
        -> (res: T)
        "$val `,` $expected `,` $prob attr-dict `:` type($val)"
        : Pure;
    /// Whether the optimiser finds a value to be constant.
    "intr.is.constant" IsConstantOp(val: VALUE) -> (res: Type::I1) : Pure;
    /// Its operand, under a new name.
    "intr.ssa.copy" SsaCopyOp<T: VALUE>(val: T) -> (res: T) "$val attr-dict `:` type($val)" : Pure;
    /// Attaches a string to a variable.
    "intr.var.annotation" VarAnnotationOp<S: POINTER>(
        val: POINTER, annotation: S, file_name: S, line: Type::I32, arguments: S,
    );
    /// Attaches a string to a pointer.
    "intr.ptr.annotation" PtrAnnotationOp<T: POINTER, S: POINTER>(
        ptr: T, annotation: S, file_name: S, line: Type::I32, arguments: S,
    ) -> (res: T);
    /// Attaches a string to an integer.
    "intr.annotation" AnnotationOp<T: SIGNLESS_INT, S: POINTER>(
        integer: T, annotation: S, file_name: S, line: Type::I32,
    ) -> (res: T);

    /// Ends the program abnormally.
    "intr.trap" TrapOp "attr-dict";
    /// Stops in a debugger.
    "intr.debugtrap" DebugTrapOp "attr-dict";
    /// Ends the program with the number of a sanitizer's check.
    "intr.ubsantrap" UbsanTrapOp {failureKind: Byte}, parse = parse_ubsan_trap, print = print_ubsan_trap;
    /// Says which variable lives at an address.
    "intr.dbg.declare" DbgDeclareOp(addr: POINTER)
        {varInfo: DiLocalVariable, locationExpr: DiExpression = DiExpression::new(cx, &[])}
        "qualified($varInfo) (qualified($locationExpr)^)? `=` $addr `:` type($addr) attr-dict";
    /// Says which value a variable has from here on.
    "intr.dbg.value" DbgValueOp(value: VALUE)
        {varInfo: DiLocalVariable, locationExpr: DiExpression = DiExpression::new(cx, &[])}
        "qualified($varInfo) (qualified($locationExpr)^)? `=` $value `:` type($value) attr-dict";
    /// Says where a label of the source is.
    "intr.dbg.label" DbgLabelOp {label: DiLabel} "$label attr-dict";

    /// Identifies a coroutine.
    "intr.coro.id" CoroIdOp(align: Type::I32, promise: POINTER, coroaddr: POINTER, fnaddrs: POINTER) -> (res: VALUE)
        "$align `,` $promise `,` $coroaddr `,` $fnaddrs attr-dict `:` functional-type(operands, results)";
    /// Starts a coroutine in the memory for its frame, and gives its handle.
    "intr.coro.begin" CoroBeginOp(token: TOKEN_TYPE, mem: POINTER) -> (res: VALUE)
        "$token `,` $mem attr-dict `:` functional-type(operands, results)";
    /// The size of the coroutine's frame.
    "intr.coro.size" CoroSizeOp: Query;
    /// The alignment of the coroutine's frame.
    "intr.coro.align" CoroAlignOp: Query;
    /// Prepares a coroutine to be suspended.
    "intr.coro.save" CoroSaveOp(handle: POINTER) -> (res: VALUE)
        "$handle attr-dict `:` functional-type(operands, results)";
    /// Suspends the coroutine, and tells whether it was resumed or destroyed.
    "intr.coro.suspend" CoroSuspendOp(save: TOKEN_TYPE, is_final: Type::I1) -> (res: VALUE)
        "$save `,` $is_final attr-dict `:` type($res) `` custom<ImpliedToken>(type($save))";
    /// Marks where a coroutine's run ends.
    "intr.coro.end" CoroEndOp(handle: POINTER, unwind: Type::I1, retvals: TOKEN_TYPE) -> (res: VALUE)
        "$handle `,` $unwind `,` $retvals attr-dict `:` functional-type(operands, results)";
    /// The memory of a coroutine's frame, if it must be freed.
    "intr.coro.free" CoroFreeOp(id: TOKEN_TYPE, handle: POINTER) -> (res: VALUE)
        "$id `,` $handle attr-dict `:` functional-type(operands, results)";
    /// Resumes a coroutine.
    "intr.coro.resume" CoroResumeOp: OnPointer;
    /// A coroutine's promise from its handle, or the reverse.
    "intr.coro.promise" CoroPromiseOp(handle: POINTER, align: Type::I32, from_promise: Type::I1) -> (res: POINTER)
        "$handle `,` $align `,` $from_promise attr-dict `:` functional-type(operands, results)";
}

const IMPLIED: text::ops::Directive =
    text::ops::Directive::new(|p, parts, args| imply(parts, args, pointer(p, 0)), |_, _, _| {});
const IMPLIED_TOKEN: text::ops::Directive =
    text::ops::Directive::new(|p, parts, args| imply(parts, args, token(p)), |_, _, _| {});

/// Gives a part the only type that it can have, which the text leaves out.
fn imply(parts: &mut text::ops::Parts<'_>, args: &[text::ops::Part], ty: Type) -> Result {
    parts.add_type(args[0], ty);
    Ok(())
}

fn parse_ubsan_trap(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    p.expect(TokenKind::Less)?;
    let dict = p.attr()?;
    let kind = dict.get(p, "failureKind");
    op.set(UbsanTrapOp::FAILURE_KIND, kind.ok_or_else(|| p.expected("a 'failureKind' in the braces"))?);
    p.expect(TokenKind::Greater)?;
    p.op_attrs(op)
}

fn print_ubsan_trap(op: UbsanTrapOp, p: &mut Printer<'_>) {
    p.str(" <{failureKind = ");
    let kind = op.failure_kind(p.ir());
    p.int(kind.into());
    p.str(" : i8}>");
    p.op_attrs(*op, &[UbsanTrapOp::FAILURE_KIND]);
}

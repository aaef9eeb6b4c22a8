//! The translations of calls, intrinsics, inline assembly and exceptions.

use inkwell::llvm_sys::LLVMTailCallKind;
use smallvec::SmallVec;
use tessir_engine::arena::Values;
use tessir_engine::interned::AttrKind;
use tessir_engine::*;
use tessir_llvm_dialects::llvm::*;

use super::instructions::fast_math;
use super::raw::{self, Bundle, Ty, Val, correspondence};
use super::{List, Table, TranslateToLlvmIr, Translator, translations};

/// Calls the intrinsic that the op is named after, on its operands and then its properties that are numbers.
pub(super) const PLAIN_INTRINSIC: TranslateToLlvmIr = TranslateToLlvmIr(|op, t| {
    let ir = t.ir;
    let mut arguments = t.get_all(op.operands(t.ir))?;
    let mut flags = FastMath::NONE;
    let mut has_lists = false;
    for &prop in op.props(ir).iter().flatten() {
        match prop.kind(ir) {
            AttrKind::Int(_) | AttrKind::Float(_) => arguments.push(t.immediate(op, prop)?),
            AttrKind::Array(_) => has_lists = true,
            _ => flags = FastMath::get(ir, prop).unwrap_or(flags),
        }
    }
    let call = fast_math(t.own_intrinsic(op, &arguments, &[])?, flags);
    t.finish(op, call);
    if has_lists { t.decorate(op, call).map(drop) } else { Ok(()) }
});

pub(super) const ALL: Table = translations! {
    CallOp => call,
    InvokeOp => invoke,
    CallIntrinsicOp => |op, t| {
        let ir = t.ir;
        let arguments = t.get_all(op.args(t.ir))?;
        let result = t.result_or_void(*op)?;
        let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
        let call = t.named_intrinsic(*op, op.intrin(ir).bytes(ir), &arguments, result, &bundles)?;
        t.decorate(*op, fast_math(call, op.fastmath_flags(ir)))
    },
    InlineAsmOp => inline_asm,
    LandingpadOp => |op, t| {
        let clauses = t.get_all(op.clauses(t.ir))?;
        if !clauses.iter().all(|&clause| raw::is_constant(clause)) {
            return Err(op.error(t.ir, "needs clauses that are constants"));
        }
        Ok(raw::landing_pad(t.b(), t.result_type(*op)?, op.cleanup(t.ir), &clauses))
    },
    ResumeOp => |op, t| t.operands(*op).map(|[exception]| raw::resume(t.b(), exception)),
    VaArgOp => |op, t| Ok(raw::va_arg(t.b(), t.get(op.arg(t.ir))?, t.result_type(*op)?)),

    AssumeOp => |op, t| {
        let ir = t.ir;
        let condition = t.operands::<1>(*op)?;
        let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
        t.own_intrinsic(*op, &condition, &bundles)
    },
    InvariantStartOp =>
        |op, t| t.operands(*op).and_then(|[address]| t.own_intrinsic(*op, &[t.int(64, op.size(t.ir)), address], &[])),
    InvariantEndOp => |op, t| {
        t.operands(*op)
            .and_then(|[start, address]| t.own_intrinsic(*op, &[start, t.int(64, op.size(t.ir)), address], &[]))
    },
    NoAliasScopeDeclOp => |op, t| {
        let scopes = raw::node_value(t.cx(), t.node_list(&[op.scope(t.ir).attr()]));
        t.own_intrinsic(*op, &[scopes], &[])
    },
    ConstrainedFPTruncOp => |op, t| t.constrained(*op, Some(op.roundingmode(t.ir)), op.fp_exception_behavior(t.ir)),
    ConstrainedSIToFPOp => |op, t| t.constrained(*op, Some(op.roundingmode(t.ir)), op.fp_exception_behavior(t.ir)),
    ConstrainedUIToFPOp => |op, t| t.constrained(*op, Some(op.roundingmode(t.ir)), op.fp_exception_behavior(t.ir)),
    ConstrainedFPExtOp => |op, t| t.constrained(*op, None, op.fp_exception_behavior(t.ir)),
    MaskedLoadOp =>
        |op, t| t.masked(*op, 0, op.alignment(t.ir)).inspect(|&load| t.set_nontemporal(load, op.nontemporal(t.ir))),
    MaskedGatherOp => |op, t| t.masked(*op, 0, op.alignment(t.ir)),
    MaskedStoreOp => |op, t| t.masked(*op, 1, op.alignment(t.ir)),
    MaskedScatterOp => |op, t| t.masked(*op, 1, op.alignment(t.ir)),
    MatrixLoadOp => |op, t| t.matrix_access(*op, 0, op.res(t.ir)),
    MatrixStoreOp => |op, t| t.matrix_access(*op, 1, op.matrix(t.ir)),
};

correspondence!(tail_call: TailCallKind => LLVMTailCallKind {
    Tail => LLVMTailCallKindTail, MustTail => LLVMTailCallKindMustTail, NoTail => LLVMTailCallKindNoTail,
    _ => LLVMTailCallKindNone
});

/// Inline assembly.
#[derive(Clone, Copy, Default)]
pub(super) struct Assembly<'a> {
    pub(super) code: &'a [u8],
    pub(super) constraints: &'a [u8],
    pub(super) has_side_effects: bool,
    pub(super) aligns_stack: bool,
    pub(super) is_intel: bool,
}

fn types_of(values: &[Val]) -> SmallVec<[Ty; 8]> {
    values.iter().map(|&value| raw::type_of(value)).collect()
}

impl Translator<'_, '_> {
    pub(super) fn immediate(&mut self, op: Op, number: Attr) -> Result<Val> {
        self.raw_constant(op, number, number.ty(self.ir).unwrap_or(Type::NONE))
    }

    pub(super) fn result_or_void(&mut self, op: Op) -> Result<Ty> {
        let ir = self.ir;
        let has_value = |result: &Value| !result.is_unused(ir) || result.ty(ir) != void(ir);
        op.results(ir).get(0).filter(has_value).map_or(Ok(raw::void_type(self.cx())), |result| self.type_of(result))
    }

    /// Calls the overload of the intrinsic `id` that has these types, if there is one.
    fn intrinsic(&mut self, id: u32, arguments: &[Val], result: Ty, bundles: &[Bundle]) -> Option<Val> {
        let module = self.raw_module();
        let params = types_of(arguments);
        let exact = raw::function_type(result, &params, false);
        let callee = match self.intrinsics.get(&(id, exact)) {
            Some(&known) => known,
            None => {
                let variadic =
                    (0..=params.len().min(16)).map(|fixed| raw::function_type(result, &params[..fixed], true));
                let declare = |ty| {
                    Some(raw::intrinsic(module, id, ty))
                        .filter(|&callee| !callee.is_null() && raw::value_type(callee) == ty)
                };
                let callee = [exact].into_iter().chain(variadic).filter(|_| id != 0).find_map(declare)?;
                *self.intrinsics.entry((id, exact)).or_insert(callee)
            }
        };
        Some(raw::call(self.b(), raw::value_type(callee), callee, arguments, bundles))
    }

    pub(super) fn named_intrinsic(
        &mut self,
        op: Op,
        name: &[u8],
        arguments: &[Val],
        result: Ty,
        bundles: &[Bundle],
    ) -> Result<Val> {
        let id = if name.starts_with(b"llvm.") { raw::intrinsic_id(name) } else { 0 };
        self.intrinsic(id, arguments, result, bundles).ok_or_else(|| {
            let name = String::from_utf8_lossy(name);
            let ty = raw::type_text(raw::function_type(result, &types_of(arguments), false));
            match id {
                0 => op.error(self.ir, format_args!("calls '{name}', but LLVM has no such intrinsic")),
                _ => op.error(self.ir, format_args!("calls '{name}' as {ty}, but LLVM's intrinsic has no such type")),
            }
        })
    }

    /// Calls the intrinsic that `op` is named after.
    fn own_intrinsic(&mut self, op: Op, arguments: &[Val], bundles: &[Bundle]) -> Result<Val> {
        let def = op.def(self.ir);
        let result = self.result_or_void(op)?;
        let name = || intrinsic_name(def);
        let id = *self.intrinsic_ids.entry(def).or_insert_with(|| raw::intrinsic_id(name().as_bytes()));
        // Some ops have a result where LLVM has none.
        let without_result =
            |t: &mut Self| op.is_unused(t.ir).then(|| t.intrinsic(id, arguments, raw::void_type(t.cx()), bundles))?;
        match self.intrinsic(id, arguments, result, bundles).or_else(|| without_result(self)) {
            Some(call) => Ok(call),
            None => self.named_intrinsic(op, name().as_bytes(), arguments, result, bundles),
        }
    }

    /// Gives `call` the attributes and the metadata of `op`.
    pub(super) fn decorate(&mut self, op: Op, call: Val) -> Result<Val> {
        self.add_memory_metadata(op, call);
        self.for_each_attribute(op, &|index, attribute| raw::add_call_attribute(call, index, attribute)).map(|()| call)
    }

    fn bundles(&mut self, operands: Values<'_>, sizes: &[i32], tags: Option<&[Attr]>) -> Result<Vec<Bundle>> {
        let ir = self.ir;
        let values = self.get_all(operands)?;
        let mut rest = &values[..];
        let bundle = |(tag, &size): (&Attr, &i32)| {
            Some(Bundle::new(tag.as_string(ir)?.bytes(ir), rest.split_off(..size as usize)?))
        };
        Ok(tags.unwrap_or_default().iter().zip(sizes).filter_map(bundle).collect())
    }

    fn constrained(&mut self, op: Op, rounding: Option<RoundingMode>, exceptions: ExceptionBehavior) -> Result<Val> {
        let mut arguments = self.get_all(op.operands(self.ir))?;
        let rules = rounding
            .map(|mode| format!("round.{}", mode.keyword()))
            .into_iter()
            .chain([format!("fpexcept.{}", exceptions.keyword())]);
        arguments.extend(rules.map(|rule| raw::node_value(self.cx(), self.string(&rule))));
        let call = self.own_intrinsic(op, &arguments, &[])?;
        raw::add_call_attribute(call, raw::FUNCTION, self.attribute("strictfp", 0));
        Ok(call)
    }

    /// A masked access, whose operand at `address` has an alignment. A load's other lanes are poison unless it gives
    /// them.
    fn masked(&mut self, op: Op, address: u32, alignment: i32) -> Result<Val> {
        let mut arguments = self.get_all(op.operands(self.ir).take(3))?;
        if arguments.len() < 3 {
            arguments.push(raw::poison(self.result_type(op)?));
        }
        let call = self.own_intrinsic(op, &arguments, &[])?;
        if !(alignment as u32).is_power_of_two() {
            return Err(op.error(self.ir, "needs an alignment that is a power of 2"));
        }
        raw::add_call_attribute(call, 1 + address, self.attribute("align", (alignment as u32).into()));
        Ok(call)
    }

    fn matrix_access(&mut self, op: Op, address: u32, matrix: Value) -> Result<Val> {
        let ir = self.ir;
        let mut arguments = self.get_all(op.operands(self.ir))?;
        for &number in op.props(ir).iter().flatten() {
            arguments.push(self.immediate(op, number)?);
        }
        let call = self.own_intrinsic(op, &arguments, &[])?;
        let element = self.sized_type(scalar(ir, matrix.ty(ir)), op.location(ir))?;
        raw::add_call_attribute(
            call,
            1 + address,
            self.attribute("align", raw::alignment_of(self.raw_module(), element).into()),
        );
        Ok(call)
    }

    pub(super) fn assembly(&mut self, op: Op, assembly: Assembly<'_>, arguments: &[Val], result: Ty) -> Result<Val> {
        let ty = raw::function_type(result, &types_of(arguments), false);
        if !raw::fits_constraints(ty, assembly.constraints) {
            let constraints = String::from_utf8_lossy(assembly.constraints);
            let ty = raw::type_text(ty);
            return Err(op.error(
                self.ir,
                format_args!("has the constraints \"{constraints}\", which do not fit its type {ty}"),
            ));
        }
        let flags = [assembly.has_side_effects, assembly.aligns_stack, assembly.is_intel];
        Ok(raw::call(self.b(), ty, raw::assembly(ty, assembly.code, assembly.constraints, flags), arguments, &[]))
    }

    /// The type, the callee and the arguments of a call or an invoke.
    fn callee(
        &mut self,
        op: Op,
        name: Option<Ident>,
        variadic: Option<Type>,
        arguments: Values<'_>,
    ) -> Result<(Ty, Val, List)> {
        let callee = match name {
            Some(name) => self.raw_symbol(op, name)?,
            None => self.get(op.operand(self.ir, 0))?,
        };
        let arguments = self.get_all(arguments)?;
        let ty = match variadic {
            Some(ty) => self.ty(ty, op.location(self.ir))?,
            // The verifier has compared a call with its callee.
            None if name.is_some() && op.is::<CallOp>(self.ir) => raw::value_type(callee),
            None => raw::function_type(self.result_or_void(op)?, &types_of(&arguments), false),
        };
        Ok((ty, callee, arguments))
    }
}

fn call(op: CallOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let (ty, callee, arguments) = t.callee(*op, op.callee(ir), op.var_callee_type(ir), op.arguments(ir))?;
    let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
    let call = raw::call(t.b(), ty, callee, &arguments, &bundles);
    if op.props(ir).get(CallOp::CONVENTION..=CallOp::TBAA).is_some_and(|rest| rest.iter().all(Option::is_none)) {
        return Ok(call);
    }
    raw::set_call_convention(call, op.convention(ir).bits() as u32);
    raw::set_tail_call(call, tail_call(op.tail_call(ir)));
    t.decorate(*op, fast_math(call, op.fastmath_flags(ir)))
}

fn invoke(op: InvokeOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let (ty, callee, arguments) = t.callee(*op, op.callee(ir), op.var_callee_type(ir), op.arguments(ir))?;
    let bundles = t.bundles(op.op_bundle_operands(ir), op.op_bundle_sizes(ir), op.op_bundle_tags(ir))?;
    let invoke =
        raw::invoke(t.b(), ty, callee, &arguments, [0, 1].map(|position| t.successor(*op, position)), &bundles);
    raw::set_call_convention(invoke, op.convention(ir).bits() as u32);
    t.decorate(*op, t.add_weights(invoke, op.branch_weights(ir)))
}

fn inline_asm(op: InlineAsmOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let arguments = t.get_all(op.args(t.ir))?;
    let result = t.result_or_void(*op)?;
    let assembly = Assembly {
        code: op.asm_string(ir).bytes(ir),
        constraints: op.constraints(ir).bytes(ir),
        has_side_effects: op.has_side_effects(ir),
        aligns_stack: op.is_align_stack(ir),
        is_intel: op.asm_dialect(ir) == Some(AsmDialect::Intel),
    };
    let call = t.assembly(*op, assembly, &arguments, result)?;
    raw::set_tail_call(call, tail_call(op.tail_call_kind(ir)));
    for (attrs, index) in op.operand_attrs(ir).unwrap_or_default().iter().zip(1..) {
        if let Some(element) = attrs.get(ir, "elementtype").and_then(Attr::as_type) {
            let element = t.ty(element, op.location(ir))?;
            raw::add_call_attribute(
                call,
                index,
                raw::type_attribute(t.cx(), raw::attribute_kind(b"elementtype"), element),
            );
        }
    }
    Ok(call)
}

/// What LLVM calls the intrinsic of an op in [`INTRINSICS`].
fn intrinsic_name(def: &OpDef) -> String {
    let respelled = [(VaStartOp::DEF, "llvm.va_start"), (VaEndOp::DEF, "llvm.va_end"), (VaCopyOp::DEF, "llvm.va_copy")];
    match respelled.into_iter().find(|&(known, _)| known == def) {
        Some((_, name)) => name.into(),
        None => def.name().replacen("intr.", "", 1),
    }
}

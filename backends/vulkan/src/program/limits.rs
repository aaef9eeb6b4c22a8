//! What a device cannot do, though its SPIR-V capabilities do not say so. Drivers crash on these rather than refuse.

use tessir_engine::*;
use tessir_spirv_dialects::spirv::spec::StorageClass;
use tessir_spirv_dialects::spirv::{self, Instruction, SpirvType, StructType, TargetEnv};

use super::signature;

/// Vulkan names no limit on the memory of a thread.
const MOST_PRIVATE_BYTES: i64 = 1 << 16;

/// The memory that a kernel has of its own.
pub(super) struct Memory<'a> {
    target: &'a TargetEnv,
    workgroup_bytes: i64,
    private_bytes: i64,
}

impl<'a> Memory<'a> {
    pub(super) fn new(target: &'a TargetEnv) -> Self {
        Self { target, workgroup_bytes: 0, private_bytes: 0 }
    }

    pub(super) fn add(&mut self, class: StorageClass, bytes: i64, location: Location) -> Result {
        let (total, most, kind) = match class {
            StorageClass::Workgroup => {
                (&mut self.workgroup_bytes, self.target.limits.max_compute_shared_memory_size, "workgroup")
            }
            StorageClass::Function | StorageClass::Private => (&mut self.private_bytes, MOST_PRIVATE_BYTES, "private"),
            _ => return Ok(()),
        };
        *total = total.saturating_add(bytes);
        if *total <= most {
            return Ok(());
        }
        let message = format!(
            "this kernel needs {total} bytes of {kind} memory, but can have at most {most} on this Vulkan device"
        );
        Err(Diagnostic::error(location, message))
    }
}

/// Checks the shaders in `module`. They have more memory than the kernel has asked for: globals, and room for
/// reductions.
pub(super) fn check(module: &Body, target: &TargetEnv, has_extended_subgroup_types: bool) -> Result {
    let mut memory = Memory::new(target);
    let mut result = Ok(());
    module.walk_nested(&mut |ir, op| {
        if result.is_ok() {
            result = add_variable(ir, op, &mut memory);
        }
        if result.is_ok() && !has_extended_subgroup_types {
            result = check_subgroup_types(ir, op);
        }
    });
    result
}

fn add_variable(ir: &Body, op: Op, memory: &mut Memory<'_>) -> Result {
    let global = op.cast::<spirv::GlobalVariableOp>(ir).map(|variable| variable.r#type(ir));
    let local = op.cast::<spirv::VariableOp>(ir).map(|variable| variable.pointer(ir).ty(ir));
    match global.or(local).and_then(|ty| SpirvType::of(ir, ty)) {
        Some(SpirvType::Pointer(held, class)) => memory.add(class, bytes(ir, held), op.location(ir)),
        _ => Ok(()),
    }
}

/// The size of a type that the conversion has made, and so nests only a little.
fn bytes(cx: &Context, ty: Type) -> i64 {
    match (SpirvType::of(cx, ty), StructType::of(cx, ty)) {
        (Some(SpirvType::Array(element, len, _)), _) => bytes(cx, element).saturating_mul(len.into()),
        (_, Some(parts)) => parts.members.iter().map(|member| bytes(cx, member.ty)).fold(0, i64::saturating_add),
        _ => signature::bytes(cx, ty).unwrap_or(0) as i64,
    }
}

fn check_subgroup_types(ir: &Body, op: Op) -> Result {
    use spirv::spec::Op as Code;
    let opcode = Instruction::of(op.def(ir)).filter(|own| own.set.import_name().is_none()).map(|own| own.opcode);
    let is_subgroup_op = opcode.and_then(Code::from_u32).is_some_and(|opcode| {
        (Code::GroupNonUniformElect..=Code::GroupNonUniformQuadSwap).contains(&opcode)
            || opcode == Code::GroupNonUniformRotateKHR
    });
    let is_plain = |ty: &Type| [Type::I1, Type::I32, Type::F32, Type::F64].contains(ty);
    let mut elements = op.results(ir).types().map(|ty| ty.element_or_self(ir));
    match elements.find(|ty| is_subgroup_op && !is_plain(ty)) {
        Some(ty) => Err(Diagnostic::error(
            op.location(ir),
            format!(
                "this Vulkan device lacks shaderSubgroupExtendedTypes, so a subgroup cannot exchange an {}; \
                 use 32 bits",
                ty.display(ir)
            ),
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shuffle(ty: &str, has_extended_types: bool) -> Result {
        let text = format!(
            "spirv.module Logical GLSL450 {{
               spirv.func @f(%x: {ty}, %lane: i32) \"None\" {{
                 %y = spirv.GroupNonUniformShuffle <Subgroup> %x, %lane : {ty}, i32
                 spirv.Return
               }}
             }}"
        );
        let module = Module::parse(
            &Context::new(tessir_engine::Registry::new().add_dialect(&tessir_spirv_dialects::spirv::DIALECT)),
            text,
        )
        .unwrap();
        check(module.body(), &TargetEnv::default(), has_extended_types)
    }

    #[test]
    fn subgroups_exchange_narrow_and_wide_types_only_with_the_feature() {
        for ty in ["i8", "i16", "i64", "f16", "vector<2xi8>"] {
            assert!(shuffle(ty, true).is_ok());
            assert!(shuffle(ty, false).unwrap_err().message().contains("shaderSubgroupExtendedTypes"));
        }
        for ty in ["i32", "f32", "f64", "vector<2xf32>"] {
            assert!(shuffle(ty, false).is_ok());
        }
    }
}

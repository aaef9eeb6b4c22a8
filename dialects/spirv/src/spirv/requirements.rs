//! What ops and types need of a device. Capabilities and extensions come from the grammar; versions are not in the
//! crate's copy of it, so they are listed here.

use std::fmt;
use std::ops::RangeInclusive;

use rspirv::dr::Operand;
use tessir_engine::arena::TypeList;
use tessir_engine::{Attr, Body, Context, HashSet, Op, OpDef, OpKind, Type};

use super::constraints::{component, length};
use super::spec::{self, Capability, StorageClass};
use super::{
    AtomicCompareExchangeWeakOp, EnumDef, Enumerant, ExtAtomicFAddOp, FuncOp, GlobalVariableOp, Instruction,
    InstructionSet, SpirvType, StructType, Version, decoration_named, element_at, linkage_parts, pointee,
};

/// The opcodes of the non-uniform group instructions, which came with SPIR-V 1.3.
const NON_UNIFORM: RangeInclusive<u32> =
    spec::Op::GroupNonUniformElect as u32..=spec::Op::GroupNonUniformQuadSwap as u32;

/// One thing that a device must offer.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Requirement {
    /// This version or a later one.
    MinVersion(Version),
    /// This version or an earlier one.
    MaxVersion(Version),
    /// One of these capabilities.
    AnyCapability(Vec<Capability>),
    /// One of these extensions.
    AnyExtension(Vec<&'static str>),
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MinVersion(version) => write!(f, "SPIR-V {} or later", version.keyword()),
            Self::MaxVersion(version) => write!(f, "SPIR-V {} or earlier", version.keyword()),
            Self::AnyCapability(any) => {
                write!(f, "the capability {}", any.iter().map(|one| one.keyword()).collect::<Vec<_>>().join(" or "))
            }
            Self::AnyExtension(any) => write!(f, "the extension {}", any.join(" or ")),
        }
    }
}

/// The version that made the extension `name` part of SPIR-V.
pub(super) fn core_since(name: &str) -> Option<Version> {
    Some(match name.strip_prefix("SPV_")? {
        "KHR_shader_draw_parameters"
        | "KHR_16bit_storage"
        | "KHR_device_group"
        | "KHR_multiview"
        | "KHR_storage_buffer_storage_class"
        | "KHR_variable_pointers" => Version::V1_3,
        "KHR_float_controls"
        | "KHR_no_integer_wrap_decoration"
        | "GOOGLE_decorate_string"
        | "GOOGLE_hlsl_functionality1" => Version::V1_4,
        "KHR_8bit_storage"
        | "EXT_descriptor_indexing"
        | "EXT_shader_viewport_index_layer"
        | "EXT_physical_storage_buffer"
        | "KHR_physical_storage_buffer"
        | "KHR_vulkan_memory_model" => Version::V1_5,
        "KHR_non_semantic_info"
        | "KHR_integer_dot_product"
        | "KHR_terminate_invocation"
        | "EXT_demote_to_helper_invocation" => Version::V1_6,
        _ => return None,
    })
}

/// The first version with a case that no extension offers.
fn first_version(case: &Operand) -> Option<Version> {
    use spec::ExecutionMode as Mode;
    Some(match *case {
        Operand::Capability(Capability::NamedBarrier | Capability::PipeStorage | Capability::SubgroupDispatch)
        | Operand::ExecutionMode(
            Mode::Initializer | Mode::Finalizer | Mode::SubgroupSize | Mode::SubgroupsPerWorkgroup,
        )
        | Operand::LoopControl(spec::LoopControl::DEPENDENCY_INFINITE) => Version::V1_1,
        Operand::Capability(own) if (Capability::GroupNonUniform..=Capability::GroupNonUniformQuad).contains(&own) => {
            Version::V1_3
        }
        Operand::ImageOperands(spec::ImageOperands::SIGN_EXTEND | spec::ImageOperands::ZERO_EXTEND)
        | Operand::Capability(Capability::MeshShadingEXT) => Version::V1_4,
        Operand::Capability(
            Capability::ShaderLayer | Capability::ShaderViewportIndex | Capability::VulkanMemoryModel,
        ) => Version::V1_5,
        Operand::Capability(Capability::UniformDecoration | Capability::CooperativeMatrixKHR)
        | Operand::ImageOperands(spec::ImageOperands::NONTEMPORAL) => Version::V1_6,
        _ => return None,
    })
}

#[derive(Default)]
struct List(Vec<Requirement>);

impl List {
    fn add(&mut self, requirement: Requirement) {
        let is_empty = matches!(&requirement, Requirement::AnyCapability(any) if any.is_empty())
            || matches!(&requirement, Requirement::AnyExtension(any) if any.is_empty());
        if !is_empty && !self.0.contains(&requirement) {
            self.0.push(requirement);
        }
    }

    /// Adds a capability, and what it needs itself.
    fn capability(&mut self, capability: Capability) {
        self.add(Requirement::AnyCapability(vec![capability]));
        for requirement in Requirement::of_capability(capability) {
            self.add(requirement);
        }
    }

    fn case(&mut self, case: &Operand) {
        if let Some(version) = first_version(case) {
            self.add(Requirement::MinVersion(version));
        }
        self.add(Requirement::AnyExtension(case.required_extensions()));
        self.add(Requirement::AnyCapability(case.required_capabilities()));
    }

    fn attr(&mut self, cx: &Context, attr: Attr) {
        if let Some((def, word)) = EnumDef::of_attr(cx, attr) {
            def.operands(word).for_each(|case| self.case(&case));
        } else if let Some((_, kind)) = linkage_parts(cx, attr) {
            self.case(&Operand::LinkageType(kind));
        }
    }

    fn instruction(&mut self, def: &'static OpDef) {
        let Some(instruction) = Instruction::of(def) else { return };
        if def == AtomicCompareExchangeWeakOp::DEF {
            self.add(Requirement::MaxVersion(Version::V1_3));
        }
        if instruction.set == InstructionSet::Core && NON_UNIFORM.contains(&instruction.opcode)
            || def == super::GroupNonUniformRotateKhrOp::DEF
        {
            self.add(Requirement::MinVersion(Version::V1_3));
        }
        // The grammar names an extension that brought group ops to shaders, which kernels have always had.
        if !instruction.capabilities.contains(&Capability::Groups) {
            self.add(Requirement::AnyExtension(instruction.extensions.to_vec()));
        }
        self.add(Requirement::AnyCapability(instruction.capabilities.to_vec()));
    }

    /// What an instruction needs because of the type that it works on.
    fn operand_type(&mut self, ir: &Body, op: Op) {
        let Some(ty) = op.operands(ir).types().next() else { return };
        if op.is::<ExtAtomicFAddOp>(ir) {
            self.capability(match pointee(ir, ty).and_then(Type::width) {
                Some(16) => Capability::AtomicFloat16AddEXT,
                Some(64) => Capability::AtomicFloat64AddEXT,
                _ => Capability::AtomicFloat32AddEXT,
            });
        } else if super::atomic::OPS.contains(&op.def(ir))
            && pointee(ir, ty).is_some_and(|ty| ty.is_integer() && ty.width() == Some(64))
        {
            self.capability(Capability::Int64Atomics);
        } else if Instruction::of(op.def(ir)).is_some_and(|own| own.capabilities.contains(&Capability::DotProduct)) {
            self.capability(match (length(ir, ty), component(ir, ty).width()) {
                (1, _) => Capability::DotProductInput4x8BitPacked,
                (4, Some(8)) => Capability::DotProductInput4x8Bit,
                _ => Capability::DotProductInputAll,
            });
        } else if op.is::<super::DotOp>(ir) && component(ir, ty) == Type::BF16 {
            self.capability(Capability::BFloat16DotProductKHR);
        }
    }

    fn scalar(&mut self, ty: Type, class: Option<StorageClass>) {
        use StorageClass::{Input, Output, PhysicalStorageBuffer, PushConstant, StorageBuffer, Uniform};
        if ty == Type::BF16 {
            self.capability(Capability::BFloat16TypeKHR);
        }
        self.capability(match (ty.width(), class) {
            (Some(8), Some(StorageBuffer | PhysicalStorageBuffer)) => Capability::StorageBuffer8BitAccess,
            (Some(8), Some(Uniform)) => Capability::UniformAndStorageBuffer8BitAccess,
            (Some(8), Some(PushConstant)) => Capability::StoragePushConstant8,
            (Some(16), Some(StorageBuffer | PhysicalStorageBuffer)) => Capability::StorageBuffer16BitAccess,
            (Some(16), Some(Uniform)) => Capability::UniformAndStorageBuffer16BitAccess,
            (Some(16), Some(PushConstant)) => Capability::StoragePushConstant16,
            (Some(16), Some(Input | Output)) => Capability::StorageInputOutput16,
            (Some(8), _) => Capability::Int8,
            (Some(16), _) if ty.is_integer() => Capability::Int16,
            (Some(64), _) if ty.is_integer() => Capability::Int64,
            _ if ty == Type::F16 => Capability::Float16,
            _ if ty == Type::F64 => Capability::Float64,
            _ => return,
        });
    }

    fn ty(
        &mut self,
        cx: &Context,
        ty: Type,
        class: Option<StorageClass>,
        seen: &mut HashSet<(Type, Option<StorageClass>)>,
    ) {
        if ty.is_number() {
            return self.scalar(ty, class);
        }
        if !seen.insert((ty, class)) {
            return;
        }
        let mut part = |list: &mut Self, ty, class| tessir_engine::recurse(|| list.ty(cx, ty, class, seen));
        match SpirvType::of(cx, ty) {
            Some(SpirvType::Pointer(pointee, own)) => {
                part(self, pointee, Some(own));
                return self.case(&Operand::StorageClass(own));
            }
            Some(SpirvType::Struct(_)) => {
                return StructType::of(cx, ty)
                    .unwrap_or_default()
                    .members
                    .iter()
                    .for_each(|member| part(self, member.ty, class));
            }
            Some(SpirvType::SampledImage(image)) => return part(self, image, class),
            Some(SpirvType::Image(image)) => {
                self.case(&Operand::Dim(image.dim));
                self.case(&Operand::ImageFormat(image.format));
                return part(self, image.element, None);
            }
            Some(SpirvType::RuntimeArray(..)) => self.capability(Capability::Shader),
            Some(SpirvType::Matrix(..)) => self.capability(Capability::Matrix),
            Some(SpirvType::CooperativeMatrix(..)) => self.capability(Capability::CooperativeMatrixKHR),
            None if length(cx, ty) > 4 => self.capability(Capability::Vector16),
            _ => {}
        }
        if let Some(element) = element_at(cx, ty, 0) {
            part(self, element, class);
        }
    }
}

impl Requirement {
    /// What every op of the kind `def` needs.
    pub fn of_kind(def: &'static OpDef) -> Vec<Self> {
        let mut list = List::default();
        list.instruction(def);
        list.0
    }

    /// What `op` needs with its attributes and decorations, beyond what [its types](Self::types_of) do.
    pub fn of_op(ir: &Body, op: Op) -> Vec<Self> {
        let mut list = List::default();
        if op.def(ir).dialect() != &super::DIALECT {
            return list.0;
        }
        list.operand_type(ir, op);
        list.instruction(op.def(ir));
        op.props(ir).iter().flatten().for_each(|&attr| list.attr(ir, attr));
        for decoration in op.attrs(ir).iter().filter_map(|entry| decoration_named(entry.name.bytes(ir))) {
            // `spec_id` and its kin are allowed wherever their op is; only an extension's decorations need more.
            list.add(Self::AnyExtension(Operand::Decoration(decoration).required_extensions()));
        }
        let name = op.cast::<GlobalVariableOp>(ir).and_then(|variable| variable.built_in(ir));
        if let Some(built_in) =
            name.and_then(|name| spec::BuiltIn::from_word(spec::BuiltIn::DEF.lookup(&name.text(ir))?))
        {
            list.add(Self::AnyCapability(Operand::BuiltIn(built_in).required_capabilities()));
        }
        list.0
    }

    /// The types that `op` uses: those of its operands and results, or of what it declares.
    pub fn types_of(ir: &Body, op: Op) -> TypeList {
        let mut types: TypeList = op.operands(ir).types().chain(op.results(ir).types()).collect();
        if let Some(func) = op.cast::<FuncOp>(ir) {
            types.extend(func.function_type(ir).inputs.iter().chain(func.function_type(ir).results).copied());
        }
        types.extend(
            op.cast::<GlobalVariableOp>(ir)
                .map(|variable| variable.r#type(ir))
                .or_else(|| super::spec_constant_type(ir, op)),
        );
        types
    }

    /// What a value of the type `ty` needs.
    pub fn of_type(cx: &Context, ty: Type) -> Vec<Self> {
        let mut list = List::default();
        list.ty(cx, ty, None, &mut HashSet::default());
        list.0
    }

    /// The version and the extension that a module needs to declare `capability`.
    pub fn of_capability(capability: Capability) -> Vec<Self> {
        let mut list = List::default();
        let case = Operand::Capability(capability);
        if let Some(version) = first_version(&case) {
            list.add(Self::MinVersion(version));
        }
        list.add(Self::AnyExtension(case.required_extensions()));
        list.0
    }
}

//! LLVM's types for those of the dialect.

use inkwell::types::AsTypeRef;
use tessir_engine::interned::{TypeKind, VectorType};
use tessir_engine::math::FloatKind;
use tessir_engine::{Diagnostic, Location, Op, Result, Type, Value, recurse};
use tessir_llvm_dialects::llvm::{LlvmType, Signature, StructType, TargetType, Types};

use super::Translator;
use super::raw::{self, Ty};

const MAX_INT_WIDTH: u32 = 1 << 23;
const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// `text` as a C string, without any zero bytes.
pub(super) fn c_string(text: &[u8]) -> std::ffi::CString {
    std::ffi::CString::new(text.iter().copied().filter(|&byte| byte != 0).collect::<Vec<_>>()).unwrap_or_default()
}

impl Translator<'_, '_> {
    /// The LLVM type for a value of type `ty`, which is used at `location`.
    #[inline]
    pub(super) fn ty(&mut self, ty: Type, location: Location) -> Result<Ty> {
        self.try_type(ty).ok_or_else(|| {
            Diagnostic::error(location, format!("the type '{}' has no translation to LLVM IR", ty.display(self.ir)))
        })
    }

    /// As [`Self::ty`], for a type that values can have.
    #[inline]
    pub(super) fn value_type(&mut self, ty: Type, location: Location) -> Result<Ty> {
        Some(self.ty(ty, location)?)
            .filter(|&translated| raw::has_values(translated))
            .ok_or_else(|| self.no_value_type(ty, location))
    }

    #[cold]
    pub(super) fn no_value_type(&self, ty: Type, location: Location) -> Diagnostic {
        Diagnostic::error(
            location,
            format!("a value of type '{}' has no translation to LLVM IR here", ty.display(self.ir)),
        )
    }

    #[inline]
    pub(super) fn type_of(&mut self, value: Value) -> Result<Ty> {
        match self.types.get(&value.ty(self.ir)) {
            Some(&known) if !known.is_null() && raw::has_values(known) => Ok(known),
            _ => self.value_type(value.ty(self.ir), value.location(self.ir)),
        }
    }

    #[inline]
    pub(super) fn result_type(&mut self, op: Op) -> Result<Ty> {
        self.type_of(op.result_at(self.ir, 0))
    }

    /// As [`Self::ty`], for a type whose size is needed.
    pub(super) fn sized_type(&mut self, ty: Type, location: Location) -> Result<Ty> {
        let translated = Some(self.ty(ty, location)?).filter(|&translated| raw::is_sized(translated));
        translated.ok_or_else(|| {
            Diagnostic::error(
                location,
                format!("the type '{}' has no size, so it cannot be in memory", ty.display(self.ir)),
            )
        })
    }

    pub(super) fn function_type(&mut self, signature: Signature<'_>, location: Location) -> Result<Ty> {
        let result = signature.result.map_or(Ok(raw::void_type(self.cx())), |ty| self.ty(ty, location))?;
        let params: Vec<Ty> = signature.params.iter().map(|ty| self.ty(ty, location)).collect::<Result<_>>()?;
        Ok(raw::function_type(result, &params, signature.variadic))
    }

    pub(super) fn try_type(&mut self, ty: Type) -> Option<Ty> {
        if let Some(&known) = self.types.get(&ty) {
            // A named struct is entered as null while its fields are translated, and cannot hold itself.
            return (!known.is_null()).then_some(known);
        }
        let translated = recurse(|| self.new_type(ty))?;
        self.types.insert(ty, translated);
        Some(translated)
    }

    fn fields(&mut self, fields: Types<'_>) -> Option<Vec<Ty>> {
        fields.iter().map(|field| self.part(field)).collect()
    }

    /// The type of a field or an element.
    fn part(&mut self, ty: Type) -> Option<Ty> {
        self.try_type(ty)
            .filter(|&part| raw::has_values(part) && !matches!(LlvmType::of(self.ir, ty), Some(LlvmType::X86Amx)))
    }

    fn target_type(&mut self, target: TargetType<'_>) -> Option<Ty> {
        let ir = self.ir;
        let params = target.params.iter().flatten();
        let types: Vec<Ty> =
            params.clone().filter_map(|param| param.as_type()).map(|ty| self.try_type(ty)).collect::<Option<_>>()?;
        let numbers: Vec<u32> = params.filter_map(|param| Some(param.as_i64(ir)? as u32)).collect();
        // LLVM lays this one out from its parameters, and takes them on trust.
        let is_unchecked = target.name.is(ir, "riscv.vector.tuple") && !types.iter().all(|&ty| raw::is_scalable(ty));
        Some(raw::target_type(self.cx(), target.name.bytes(ir), &types, &numbers))
            .filter(|ty| !ty.is_null() && !is_unchecked)
    }

    fn new_type(&mut self, ty: Type) -> Option<Ty> {
        let ir = self.ir;
        let cx = self.cx();
        let context = self.context;
        Some(match (ty.kind(ir), LlvmType::of(ir, ty)) {
            (TypeKind::Integer(width @ 1..=MAX_INT_WIDTH, _), _) => raw::int_type(cx, width),
            (TypeKind::Float(FloatKind::F16), _) => context.f16_type().as_type_ref(),
            (TypeKind::Float(FloatKind::BF16), _) => context.bf16_type().as_type_ref(),
            (TypeKind::Float(FloatKind::F32), _) => context.f32_type().as_type_ref(),
            (TypeKind::Float(FloatKind::F64), _) => context.f64_type().as_type_ref(),
            (TypeKind::Float(FloatKind::F80), _) => context.x86_f80_type().as_type_ref(),
            (TypeKind::Float(FloatKind::F128), _) => context.f128_type().as_type_ref(),
            (TypeKind::Vector(VectorType { shape: &[len], scalable: &[scalable], element }), _) => {
                raw::vector_type(self.try_type(element)?, len.try_into().ok().filter(|&len| len > 0)?, scalable)
            }
            (_, Some(LlvmType::Pointer(space @ ..=MAX_ADDRESS_SPACE))) => raw::pointer_type(cx, space),
            (_, Some(LlvmType::Array(len, element))) => raw::array_type(self.part(element)?, len),
            (_, Some(LlvmType::Struct(StructType { name: None, fields, packed, .. }))) => {
                raw::struct_type(cx, &self.fields(fields?)?, packed)
            }
            (_, Some(LlvmType::Struct(StructType { name: Some(name), fields, packed, .. }))) => {
                let named = raw::named_struct_type(cx, &c_string(name.bytes(ir)));
                self.types.insert(ty, std::ptr::null_mut());
                if let Some(fields) = fields {
                    raw::set_fields(named, &self.fields(fields)?, packed);
                }
                named
            }
            (_, Some(LlvmType::Function(signature))) => self.function_type(signature, Location::UNKNOWN).ok()?,
            (_, Some(LlvmType::Target(target))) => self.target_type(target)?,
            (_, Some(LlvmType::Void)) => raw::void_type(cx),
            (_, Some(LlvmType::Token)) => raw::token_type(cx),
            (_, Some(LlvmType::Label)) => raw::label_type(cx),
            (_, Some(LlvmType::Metadata)) => context.metadata_type().as_type_ref(),
            (_, Some(LlvmType::X86Amx)) => raw::amx_type(cx),
            (_, Some(LlvmType::PpcFp128)) => context.ppc_f128_type().as_type_ref(),
            _ => return None,
        })
    }
}

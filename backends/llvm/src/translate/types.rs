//! LLVM's types for those of the dialect.

use inkwell::types::AsTypeRef;
use tessir_dialects::llvm::{LlvmType, Signature, StructType, Types};
use tessir_engine::math::FloatKind;
use tessir_engine::{Diagnostic, Location, Result, Type, TypeKind, VectorType, recurse};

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
    pub(super) fn ty(&mut self, ty: Type, location: Location) -> Result<Ty> {
        self.try_type(ty).ok_or_else(|| {
            Diagnostic::error(location, format!("the type '{}' has no translation to LLVM IR", ty.display(self.ir)))
        })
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
        fields.iter().map(|field| self.try_type(field)).collect()
    }

    fn new_type(&mut self, ty: Type) -> Option<Ty> {
        let (ir, cx, context) = (self.ir, self.cx(), self.context);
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
            (_, Some(LlvmType::Array(len, element))) => raw::array_type(self.try_type(element)?, len),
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
            _ => return None,
        })
    }
}

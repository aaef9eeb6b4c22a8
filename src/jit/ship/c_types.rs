//! How C sees an argument or a result.

use tessir_engine::interned::{MemRefType, Signedness};
use tessir_engine::{Context, DYNAMIC, Type};

use crate::jit::AnyTensor;

/// A number, or the elements of a tensor or a memref.
pub(super) struct Passed {
    /// The C type of an element, or of each part of a complex one.
    pub(super) c_type: String,
    /// The bytes of an element.
    pub(super) size: usize,
    /// `None` for a number.
    pub(super) shape: Option<Vec<i64>>,
    pub(super) is_memref: bool,
    pub(super) is_boolean: bool,
    /// Its type in words that cannot end a comment.
    pub(super) description: String,
}

impl Passed {
    pub(super) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let element = ty.element_or_self(cx);
        let size = AnyTensor::element_size(cx, element)?;
        let number = element.as_complex(cx).unwrap_or(element);
        let width = number.constant_width().filter(|&width| width <= 64)?;
        let is_bits = number.is_float() && ![Type::F32, Type::F64].contains(&number);
        let c_type = match number {
            Type::I1 => "bool".into(),
            Type::F32 => "float".into(),
            Type::F64 => "double".into(),
            _ if is_bits || number.signedness() == Some(Signedness::Unsigned) => format!("uint{width}_t"),
            _ => format!("int{width}_t"),
        };
        let is_plain = |memref: MemRefType<'_>| memref.has_identity_layout(cx) && memref.memory_space.is_none();
        let is_memref = ty.as_memref(cx).is_some_and(is_plain);
        let shape = match ty.shape(cx) {
            Some(shape) if is_memref || ty.as_tensor(cx).is_some() => Some(shape.to_vec()),
            None if ty == number && !is_bits => None,
            _ => return None,
        };

        let mut description = element.display(cx).to_string();
        if let Some(shape) = &shape {
            let sizes = shape.iter().map(|&size| if size == DYNAMIC { "?x".into() } else { format!("{size}x") });
            let kind = if is_memref { "memref" } else { "tensor" };
            description = format!("{kind}<{}{description}>", sizes.collect::<String>());
        }
        for (holds, note) in [
            (is_bits, ", as the bits of each number"),
            (number != element, ", as real and imaginary parts in turn"),
            (is_memref, ", which the function may write"),
        ] {
            description += if holds { note } else { "" };
        }
        Some(Self { c_type, size, shape, is_memref, is_boolean: element == Type::I1, description })
    }

    /// The dimensions whose size is not in the type.
    pub(super) fn dynamic_dims(&self) -> impl Iterator<Item = usize> {
        self.shape.iter().flatten().enumerate().filter(|&(_, &size)| size == DYNAMIC).map(|(dim, _)| dim)
    }

    pub(super) fn is_dynamic(&self) -> bool {
        self.dynamic_dims().next().is_some()
    }

    /// How many words the compiled function has for it.
    pub(super) fn words(&self) -> usize {
        self.shape.as_ref().map_or(1, |shape| SIZES + 2 * shape.len())
    }
}

/// Where the sizes start in a descriptor, after two pointers and an offset.
pub(super) const SIZES: usize = 3;

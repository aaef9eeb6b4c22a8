//! Tokens, handles of sparse libraries, and matrices spread over a subgroup.

use tessir_engine::interned::{Signedness, TypeKind};
use tessir_engine::math::FloatKind;
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Context, Result, Type, TypeDef};

use super::DIALECT;

macro_rules! handles {
    ($($(#[$doc:meta])* $function:ident $def:ident $name:literal;)*) => {
        $(
            static $def: TypeDef = TypeDef::new(&DIALECT, $name, |p| Ok($function(p)), |_, _| {});

            $(#[$doc])*
            pub fn $function(cx: &Context) -> Type {
                Type::dialect(cx, &$def, &[])
            }
        )*

        pub(super) const TYPES: &[&TypeDef] = &[$(&$def,)* &MATRIX];

        /// Whether `ty` is a token or a handle of a sparse library.
        pub fn is_handle(cx: &Context, ty: Type) -> bool {
            matches!(ty.kind(cx), TypeKind::Dialect(def, ..) if [$(&$def),*].contains(&def))
        }
    };
}

handles! {
    /// `!gpu.async.token`, which is ready when the op that gave it is done.
    token TOKEN "gpu.async.token";
    /// `!gpu.sparse.dntensor_handle`.
    dense_tensor DENSE_TENSOR "gpu.sparse.dntensor_handle";
    /// `!gpu.sparse.spmat_handle`.
    sparse_matrix SPARSE_MATRIX "gpu.sparse.spmat_handle";
    /// `!gpu.sparse.spgemmop_handle`.
    sparse_product SPARSE_PRODUCT "gpu.sparse.spgemmop_handle";
}

static MATRIX: TypeDef = TypeDef::new(&DIALECT, "gpu.mma_matrix", parse_matrix, print_matrix);

/// The place of a matrix in `C += A * B`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MatrixRole {
    /// The left factor.
    A,
    /// The right factor.
    B,
    /// The accumulator.
    C,
}

const ROLES: [(MatrixRole, &str); 3] = [(MatrixRole::A, "AOp"), (MatrixRole::B, "BOp"), (MatrixRole::C, "COp")];

/// The parts of `!gpu.mma_matrix<16x16xf16, "AOp">`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MatrixType {
    /// The numbers of rows and of columns.
    pub shape: [i64; 2],
    /// The elements' type.
    pub element: Type,
    /// Its place in a product.
    pub role: MatrixRole,
}

impl MatrixType {
    /// The parts of `ty`, if it is a matrix.
    pub fn of(cx: &Context, ty: Type) -> Option<Self> {
        let &[Some(shape), Some(element), Some(role)] = ty.params(cx, &MATRIX)? else { return None };
        let role = ROLES.get(usize::try_from(role.as_i64(cx)?).ok()?)?.0;
        Some(Self { shape: shape.as_i64_array(cx)?.try_into().ok()?, element: element.as_type()?, role })
    }

    /// The type with these parts.
    pub fn ty(self, cx: &Context) -> Type {
        let params =
            [Attr::i64_array(cx, &self.shape), self.element.into(), Attr::int(cx, Type::I64, self.role as i64)];
        Type::dialect(cx, &MATRIX, &params.map(Some))
    }
}

/// Whether `ty` is `si8` or `ui8`.
pub(super) fn is_byte(ty: Type) -> bool {
    ty.width() == Some(8) && matches!(ty.signedness(), Some(Signedness::Signed | Signedness::Unsigned))
}

pub(super) fn is_matrix_float(ty: Type) -> bool {
    matches!(ty.as_float(), Some(FloatKind::F16 | FloatKind::F32 | FloatKind::F64))
}

fn parse_matrix(p: &mut Parser<'_>) -> Result<Type> {
    let offset = p.offset();
    p.expect(TokenKind::Less)?;
    let shape = p.dimension_list(false)?;
    let element = p.ty()?;
    p.expect(TokenKind::Comma)?;
    let role = p.string()?;
    p.expect(TokenKind::Greater)?;
    let error = |message: &str| p.error_at(offset, format!("a '!gpu.mma_matrix' {message}"));
    let role =
        ROLES.iter().find(|known| role.is(p, known.1)).ok_or_else(|| error("is an \"AOp\", \"BOp\" or \"COp\""))?.0;
    let shape = shape[..].try_into().map_err(|_| error("has two dimensions"))?;
    if !(is_byte(element) || is_matrix_float(element) || element.is_integer() && element.width() == Some(32)) {
        return Err(error("holds si8, ui8, i32, f16, f32 or f64"));
    }
    Ok(MatrixType { shape, element, role }.ty(p))
}

fn print_matrix(p: &mut AttrPrinter<'_>, ty: Type) {
    let Some(matrix) = MatrixType::of(p, ty) else { return };
    p.char(b'<');
    for size in matrix.shape {
        p.int(size);
        p.char(b'x');
    }
    p.ty(matrix.element);
    p.str(", ");
    p.string(ROLES[matrix.role as usize].1.as_bytes());
    p.char(b'>');
}

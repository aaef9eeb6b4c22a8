//! Keeps the data of large constants out of LLVM. The compiled code reads it where the parser has put it.

use std::ffi::c_void;

use tessir_engine::interfaces::Visibility;
use tessir_engine::interned::{AttrKind, DenseElements, element_count};
use tessir_engine::text::Resources;
use tessir_engine::{Attr, Body, Context, Module, Op, Type};
use tessir_llvm::jit::Data;

use crate::dialects::llvm::{self, Linkage, LlvmType};
use crate::dialects::memref;

/// Shorter data stays in the code, where LLVM can fold reads of it.
const SHORTEST: usize = 256;

/// The data of the constants that a module only declares. Code that is linked against them must not outlive this.
pub struct Weights {
    constants: Vec<Constant>,
    cx: Context,
    resources: Resources,
}

struct Constant {
    name: String,
    value: Attr,
    alignment: usize,
}

/// A constant global that is a dense array.
struct Array {
    value: Attr,
    element: Type,
    count: usize,
    alignment: Option<i64>,
}

impl Array {
    fn of_memref(ir: &Body, global: memref::GlobalOp) -> Option<Self> {
        let ty = global.ty(ir).as_memref(ir).filter(|ty| ty.has_identity_layout(ir) && ty.memory_space.is_none())?;
        Some(Self {
            value: global.initial_value(ir).filter(|_| global.constant(ir))?,
            element: ty.element,
            count: element_count(ty.shape)?.try_into().ok()?,
            alignment: global.alignment(ir),
        })
    }

    fn of_llvm(ir: &Body, global: llvm::GlobalOp) -> Option<Self> {
        let is_plain = global.constant(ir)
            && [Linkage::Private, Linkage::Internal, Linkage::External].contains(&global.linkage(ir))
            && global.link_visibility(ir) == llvm::SymbolVisibility::Default
            && global.addr_space(ir) == 0
            && !global.thread_local(ir)
            && global.section(ir).is_none()
            && global.comdat(ir).is_none();
        let (element, count) = leaves(ir, global.global_type(ir))?;
        Some(Self { value: global.value(ir).filter(|_| is_plain)?, element, count, alignment: global.alignment(ir) })
    }
}

/// The type that is innermost in the nested arrays `ty`, and how many of that they hold.
fn leaves(cx: &Context, mut ty: Type) -> Option<(Type, usize)> {
    let mut count = 1_usize;
    while let Some(LlvmType::Array(len, inner)) = LlvmType::of(cx, ty) {
        count = count.checked_mul(len.try_into().ok()?)?;
        ty = inner;
    }
    Some((ty, count))
}

impl Weights {
    /// Makes a declaration of each large constant `memref.global` and `llvm.mlir.global` at the top of `module`.
    pub fn take(module: &mut Module) -> Self {
        let mut weights = Self { resources: module.resources().clone(), ..Self::none(module) };
        let ir = module.body_mut();
        let ops: Vec<Op> = ir.entry().into_iter().flat_map(|block| block.ops(ir)).collect();
        // An alias needs a definition.
        let has_aliases = ops.iter().any(|op| op.is::<llvm::AliasOp>(ir));
        for op in ops {
            if let Some(global) = op.cast::<memref::GlobalOp>(ir) {
                if Array::of_memref(ir, global).and_then(|array| weights.add(ir, op, &array)).is_some() {
                    global.set_initial_value(ir, None);
                    ir.set_visibility(op, Visibility::Public);
                }
            } else if let Some(global) = op.cast::<llvm::GlobalOp>(ir).filter(|_| !has_aliases)
                && Array::of_llvm(ir, global).and_then(|array| weights.add(ir, op, &array)).is_some()
            {
                global.set_value(ir, None).set_linkage(ir, Linkage::External).set_dso_local(ir, false);
            }
        }
        weights
    }

    /// Gives one dimension to the large arrays that stay in `module`, such as those that it writes. This comes after
    /// the lowering to the `llvm` dialect. LLVM makes an object of each innermost array, and weights have millions.
    pub fn flatten_rest(module: &mut Module) {
        let ir = module.body_mut();
        let ops = ir.entry().into_iter().flat_map(|block| block.ops(ir));
        for global in ops.filter_map(|op| op.cast::<llvm::GlobalOp>(ir)).collect::<Vec<_>>() {
            let is_dense = |value: Attr| matches!(value.kind(ir), AttrKind::Dense(_) | AttrKind::DenseResource(..));
            if let Some((element, count)) = leaves(ir, global.global_type(ir))
                && count >= SHORTEST
                && global.value(ir).is_some_and(is_dense)
            {
                let flat = llvm::array(ir, count as u64, element);
                global.set_global_type(ir, flat);
            }
        }
    }

    /// Before any constant has been taken.
    fn none(module: &Module) -> Self {
        Self { constants: Vec::new(), cx: module.ir().context().clone(), resources: Resources::default() }
    }

    /// The name and the address of each.
    pub fn symbols(&self) -> impl Iterator<Item = (&str, *const c_void)> {
        self.data().map(|data| (data.name, data.bytes.as_ptr().cast()))
    }

    pub(super) fn data(&self) -> impl Iterator<Item = Data<'_>> {
        self.constants.iter().map(|constant| {
            let (_, bytes) = self.parsed(constant.value).expect("it had data when it was added");
            Data { name: &constant.name, bytes, alignment: constant.alignment }
        })
    }

    /// The type and the bytes of `value`.
    fn parsed(&self, value: Attr) -> Option<(Type, &[u8])> {
        match value.kind(&self.cx) {
            AttrKind::Dense(dense) => Some((dense.ty, dense.data)),
            AttrKind::DenseResource(ty, name) => Some((ty, self.resources.blob(name.bytes(&self.cx))?)),
            _ => None,
        }
    }

    /// Takes the data of `global`, if it is long and is in memory as the code will read it.
    fn add(&mut self, ir: &Body, global: Op, array: &Array) -> Option<()> {
        let (ty, data) = self.parsed(array.value)?;
        let stored = ty.element(ir)?;
        let is_stored = stored == array.element || stored.is_index() && array.element == Type::I64;
        // Other elements are padded in memory.
        let size = DenseElements::element_size(ir, stored).filter(|size| is_stored && size.is_power_of_two())?;
        array.count.checked_mul(size).filter(|&len| len == data.len() && len >= SHORTEST)?;
        // LLVM would align a large array to a vector register, and a program may count on that.
        let alignment = usize::try_from(array.alignment.unwrap_or(16)).ok()?.max(size);
        (alignment.is_power_of_two() && data.as_ptr().addr().is_multiple_of(alignment)).then_some(())?;
        let name = str::from_utf8(global.symbol_name(ir)?.bytes(ir)).ok()?;
        (!name.is_empty() && !name.contains(['\0', '\u{1}']) && !name.starts_with("llvm.")).then_some(())?;
        self.constants.push(Constant { name: name.to_owned(), value: array.value, alignment });
        Some(())
    }
}

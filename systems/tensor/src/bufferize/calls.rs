//! What callers need to know of a function: its signature on memrefs, and what it does to them.

use tessir_core_dialects::func::FuncOp;
use tessir_engine::{Attr, Body, HashMap, Ident, Result, Type};
use tessir_tensor_dialects::bufferization::{ACCESS, Access, BUFFER_LAYOUT, WRITABLE};

use super::layout;
use super::options::Options;

/// The functions of a module that take or return tensors, by name.
pub(super) type Callees = HashMap<Ident, Callee>;

pub(super) struct Callee {
    pub(super) inputs: Vec<Type>,
    pub(super) results: Vec<Type>,
    pub(super) effects: Effects,
}

#[derive(Default)]
pub(super) struct Effects {
    /// Whether it reads, and whether it writes, each argument.
    pub(super) arguments: Vec<[bool; 2]>,
    /// This may end before the results that are no tensors.
    pub(super) results: Vec<Behind>,
}

/// The buffers that may be behind a result.
#[derive(Default)]
pub(super) struct Behind {
    /// The argument of which it is the same view, and whether that holds whatever the layouts are.
    pub(super) same_as: Option<usize>,
    pub(super) is_exact: bool,
    /// The arguments whose buffers it may be in.
    pub(super) arguments: Vec<usize>,
    pub(super) earlier_result: Option<usize>,
    pub(super) is_read_only: bool,
}

fn argument_attr(ir: &Body, func: FuncOp, position: usize, name: &str) -> Option<Attr> {
    func.arg_attrs(ir)?.get(position)?.get(ir, name)
}

/// For each argument of `func`, whether its buffer may be written.
pub(super) fn writable_arguments(ir: &Body, func: FuncOp) -> Vec<bool> {
    let stated = |position| argument_attr(ir, func, position, WRITABLE).and_then(|attr| attr.as_bool());
    (0..func.function_type(ir).inputs.len()).map(|position| stated(position).unwrap_or(true)).collect()
}

impl Callee {
    /// What can be assumed of `func` without looking at its body.
    ///
    /// # Errors
    /// If a tensor has no memory space, and the options allow no default.
    pub(super) fn assumed(ir: &Body, func: FuncOp, options: &Options<'_>) -> Result<Self> {
        let signature = func.function_type(ir);
        let convert = |ty: Type| -> Result<Type> {
            if !ty.is_tensor(ir) {
                return Ok(ty);
            }
            let space = layout::default_space(ir, ty, options, func.location(ir))?;
            Ok(layout::buffer_type(ir, ty, options.boundary_layout, space))
        };
        let mut inputs: Vec<Type> = signature.inputs.iter().copied().map(convert).collect::<Result<_>>()?;
        let results = signature.results.iter().copied().map(convert).collect::<Result<_>>()?;

        let mut effects = Effects::default();
        let mut tensors = Vec::new();
        for (position, ty) in signature.inputs.iter().enumerate() {
            let stated = argument_attr(ir, func, position, ACCESS).and_then(|attr| Access::of(ir, attr));
            effects.arguments.push(stated.map_or([true; 2], |access| [access.reads, access.writes]));
            tensors.extend(ty.is_tensor(ir).then_some(position));
            let stated = argument_attr(ir, func, position, BUFFER_LAYOUT).filter(|_| ty.is_tensor(ir));
            if let Some((layout, memref)) = stated.zip(inputs[position].as_memref(ir)) {
                inputs[position] = Type::memref(ir, memref.shape, memref.element, Some(layout), memref.memory_space);
            }
        }
        let first = signature.results.iter().position(|ty| ty.is_tensor(ir));
        let behind = |position| Behind {
            arguments: tensors.clone(),
            earlier_result: first.filter(|&first| first < position),
            // A body that has yet to be analysed may return a constant.
            is_read_only: !func.is_declaration(ir),
            ..Behind::default()
        };
        effects.results = (0..signature.results.len()).map(behind).collect();
        Ok(Self { inputs, results, effects })
    }
}

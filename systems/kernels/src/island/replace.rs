//! Replaces an island by the call of its program.

use indexmap::IndexSet;
use tessir_core_dialects::arith::{self, ConstantOp};
use tessir_core_dialects::memref::ExtractAlignedPointerAsIndexOp;
use tessir_core_dialects::{func, mixed};
use tessir_engine::*;
use tessir_llvm_dialects::llvm;
use tessir_tensor_dialects::bufferization::{AllocTensorOp, ToBufferOp, ToTensorOp};
use tessir_tensor_dialects::tensor::{self, DimOp, shape_of};

use super::import::{Importer, Scalar};
use super::support::machine_type;
use super::{Define, Members};
use crate::formula::{Size, Symbol};
use crate::plan::{Storage, Target};

/// Builds the values of symbols and sizes at one place, each once.
struct Scalars<'a> {
    symbols: &'a IndexSet<Scalar>,
    built: HashMap<Symbol, Value>,
}

impl<'a> Scalars<'a> {
    fn new(symbols: &'a IndexSet<Scalar>) -> Self {
        Self { symbols, built: HashMap::default() }
    }

    fn symbol(&mut self, b: &mut Builder<'_>, symbol: Symbol) -> Value {
        if let Some(&known) = self.built.get(&symbol) {
            return known;
        }
        let value = match &self.symbols[symbol.0] {
            &Scalar::Value(value) => value,
            &Scalar::Dim(source, dim) => {
                let size = tensor::dim(b, source, dim);
                mixed::to_value(b, size)
            }
            Scalar::Size(size) => recurse(|| self.size(b, size)),
        };
        self.built.insert(symbol, value);
        value
    }

    fn size(&mut self, b: &mut Builder<'_>, size: &Size) -> Value {
        let mut sum = None;
        for (factors, multiple) in size.terms() {
            let mut values: Vec<Value> = factors.iter().map(|&factor| self.symbol(b, factor)).collect();
            if multiple != 1 || values.is_empty() {
                values.push(ConstantOp::index(b, multiple));
            }
            let term = values.into_iter().reduce(|lhs, rhs| arith::MulIOp::emit(b, lhs, rhs));
            sum = sum.into_iter().chain(term).reduce(|lhs, rhs| arith::AddIOp::emit(b, lhs, rhs));
        }
        sum.unwrap_or_else(|| ConstantOp::index(b, 0))
    }
}

fn as_word(b: &mut Builder<'_>, value: Value) -> Value {
    if value.ty(b) == Type::INDEX { arith::IndexCastOp::emit(b, Type::I64, value) } else { value }
}

fn buffer_of(b: &mut Builder<'_>, tensor: Value, is_read_only: bool) -> Value {
    let ty = Type::memref(b, shape_of(b, tensor), tensor.ty(b).element_or_self(b), None, None);
    ToBufferOp::build(b, ty, tensor).set_read_only(b, is_read_only).buffer(b)
}

/// The builder stands after the last of `members`, and before the first other use of what they make.
pub(super) fn replace(b: &mut Builder<'_>, members: &Members, target: Target<'_>, define: &mut Define<'_>) {
    let mut importer = Importer::run(b, members, target);
    let dims: Vec<DimOp> = members.keys().filter_map(|op| op.cast(b)).collect();
    let dims: Vec<(DimOp, Size)> =
        dims.into_iter().map(|dim| (dim, importer.dim(dim).expect("it asks for a dimension that exists"))).collect();
    let Importer { planner, tensors, symbols, outside, repeated, .. } = importer;
    let symbol_type = |scalar: &Scalar| match *scalar {
        Scalar::Value(value) => machine_type(value.ty(b)),
        Scalar::Dim(..) | Scalar::Size(_) => Type::I64,
    };
    let program = planner.finish(symbols.iter().map(symbol_type).collect());

    // In the order of the ops, so that what is built for one serves the later ones.
    let mut scalars = Scalars::new(&symbols);
    for (dim, size) in dims {
        let new = scalars.size(&mut b.at(Position::Before(*dim)), &size);
        let old = dim.result(b);
        b.replace_uses(old, new);
    }

    let is_for_device = matches!(target, Target::Device(_));
    let mut arguments = Vec::new();
    let mut results = Vec::new();
    for &buffer in &program.parameters {
        let value = outside[&buffer];
        let memref = if program.storage(buffer) == Storage::Result {
            let dynamic = shape_of(b, value).to_vec().into_iter().zip(&tensors[&value].shape);
            let sizes: Vec<Value> =
                dynamic.filter(|&(declared, _)| declared == DYNAMIC).map(|(_, size)| scalars.size(b, size)).collect();
            let ty = value.ty(b);
            let fresh = AllocTensorOp::emit(b, ty, &sizes, None, None);
            let memref = buffer_of(b, fresh, false);
            results.push((value, memref));
            memref
        } else {
            buffer_of(b, value, true)
        };
        let argument = if is_for_device { memref } else { ExtractAlignedPointerAsIndexOp::emit(b, memref) };
        arguments.push(as_word(b, argument));
    }
    for symbol in (0..symbols.len()).map(Symbol) {
        let value = scalars.symbol(b, symbol);
        arguments.push(as_word(b, value));
    }
    if !program.steps.is_empty() {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty(b)).collect();
        let name = define(program, &types);
        if is_for_device {
            func::CallOp::build(b, &[], &arguments, name);
        } else {
            llvm::CallOp::direct(b, None, name, &arguments);
        }
    }
    for (old, memref) in results {
        let ty = old.ty(b);
        let new = ToTensorOp::build(b, ty, memref).set_restrict(b, true).set_writable(b, true).result(b);
        b.replace_uses(old, new);
    }
    members.keys().rev().for_each(|&op| b.erase(op));
    for op in repeated.into_iter().rev() {
        if op.is_live(b) && op.is_unused(b) {
            b.erase(op);
        }
    }
}

//! Insertions into structs, arrays and vectors.
//!
//! LLVM folds an insertion into a constant to a whole new constant, which it keeps. So a chain that fills a large
//! constant is gathered, and built once at its end.

use smallvec::SmallVec;
use tessir_engine::{Context, Op, Result, Type, Value, recurse};
use tessir_llvm_dialects::llvm::{InsertElementOp, InsertValueOp, LlvmType, element_at};

use super::Translator;
use super::raw::{self, Val};

/// A type with more parts is large.
const MOST_COPIED: u64 = 32;

/// The position of a part, and the constant for it.
pub(super) type Insertion = (SmallVec<[u32; 4]>, Val);

pub(super) fn insert_value(op: InsertValueOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let [whole, part] = t.operands(*op)?;
    let path = t.path(*op, op.position(t.ir))?;
    Ok(match t.gather(*op, whole, Some(&path), part) {
        Gathered::Done(result) => result,
        Gathered::Into(_) if path.is_empty() => part,
        Gathered::Into(whole) => raw::insert_value(t.b(), whole, part, &path),
    })
}

pub(super) fn insert_element(op: InsertElementOp, t: &mut Translator<'_, '_>) -> Result<Val> {
    let ir = t.ir;
    let [whole, part, index] = t.operands(*op)?;
    let lanes = part_count(ir, op.res(ir).ty(ir));
    let lane = raw::small_constant(index).filter(|&lane| lane < lanes).map(|lane| [lane as u32]);
    Ok(match t.gather(*op, whole, lane.as_ref().map(|lane| &lane[..]), part) {
        Gathered::Done(result) => result,
        Gathered::Into(whole) => raw::insert_element(t.b(), whole, part, index),
    })
}

enum Gathered {
    /// This stands for the op's result.
    Done(Val),
    /// The op is still to be translated, as an insertion into this.
    Into(Val),
}

/// The number of parts of a struct, an array or a vector of fixed size.
fn part_count(cx: &Context, ty: Type) -> u64 {
    match LlvmType::of(cx, ty) {
        Some(LlvmType::Array(len, _)) => len,
        Some(LlvmType::Struct(parts)) => parts.fields.map_or(0, |fields| fields.iter().len() as u64),
        _ => ty.as_vector(cx).filter(|vector| vector.scalable == [false]).map_or(0, |vector| vector.shape[0] as u64),
    }
}

fn part_type(cx: &Context, ty: Type, index: u32) -> Option<Type> {
    ty.as_vector(cx).map(|vector| vector.element).or_else(|| element_at(cx, ty, &[index.into()]))
}

/// Whether an insertion at `path` of a `ty` copies a large type.
fn copies_much(cx: &Context, mut ty: Type, path: &[u32]) -> bool {
    path.iter().any(|&index| {
        let is_large = part_count(cx, ty) > MOST_COPIED;
        ty = part_type(cx, ty, index).unwrap_or(ty);
        is_large
    })
}

impl Translator<'_, '_> {
    /// Adds the insertion `op` to its chain. Inside a chain, a result stands for the constant that the chain starts
    /// from, and only the next link sees it.
    fn gather(&mut self, op: Op, whole: Val, path: Option<&[u32]>, part: Val) -> Gathered {
        if !raw::is_constant(whole) {
            return Gathered::Into(whole);
        }
        let ir = self.ir;
        let result = op.result_at(ir, 0);
        let ty = result.ty(ir);
        let mut chain = self.insertions.remove(&op.operand(ir, 0)).unwrap_or_default();
        let joins = |path: &&[u32]| {
            !path.is_empty() && raw::is_constant(part) && (!chain.is_empty() || copies_much(ir, ty, path))
        };
        let Some(path) = path.filter(joins) else {
            return Gathered::Into(self.with_insertions(whole, ty, &mut chain, 0));
        };
        chain.push((path.into(), part));
        if self.is_inner_link(op, result) {
            self.insertions.insert(result, chain);
            return Gathered::Done(whole);
        }
        Gathered::Done(self.with_insertions(whole, ty, &mut chain, 0))
    }

    /// Whether all that happens to `result` is a later insertion into it, in the block of `op`.
    fn is_inner_link(&self, op: Op, result: Value) -> bool {
        let ir = self.ir;
        result.single_use(ir).is_some_and(|next| {
            next.index == 0
                && next.op.def(ir) == op.def(ir)
                && next.op.block(ir) == op.block(ir)
                && op.is_before(ir, next.op)
        })
    }

    /// The constant `whole`, of type `ty`, after `insertions` in their order. Their paths lead to it in `depth` steps.
    fn with_insertions(&mut self, mut whole: Val, ty: Type, mut insertions: &mut [Insertion], depth: usize) -> Val {
        if let Some(last) = insertions.iter().rposition(|(path, _)| path.len() == depth) {
            whole = insertions[last].1;
            insertions = &mut insertions[last + 1..];
        }
        if insertions.is_empty() {
            return whole;
        }
        let ir = self.ir;
        let mut parts: Vec<Val> =
            (0..part_count(ir, ty) as u32).map(|index| raw::constant_part(whole, index)).collect();
        // An expression, such as a cast to a vector, has no parts to take.
        if parts.iter().any(|part| part.is_null()) {
            return insertions.iter().fold(whole, |whole, (path, part)| match ty.as_vector(ir) {
                Some(_) => raw::insert_element(self.b(), whole, *part, self.int(64, path[depth].into())),
                None => raw::insert_value(self.b(), whole, *part, &path[depth..]),
            });
        }
        insertions.sort_by_key(|(path, _)| path[depth]);
        for same in insertions.chunk_by_mut(|first, second| first.0[depth] == second.0[depth]) {
            let index = same[0].0[depth];
            let inner = part_type(ir, ty, index).expect("a verified position names a part");
            parts[index as usize] = recurse(|| self.with_insertions(parts[index as usize], inner, same, depth + 1));
        }
        match LlvmType::of(ir, ty) {
            Some(LlvmType::Array(..)) => raw::array(raw::type_of(parts[0]), &parts),
            Some(LlvmType::Struct(_)) => raw::structure(raw::type_of(whole), &parts),
            _ => raw::vector(&parts),
        }
    }
}

//! Printing vectors, as loops that print numbers.

use tessir_core_dialects::arith::{self, CmpIPredicate, ConstantOp};
use tessir_core_dialects::scf::IfOp;
use tessir_engine::{Builder, DYNAMIC, Patterns, Value};
use tessir_vector_dialects::vector::shapes::{Dim, dims_of};
use tessir_vector_dialects::vector::{ExtractOp, PrintOp, PrintPunctuation};

use super::shape_cast::flatten;
use super::transfer_parts::{count_to, size_of};

/// The highest rank that is printed by loops, each of which is a level of recursion.
const HIGHEST_RANK: usize = 64;

/// Adds the pattern for `vector.print`.
pub fn add(patterns: &mut Patterns) {
    patterns.add(lower);
}

fn punctuate(b: &mut Builder<'_>, punctuation: PrintPunctuation) {
    PrintOp::build(b, None).set_punctuation(b, punctuation);
}

/// Prints the part of `flat` with the dimensions `dims` that has the row-major number `part`.
fn print_part(b: &mut Builder<'_>, flat: Value, dims: &[Dim], part: Option<Value>) {
    let Some((&dim, inner)) = dims.split_first() else {
        let element = ExtractOp::emit(b, flat.ty(b).element_or_self(b), flat, part.as_slice(), &[DYNAMIC]);
        PrintOp::build(b, Some(element)).set_punctuation(b, PrintPunctuation::NoPunctuation);
        return;
    };
    let size = size_of(b, dim);
    let one = ConstantOp::index(b, 1);
    let last = arith::SubIOp::emit(b, size, one);
    punctuate(b, PrintPunctuation::Open);
    count_to(b, size, None, |b, index, _| {
        let number = part.map_or(index, |part| {
            let start = arith::MulIOp::emit(b, part, size);
            arith::AddIOp::emit(b, start, index)
        });
        print_part(b, flat, inner, Some(number));
        let has_next = arith::CmpIOp::emit(b, index, last, CmpIPredicate::Ult);
        IfOp::with_then(b, has_next, |b| punctuate(b, PrintPunctuation::Comma));
        None
    });
    punctuate(b, PrintPunctuation::Close);
}

fn lower(op: PrintOp, b: &mut Builder<'_>) -> Option<()> {
    let source = op.source(b)?;
    let dims = Some(dims_of(b, source.ty(b))).filter(|dims| dims.len() <= HIGHEST_RANK)?;
    let flat = flatten(b, source)?;
    print_part(b, flat, if dims.is_empty() { &[Dim::UNIT] } else { &dims }, None);
    let punctuation = op.punctuation(b);
    punctuate(b, punctuation);
    b.erase(*op);
    Some(())
}

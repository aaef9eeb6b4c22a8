//! The steps of a [formula](super::real), as `llvm` ops or as their `arith` and `math` counterparts.

use tessir_core_dialects::{arith, math};
use tessir_engine::{Attr, OpDef, OpKind, Type, Value};
use tessir_llvm_dialects::llvm::{self, FCmpPredicate};

use super::Lowering;

static COUNTERPARTS: &[(&OpDef, &OpDef)] = &[
    (llvm::FAddOp::DEF, arith::AddFOp::DEF),
    (llvm::FSubOp::DEF, arith::SubFOp::DEF),
    (llvm::FMulOp::DEF, arith::MulFOp::DEF),
    (llvm::FDivOp::DEF, arith::DivFOp::DEF),
    (llvm::FNegOp::DEF, arith::NegFOp::DEF),
    (llvm::FPExtOp::DEF, arith::ExtFOp::DEF),
    (llvm::FPTruncOp::DEF, arith::TruncFOp::DEF),
    (llvm::SIToFPOp::DEF, arith::SIToFPOp::DEF),
    (llvm::AndOp::DEF, arith::AndIOp::DEF),
    (llvm::OrOp::DEF, arith::OrIOp::DEF),
    (llvm::XOrOp::DEF, arith::XOrIOp::DEF),
    (llvm::FAbsOp::DEF, math::AbsFOp::DEF),
    (llvm::SqrtOp::DEF, math::SqrtOp::DEF),
    (llvm::ExpOp::DEF, math::ExpOp::DEF),
    (llvm::LogOp::DEF, math::LogOp::DEF),
    (llvm::SinOp::DEF, math::SinOp::DEF),
    (llvm::CosOp::DEF, math::CosOp::DEF),
    (llvm::TanOp::DEF, math::TanOp::DEF),
    (llvm::SinhOp::DEF, math::SinhOp::DEF),
    (llvm::CoshOp::DEF, math::CoshOp::DEF),
    (llvm::TanhOp::DEF, math::TanhOp::DEF),
    (llvm::ATan2Op::DEF, math::Atan2Op::DEF),
    (llvm::PowOp::DEF, math::PowFOp::DEF),
    (llvm::CopySignOp::DEF, math::CopySignOp::DEF),
    (llvm::FmaOp::DEF, math::FmaOp::DEF),
];

impl Lowering<'_> {
    /// Builds the `llvm` op `def` or its counterpart, with fast-math flags of the same dialect.
    pub(super) fn step(&mut self, def: &'static OpDef, ty: Type, operands: &[Value], flags: Option<Attr>) -> Value {
        let counterpart = || COUNTERPARTS.iter().find(|pair| pair.0 == def).expect("each step has a counterpart").1;
        let def = if self.options.stays_standard { counterpart() } else { def };
        self.emit(def, ty, operands, &[flags][..usize::from(flags.is_some())])
    }

    pub(super) fn number(&mut self, ty: Type, scalar: Attr) -> Value {
        let standard = self.options.stays_standard.then(|| arith::materialize(self, scalar, ty)).flatten();
        standard.unwrap_or_else(|| self.splat(ty, scalar))
    }

    pub(super) fn comparison(&mut self, predicate: FCmpPredicate, lhs: Value, rhs: Value) -> Value {
        // The two dialects number their predicates alike.
        match arith::CmpFPredicate::from_bits(predicate.bits()).filter(|_| self.options.stays_standard) {
            Some(predicate) => arith::CmpFOp::emit(self, lhs, rhs, predicate),
            None => llvm::FCmpOp::emit(self, lhs, rhs, predicate),
        }
    }

    pub(super) fn choice(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.options.stays_standard {
            true => arith::SelectOp::emit(self, condition, yes, no),
            false => llvm::SelectOp::emit(self, condition, yes, no),
        }
    }
}

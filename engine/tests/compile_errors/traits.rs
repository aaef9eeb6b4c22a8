use tessir_engine::*;

static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]);

ops! { DIALECT = "toy";
    "a" AOp regions(body_region)
        : IsolatedFromAbove; //~ `IsolatedFromAbove` is MLIR's name; write `Isolated`
    "b" BOp
        : Pure + Comutative; //~ the traits are AffineScope, AllocationScope, Commutative,
}

pub fn build(b: &mut Builder<'_>) -> AOp {
    AOp::build(b)
}

use tessir_engine::*;

static DIALECT: DialectDef = DialectDef::new("toy").ops(&[OPS]).types(TYPES);

/// As the kind of a record's parameter, it is no property.
pub enum I64 {}

ops! { DIALECT = "toy";
    "a" AOp
        {n: I64} //~ write `i64`
        "$n attr-dict";
    "b" BOp
        {name?: String}; //~ `Ident` for a string
}

types! { DIALECT = "toy";
    "vec" VecType
        {len: I64}; //~ write `i64`
}

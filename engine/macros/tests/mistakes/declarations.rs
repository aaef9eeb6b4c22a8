macro_rules! ops {
    ($($declarations:tt)*) => { tessir_macros::declare_ops! { $crate $($declarations)* } };
}

ops! { DIALECT = "toy";
    /// The format names an operand that the op lacks.
    "neg" NegOp(input: Type::I32) "$inptu attr-dict";
}

ops! { DIALECT = "toy";
    /// The format leaves out an operand.
    "add" AddOp(lhs: Type::I32, rhs: Type::I32) "$lhs attr-dict";
}

ops! { DIALECT = "toy";
    /// An option is misspelt.
    "nop" NopOp "attr-dict", verfy = check;
}

fn main() {}

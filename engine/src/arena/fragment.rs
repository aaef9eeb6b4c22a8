//! IR that is built apart from any module, and inserted later.

use super::{Block, Body, Builder, Mapping, Op, Position, Value};
use crate::{Context, Location, Type};

/// A list of ops that no module holds yet, in a body of its own, to which it dereferences. It can be built on any
/// thread. Its inputs stand for the values that it will use from the place where it is inserted.
///
/// ```
/// use tessir_engine::builtin::UnrealizedConversionCastOp;
/// use tessir_engine::arena::{Fragment, OpState};
/// use tessir_engine::{Context, Location, Module, OpKind, Position, Registry, Type};
///
/// let cx = Context::new(&Registry::new());
/// let mut fragment = Fragment::new(&cx);
/// let input = fragment.add_input(Type::I32);
/// let operands = [input];
/// let state = OpState::new(UnrealizedConversionCastOp::DEF).operands(&operands).results(&[Type::F32]);
/// let cast = fragment.builder(Location::UNKNOWN).build(&state);
///
/// let mut module = Module::parse(&cx, "%0 = builtin.unrealized_conversion_cast to i32")?;
/// let ir = module.body_mut();
/// let first = ir.walk().next().unwrap();
/// let value = first.result_at(ir, 0);
/// let mapping = fragment.insert(ir, Position::after(ir, first), &[value]);
/// assert_eq!(mapping.op(cast).unwrap().operand(ir, 0), value);
/// # Ok::<(), tessir_engine::Diagnostic>(())
/// ```
pub struct Fragment {
    cx: Context,
    ir: Body,
    block: Block,
}

impl std::ops::Deref for Fragment {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.ir
    }
}

impl std::ops::DerefMut for Fragment {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.ir
    }
}

impl Fragment {
    /// A fragment with no ops and no inputs.
    pub fn new(cx: &Context) -> Self {
        let (ir, block) = Body::holder(cx, cx.base_view());
        Self { cx: cx.clone(), ir, block }
    }

    /// The block that holds the ops. Its arguments are the inputs.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Adds an input after the others.
    pub fn add_input(&mut self, ty: Type) -> Value {
        self.ir.add_arg(self.block, ty, Location::UNKNOWN)
    }

    /// A builder that adds ops after the others.
    pub fn builder(&mut self, location: Location) -> Builder<'_> {
        Builder::new(&self.cx, &mut self.ir, Position::End(self.block), location)
    }

    /// [Moves](Body::move_from) the ops to `position` in `ir`, with one of `inputs` for each input. Returns their
    /// handles there.
    ///
    /// # Panics
    /// If `ir` belongs to another context, or the number of `inputs` is wrong.
    pub fn insert(mut self, ir: &mut Body, position: Position, inputs: &[Value]) -> Mapping {
        assert_eq!(self.block.args(&self.ir).len(), inputs.len(), "`insert` needs one value for each input");
        let mut mapping = Mapping::default();
        for (input, &value) in self.block.args(&self.ir).zip(inputs) {
            mapping.map(input, value);
        }
        let ops: Vec<Op> = self.block.ops(&self.ir).collect();
        ir.move_from(&mut self.ir, &ops, position, &mut mapping);
        mapping
    }
}

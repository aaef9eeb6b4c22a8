//! The two forms of a wide integer, and the ways between them.

use tessir_core_dialects::arith::{self, *};
use tessir_engine::builtin::UnrealizedConversionCastOp;
use tessir_engine::*;
use tessir_vector_dialects::vector::{DeinterleaveOp, InterleaveOp, build};

/// The low and the high half.
pub type Halves = [Value; 2];

pub struct Halver {
    /// The width of a half.
    pub width: u32,
    /// The casts between the two forms, in the order in which they were built.
    casts: Vec<Op>,
    /// The packed form of each wide value that a cast gives.
    packed: HashMap<Value, Value>,
}

/// A constant of an integer type, or of a vector of one.
pub fn constant(b: &mut Builder<'_>, ty: Type, value: i64) -> Value {
    let scalar = Attr::int(b, ty.element_or_self(b), value);
    let attr = if ty.as_vector(b).is_some() { Attr::splat(b, ty, scalar) } else { scalar };
    arith::materialize(b, attr, ty).expect("an integer is a constant of `arith`")
}

impl Halver {
    pub fn new(width: u32) -> Self {
        Self { width, casts: Vec::new(), packed: HashMap::default() }
    }

    /// The type with a last dimension for the halves, if `ty` is wide.
    pub fn packed_type(&self, cx: &Context, ty: Type) -> Option<Type> {
        let vector = ty.as_vector(cx).filter(|vector| !vector.shape.is_empty() && !vector.scalable.contains(&true));
        let (shape, element) = vector.map_or((&[][..], ty), |vector| (vector.shape, vector.element));
        let is_wide =
            element == Type::int(2 * self.width) && shape.last().is_none_or(|last| last.checked_mul(2).is_some());
        is_wide.then(|| Type::vector(cx, &[shape, &[2]].concat(), Type::int(self.width)))
    }

    /// The type of a half of `ty`.
    pub fn half_type(&self, cx: &Context, ty: Type) -> Type {
        ty.with_element(cx, Type::int(self.width))
    }

    fn cast(&mut self, b: &mut Builder<'_>, value: Value, ty: Type) -> Value {
        let cast = UnrealizedConversionCastOp::build(b, &[ty], &[value]);
        self.casts.push(*cast);
        cast.result_at(b, 0)
    }

    /// The packed form of a wide value.
    pub fn pack(&mut self, b: &mut Builder<'_>, wide: Value) -> Value {
        match (self.packed.get(&wide), self.packed_type(b, wide.ty(b))) {
            (Some(&packed), _) => packed,
            (_, Some(ty)) => self.cast(b, wide, ty),
            _ => wide,
        }
    }

    /// Replaces `op`, whose one result is wide.
    pub fn replace(&mut self, b: &mut Builder<'_>, op: Op, packed: Value) {
        let ty = op.result_at(b, 0).ty(b);
        let wide = self.cast(b, packed, ty);
        self.packed.insert(wide, packed);
        b.replace_op(op, &[wide]);
    }

    /// Gives `value` its packed type if it is wide, and its users a cast of it.
    pub fn adopt(&mut self, b: &mut Builder<'_>, value: Value) {
        let old = value.ty(b);
        let Some(new) = self.packed_type(b, old) else { return };
        b.set_type(value, new);
        let wide = self.cast(b, value, old);
        self.packed.insert(wide, value);
        b.replace_uses_if(value, wide, |ir, operand| Some(operand.op) != wide.defining_op(ir));
    }

    /// Makes an op that only passes values on take and give them packed.
    pub fn repack(&mut self, b: &mut Builder<'_>, op: Op) {
        let operands: Vec<Value> = op.operands(b).to_list().into_iter().map(|operand| self.pack(b, operand)).collect();
        b.set_operands(op, &operands);
        b.position = Position::after(b, op);
        op.results(b).to_list().into_iter().for_each(|result| self.adopt(b, result));
    }

    pub fn halves(&mut self, b: &mut Builder<'_>, wide: Value) -> Halves {
        let packed = self.pack(b, wide);
        self.split(b, packed, wide.ty(b))
    }

    fn split(&self, b: &mut Builder<'_>, packed: Value, wide: Type) -> Halves {
        let Some(row) = self.interleaved_type(b, wide) else {
            return [0, 1].map(|half| build::extract(b, packed, &[half]));
        };
        let row = build::shape_cast(b, row, packed);
        let half = self.half_type(b, wide);
        let parts = DeinterleaveOp::build(b, half, half, row);
        [0, 1].map(|half| parts.result_at(b, half))
    }

    /// The packed form of a value of the type `wide`.
    pub fn join(&self, b: &mut Builder<'_>, [low, high]: Halves, wide: Type) -> Value {
        let ty = self.packed_type(b, wide).unwrap_or(wide);
        let Some(row) = self.interleaved_type(b, wide) else {
            let empty = build::zero(b, ty);
            let half = build::insert(b, low, empty, &[0]);
            return build::insert(b, high, half, &[1]);
        };
        let row = InterleaveOp::emit(b, row, low, high);
        build::shape_cast(b, ty, row)
    }

    fn interleaved_type(&self, cx: &Context, wide: Type) -> Option<Type> {
        let (last, outer) = wide.shape(cx)?.split_last()?;
        Some(Type::vector(cx, &[outer, &[2 * last]].concat(), Type::int(self.width)))
    }

    /// Erases the casts of a function, or computes them.
    pub fn finish(&mut self, cx: &Context, ir: &mut Body) {
        self.packed.clear();
        while let Some(cast) = self.casts.pop() {
            if cast.is_unused(ir) {
                ir.erase(cast);
                continue;
            }
            let b = &mut Builder::before(cx, ir, cast);
            let input = cast.operand(b, 0);
            let types = [input.ty(b), cast.result_at(b, 0).ty(b)];
            let packs = self.packed_type(cx, types[0]).is_some();
            let wide = types[usize::from(!packs)];
            let distance = constant(b, wide, self.width.into());
            let output = if packs {
                let half = self.half_type(cx, wide);
                let halves = [input, ShRUIOp::emit(b, input, distance)].map(|part| TruncIOp::emit(b, half, part));
                self.join(b, halves, wide)
            } else {
                let [low, high] = self.split(b, input, wide).map(|half| ExtUIOp::emit(b, wide, half));
                let high = ShLIOp::emit(b, high, distance);
                OrIOp::emit(b, low, high)
            };
            b.replace_op(cast, &[output]);
        }
    }
}

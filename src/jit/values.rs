//! Rust values as the arguments and results of compiled functions.

use std::marker::PhantomData;

use tessir_engine::{Context, Type};

use super::any::{AnyTensor, pack_each, pack_shaped};

/// The traits below are public only as names: their methods decide what memory compiled code sees.
mod sealed {
    use tessir_engine::{Context, Type};

    use super::AnyTensor;

    pub trait Scalar: Copy {
        const TYPE: Type;
        fn from_word(word: u64) -> Self;
    }

    pub trait Argument {
        /// Appends the words of a value of type `ty`, or says what the value is instead.
        fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String>;
    }

    pub trait Arguments {
        fn pack(&mut self, cx: &Context, types: &[Type], words: &mut Vec<u64>) -> Result<(), String>;
    }

    pub trait Output {
        /// Whether it can take a result of type `ty`.
        fn takes(cx: &Context, ty: Type) -> bool;
        fn describe(cx: &Context) -> String;
        fn unpack(result: &AnyTensor) -> Self;
    }

    pub trait Results {
        fn take(cx: &Context, types: &[Type]) -> bool;
        fn describe(cx: &Context) -> Vec<String>;
        fn unpack(results: &[AnyTensor]) -> Self;
    }
}

/// `bool` for `i1`, an integer of either sign for `i8` to `i64`, `usize` or `isize` for `index`, `f32` or `f64`.
pub trait Scalar: sealed::Scalar {}
impl<T: sealed::Scalar> Scalar for T {}

/// A [`Scalar`], a slice of them for a memref or tensor of rank 1, a [`MemRef`], or a reference to a [`Tensor`].
pub trait Argument: sealed::Argument {}
impl<T: sealed::Argument> Argument for T {}

/// A tuple of up to 12 [`Argument`]s.
pub trait Arguments: sealed::Arguments {}
impl<T: sealed::Arguments> Arguments for T {}

/// A [`Scalar`] or a [`Tensor`].
pub trait Output: sealed::Output {}
impl<T: sealed::Output> Output for T {}

/// `()`, an [`Output`], or a tuple of them.
pub trait Results: sealed::Results {}
impl<T: sealed::Results> Results for T {}

/// A slice as a memref of rank `RANK`, in row-major order. The call checks that the shape fits the slice.
#[derive(Debug)]
pub struct MemRef<'a, T, const RANK: usize> {
    address: usize,
    len: usize,
    shape: [usize; RANK],
    elements: PhantomData<&'a mut [T]>,
}

impl<'a, T: Scalar, const RANK: usize> MemRef<'a, T, RANK> {
    /// A memref that the function only reads.
    pub fn new(elements: &'a [T], shape: [usize; RANK]) -> Self {
        Self { address: elements.as_ptr().expose_provenance(), len: elements.len(), shape, elements: PhantomData }
    }

    /// A memref that the function may write to.
    pub fn new_mut(elements: &'a mut [T], shape: [usize; RANK]) -> Self {
        Self { address: elements.as_mut_ptr().expose_provenance(), len: elements.len(), shape, elements: PhantomData }
    }
}

impl<T: Scalar, const RANK: usize> sealed::Argument for MemRef<'_, T, RANK> {
    fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
        pack_shaped(cx, ty, (T::TYPE, &self.shape), (self.address, self.len), words)
    }
}

/// A tensor, in row-major order. As an argument, a call checks that the shape fits the elements, and leaves them as
/// they are.
#[derive(Clone, PartialEq, Debug)]
pub struct Tensor<T> {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// The elements.
    pub elements: Vec<T>,
}

impl<T> Tensor<T> {
    /// The tensor with these `elements` and this `shape`.
    pub fn new(elements: impl Into<Vec<T>>, shape: impl Into<Vec<usize>>) -> Self {
        Self { shape: shape.into(), elements: elements.into() }
    }
}

impl<T: Scalar> sealed::Argument for &Tensor<T> {
    fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
        if !ty.is_tensor(cx) {
            return Err(<Tensor<T> as sealed::Output>::describe(cx));
        }
        let memory = (self.elements.as_ptr().expose_provenance(), self.elements.len());
        pack_shaped(cx, ty, (T::TYPE, &self.shape), memory, words)
    }
}

fn elements_of<T: Scalar>(tensor: &AnyTensor) -> impl Iterator<Item = T> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    tensor.bytes().chunks_exact(size_of::<T>()).map(move |bytes| T::from_word(word(bytes)))
}

impl<T: Scalar> sealed::Output for Tensor<T> {
    fn takes(cx: &Context, ty: Type) -> bool {
        ty.as_tensor(cx).is_some_and(|tensor| tensor.element == T::TYPE)
    }

    fn describe(cx: &Context) -> String {
        format!("a tensor of {}", T::TYPE.display(cx))
    }

    fn unpack(result: &AnyTensor) -> Self {
        Self { shape: result.shape().to_vec(), elements: elements_of(result).collect() }
    }
}

impl<T: Scalar> sealed::Argument for &[T] {
    fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
        MemRef::new(self, [self.len()]).pack(cx, ty, words)
    }
}

impl<T: Scalar> sealed::Argument for &mut [T] {
    fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
        let shape = [self.len()];
        MemRef::new_mut(self, shape).pack(cx, ty, words)
    }
}

macro_rules! scalars {
    ($($rust:ty: $mlir:ident, $to_word:expr, $from_word:expr;)*) => {$(
        impl sealed::Scalar for $rust {
            const TYPE: Type = Type::$mlir;

            fn from_word(word: u64) -> Self {
                ($from_word as fn(u64) -> Self)(word)
            }
        }

        impl sealed::Argument for $rust {
            fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
                words.push(($to_word as fn(Self) -> u64)(*self));
                if ty == Type::$mlir { Ok(()) } else { Err(Type::$mlir.display(cx).to_string()) }
            }
        }
    )*};
    ($($rust:ty: $mlir:ident),*) => {
        scalars! { $($rust: $mlir, |value| value as _, |word| word as _;)* }
    };
}

scalars!(i8: I8, u8: I8, i16: I16, u16: I16, i32: I32, u32: I32, i64: I64, u64: I64, isize: INDEX, usize: INDEX);

scalars! {
    bool: I1, u64::from, |word| word & 1 == 1;
    f32: F32, |value| value.to_bits().into(), |word| f32::from_bits(word as u32);
    f64: F64, f64::to_bits, f64::from_bits;
}

impl<T: sealed::Scalar> sealed::Output for T {
    fn takes(_: &Context, ty: Type) -> bool {
        ty == T::TYPE
    }

    fn describe(cx: &Context) -> String {
        T::TYPE.display(cx).to_string()
    }

    fn unpack(result: &AnyTensor) -> Self {
        elements_of(result).next().expect("a scalar has one element")
    }
}

impl<T: sealed::Output> sealed::Results for T {
    fn take(cx: &Context, types: &[Type]) -> bool {
        <(T,) as sealed::Results>::take(cx, types)
    }

    fn describe(cx: &Context) -> Vec<String> {
        <(T,) as sealed::Results>::describe(cx)
    }

    fn unpack(results: &[AnyTensor]) -> Self {
        <(T,) as sealed::Results>::unpack(results).0
    }
}

fn pack_all(
    cx: &Context,
    arguments: &mut [&mut dyn sealed::Argument],
    types: &[Type],
    words: &mut Vec<u64>,
) -> Result<(), String> {
    pack_each(cx, arguments.len(), types, |index, ty| arguments[index].pack(cx, ty, words))
}

/// Implements the traits for each prefix of a list.
macro_rules! tuples {
    ([$($name:ident $index:tt)*] $($next:ident $next_index:tt $($rest:tt)*)?) => {
        impl<$($name: Argument),*> sealed::Arguments for ($($name,)*) {
            fn pack(&mut self, cx: &Context, types: &[Type], words: &mut Vec<u64>) -> Result<(), String> {
                pack_all(cx, &mut [$(&mut self.$index),*], types, words)
            }
        }

        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple is one of the cases")]
        impl<$($name: Output),*> sealed::Results for ($($name,)*) {
            fn take(cx: &Context, types: &[Type]) -> bool {
                let takers: &[fn(&Context, Type) -> bool] = &[$($name::takes),*];
                takers.len() == types.len() && takers.iter().zip(types).all(|(takes, &ty)| takes(cx, ty))
            }

            fn describe(cx: &Context) -> Vec<String> {
                vec![$(<$name as sealed::Output>::describe(cx)),*]
            }

            fn unpack(results: &[AnyTensor]) -> Self {
                ($(<$name as sealed::Output>::unpack(&results[$index]),)*)
            }
        }

        tuples! { @next [$($name $index)*] $($next $next_index $($rest)*)? }
    };
    (@next $done:tt) => {};
    (@next [$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        tuples! { [$($done)* $name $index] $($rest)* }
    };
}

tuples! { [] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 }

//! Rust values as the arguments and results of compiled functions.

use std::marker::PhantomData;

use tessir_engine::{Context, DYNAMIC, Type};

/// The traits below are public only as names: their methods decide what memory compiled code sees.
mod sealed {
    use tessir_engine::{Context, Type};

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

    pub trait Results {
        const TYPES: &[Type];
        fn unpack(words: &[u64]) -> Self;
    }
}

/// `bool` for `i1`, an integer of either sign for `i8` to `i64`, `usize` or `isize` for `index`, `f32` or `f64`.
pub trait Scalar: sealed::Scalar {}
impl<T: sealed::Scalar> Scalar for T {}

/// A [`Scalar`], a slice of them for a memref of rank 1, or a [`MemRef`].
pub trait Argument: sealed::Argument {}
impl<T: sealed::Argument> Argument for T {}

/// A tuple of up to 12 [`Argument`]s.
pub trait Arguments: sealed::Arguments {}
impl<T: sealed::Arguments> Arguments for T {}

/// `()`, a [`Scalar`], or a tuple of them.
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

    /// `None` unless the shape has as many elements as the slice.
    fn sizes_and_strides(&self) -> Option<([i64; RANK], [i64; RANK])> {
        let mut sizes = [0; RANK];
        let mut strides = [0; RANK];
        let mut count = 1_i64;
        for dim in (0..RANK).rev() {
            sizes[dim] = self.shape[dim].try_into().ok()?;
            strides[dim] = count;
            count = count.checked_mul(sizes[dim])?;
        }
        (usize::try_from(count) == Ok(self.len)).then_some((sizes, strides))
    }
}

impl<T: Scalar, const RANK: usize> sealed::Argument for MemRef<'_, T, RANK> {
    fn pack(&mut self, cx: &Context, ty: Type, words: &mut Vec<u64>) -> Result<(), String> {
        let (sizes, strides) = self
            .sizes_and_strides()
            .ok_or_else(|| format!("a slice of {} elements, which cannot have the shape {:?}", self.len, self.shape))?;
        let allows = |declared: &[i64], given: &[i64]| {
            declared.len() == given.len()
                && declared.iter().zip(given).all(|(&ours, &theirs)| ours == DYNAMIC || ours == theirs)
        };
        let fits = ty.as_memref(cx).is_some_and(|memref| {
            memref.element == T::TYPE
                && memref.memory_space.is_none()
                && allows(memref.shape, &sizes)
                && memref.strides_and_offset(cx).is_some_and(|(declared, offset)| {
                    self.len == 0 || allows(&declared, &strides) && allows(&[offset], &[0])
                })
        });
        if !fits {
            let shape: String = sizes.iter().map(|size| format!("{size}x")).collect();
            return Err(format!("memref<{shape}{}>", T::TYPE.display(cx)));
        }
        // The allocated pointer, the aligned pointer and the offset come first.
        words.extend([self.address as u64, self.address as u64, 0]);
        words.extend(sizes.iter().chain(&strides).map(|&number| number as u64));
        Ok(())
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

impl<T: sealed::Scalar> sealed::Results for T {
    const TYPES: &[Type] = &[T::TYPE];

    fn unpack(words: &[u64]) -> Self {
        T::from_word(words[0])
    }
}

fn pack_all(
    cx: &Context,
    arguments: &mut [&mut dyn sealed::Argument],
    types: &[Type],
    words: &mut Vec<u64>,
) -> Result<(), String> {
    if arguments.len() != types.len() {
        return Err(format!("its number of arguments is {}, but the call passes {}", types.len(), arguments.len()));
    }
    arguments.iter_mut().zip(types).enumerate().try_for_each(|(index, (argument, &ty))| {
        let mismatch = |given| format!("argument #{index} has type {}, but the call passes {given}", ty.display(cx));
        argument.pack(cx, ty, words).map_err(mismatch)
    })
}

/// Implements the traits for each prefix of a list.
macro_rules! tuples {
    ([$($name:ident $index:tt)*] $($next:ident $next_index:tt $($rest:tt)*)?) => {
        impl<$($name: Argument),*> sealed::Arguments for ($($name,)*) {
            fn pack(&mut self, cx: &Context, types: &[Type], words: &mut Vec<u64>) -> Result<(), String> {
                pack_all(cx, &mut [$(&mut self.$index),*], types, words)
            }
        }

        impl<$($name: Scalar),*> sealed::Results for ($($name,)*) {
            const TYPES: &[Type] = &[$($name::TYPE),*];

            #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple is one of the cases")]
            fn unpack(words: &[u64]) -> Self {
                ($($name::from_word(words[$index]),)*)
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

//! Tensors whose element type is known only at run time.

use tessir_engine::interned::DenseElements;
use tessir_engine::{Context, DYNAMIC, Type};

use super::storage::{Storage, Widest};

/// A tensor of any element type, in row-major order. One of rank 0 also stands for a scalar.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct AnyTensor {
    element: Type,
    shape: Vec<usize>,
    storage: Storage,
}

impl AnyTensor {
    /// `bytes` has each element in this machine's byte order, with one byte for an `i1`. `None` if their number does
    /// not suit the shape, or if [`Self::element_size`] is `None`.
    pub fn new(cx: &Context, element: Type, shape: Vec<usize>, bytes: &[u8]) -> Option<Self> {
        let size = Self::element_size(cx, element)?;
        let len = if shape.contains(&0) { 0 } else { shape.iter().try_fold(size, |len, &dim| len.checked_mul(dim))? };
        (len == bytes.len()).then(|| Self { element, shape, storage: Storage::copy_of(bytes) })
    }

    /// The bytes of one element, for the types that fill them: `i1`, `index`, and numbers of 1, 2, 4, 8 or 16 bytes.
    pub fn element_size(cx: &Context, element: Type) -> Option<usize> {
        let width = element.as_complex(cx).unwrap_or(element).constant_width()?;
        let is_whole = element == Type::I1 || (8..=128).contains(&width) && width.is_power_of_two();
        DenseElements::element_size(cx, element).filter(|&size| is_whole && size <= size_of::<Widest>())
    }

    /// The type of its elements.
    pub fn element(&self) -> Type {
        self.element
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Its elements, as [`Self::new`] takes them.
    pub fn bytes(&self) -> &[u8] {
        &self.storage
    }

    fn address(&self) -> usize {
        self.storage.as_ptr().expose_provenance()
    }
}

/// Whether a value of type `ty` is passed as one word.
fn is_word(ty: Type) -> bool {
    [Type::F32, Type::F64].contains(&ty) || ty.is_int_or_index() && ty.constant_width() <= Some(64)
}

/// The number of words that a function returns for a value of type `ty`, if the host can take it.
pub(super) fn result_words(cx: &Context, ty: Type) -> Option<usize> {
    AnyTensor::element_size(cx, ty.element_or_self(cx))?;
    match ty.as_tensor(cx) {
        Some(tensor) => Some(3 + 2 * tensor.shape.len()),
        None => is_word(ty).then_some(1),
    }
}

/// Appends the descriptor of `len` elements at `address` with the shape `shape`, as an argument of type `ty`.
///
/// # Errors
/// With a description of the value, if it does not have that type.
pub(super) fn pack_shaped(
    cx: &Context,
    ty: Type,
    (element, shape): (Type, &[usize]),
    (address, len): (usize, usize),
    words: &mut Vec<u64>,
) -> Result<(), String> {
    let misfit = || format!("a slice of {len} elements, which cannot have the shape {shape:?}");
    let sizes: Vec<i64> = shape.iter().map(|&size| size.try_into()).collect::<Result<_, _>>().map_err(|_| misfit())?;
    let mut strides = vec![0; shape.len()];
    let mut count = 1_i64;
    for dim in (0..shape.len()).rev() {
        strides[dim] = count;
        count = count.checked_mul(sizes[dim]).ok_or_else(misfit)?;
    }
    if usize::try_from(count) != Ok(len) {
        return Err(misfit());
    }
    let allows = |declared: &[i64], given: &[i64]| {
        declared.len() == given.len()
            && declared.iter().zip(given).all(|(&ours, &theirs)| ours == DYNAMIC || ours == theirs)
    };
    let has_layout = ty.is_tensor(cx)
        || ty.as_memref(cx).is_some_and(|memref| {
            let layout = memref.strides_and_offset(cx).filter(|_| memref.memory_space.is_none());
            layout.is_some_and(|(own, offset)| len == 0 || allows(&own, &strides) && allows(&[offset], &[0]))
        });
    if !has_layout || ty.element(cx) != Some(element) || !ty.shape(cx).is_some_and(|own| allows(own, &sizes)) {
        let shape: String = sizes.iter().map(|size| format!("{size}x")).collect();
        return Err(format!("{}<{shape}{}>", if ty.is_memref(cx) { "memref" } else { "tensor" }, element.display(cx)));
    }
    // The allocated pointer, the aligned pointer and the offset come first.
    words.extend([address as u64, address as u64, 0]);
    words.extend(sizes.iter().chain(&strides).map(|&number| number as u64));
    Ok(())
}

/// Packs each of `types.len()` arguments with `pack`, which gets its position and its type.
pub(super) fn pack_each(
    cx: &Context,
    count: usize,
    types: &[Type],
    mut pack: impl FnMut(usize, Type) -> Result<(), String>,
) -> Result<(), String> {
    if count != types.len() {
        return Err(format!("its number of arguments is {}, but the call passes {count}", types.len()));
    }
    types.iter().enumerate().try_for_each(|(index, &ty)| {
        let mismatch = |given| format!("argument #{index} has type {}, but the call passes {given}", ty.display(cx));
        pack(index, ty).map_err(mismatch)
    })
}

/// Appends the words of `arguments`. Returns the copies that the function gets for memrefs, since it may write those.
pub(super) fn pack(
    cx: &Context,
    arguments: &[AnyTensor],
    types: &[Type],
    words: &mut Vec<u64>,
) -> Result<Vec<AnyTensor>, String> {
    let mut copies = Vec::new();
    pack_each(cx, arguments.len(), types, |index, ty| {
        let argument = &arguments[index];
        if is_word(ty) && argument.element == ty && argument.shape.is_empty() {
            let mut word = [0; size_of::<u64>()];
            word[..argument.storage.len()].copy_from_slice(&argument.storage);
            words.push(u64::from_le_bytes(word));
            return Ok(());
        }
        let mut address = argument.address();
        if ty.is_memref(cx) {
            let mut copy = argument.clone();
            address = copy.storage.as_mut_ptr().expose_provenance();
            copies.push(copy);
        }
        let len = argument.storage.len() / AnyTensor::element_size(cx, argument.element).unwrap_or(1);
        pack_shaped(cx, ty, (argument.element, &argument.shape), (address, len), words)
    })?;
    Ok(copies)
}

/// The results of the given `types` in `words`. Their buffers are taken over or freed.
///
/// # Safety
/// A function that `--lower-tensors` has lowered has just returned the words, and [`result_words`] accepts the types.
#[allow(unsafe_code)]
pub(super) unsafe fn take_results(cx: &Context, types: &[Type], mut words: &[u64]) -> Vec<AnyTensor> {
    // Two results may be one buffer. The first takes it over, and so keeps it alive for the second to copy.
    let mut seen = Vec::new();
    let mut left_over = Vec::new();
    let mut take = |&ty: &Type| {
        let own = words.split_off(..result_words(cx, ty)?)?;
        let element = ty.element_or_self(cx);
        let size = AnyTensor::element_size(cx, element)?;
        let mut result = match own {
            [word] => AnyTensor::new(cx, element, Vec::new(), &word.to_le_bytes()[..size])?,
            [allocated, aligned, _, layout @ ..] => {
                let shape: Vec<usize> = layout[..layout.len() / 2].iter().map(|&size| size as usize).collect();
                let len = shape.iter().fold(size, |len, &dim| len.saturating_mul(dim));
                let allocation = std::ptr::with_exposed_provenance_mut(*allocated as usize);
                let start = std::ptr::with_exposed_provenance_mut(*aligned as usize);
                let is_first = !seen.contains(&allocation);
                seen.push(allocation);
                // SAFETY: The caller of a function owns the buffers of its tensor results, which come from `malloc`.
                // They have the identity layout, so the elements are these bytes.
                let storage = unsafe {
                    let adopted = if is_first { Storage::adopt(allocation, start, len) } else { None };
                    adopted.unwrap_or_else(|| {
                        left_over.extend(is_first.then_some(allocation));
                        Storage::copy_of(if len == 0 { &[] } else { std::slice::from_raw_parts(start, len) })
                    })
                };
                AnyTensor { element, shape, storage }
            }
            _ => return None,
        };
        if element == Type::I1 {
            result.storage.iter_mut().for_each(|byte| *byte &= 1);
        }
        Some(result)
    };
    let results = types.iter().map(|ty| take(ty).expect("the host can take each result")).collect();
    // SAFETY: No result has taken these over, and each is listed once.
    left_over.into_iter().for_each(|allocation| unsafe { libc::free(allocation) });
    results
}

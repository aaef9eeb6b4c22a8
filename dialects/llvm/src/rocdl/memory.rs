//! Loads, stores and atomics through buffer resources, and loads into shared memory.

use crate::intrinsic::families;

#[allow(dead_code)]
mod patterns {
    use tessir_engine::def::prop::Array;
    use tessir_engine::*;

    use super::super::DIALECT;
    use crate::intrinsic::{POINTER, SHORT_POINTER, VALUE, global_pointer, shared_pointer};

    fn resource(cx: &Context) -> Type {
        crate::llvm::pointer(cx, 8)
    }

    fn four_words(cx: &Context) -> Type {
        Type::vector(cx, &[4], Type::I32)
    }

    ops! { DIALECT = "rocdl";
        "make" Make(base: POINTER, stride: Type::I16, numRecords: Type::I64, flags: Type::I32) -> (res: POINTER)
            "$base `,` $stride `,` $numRecords `,` $flags attr-dict `:` custom<ShortPointer>(type($base)) `to` \
             custom<ShortPointer>(type($res))"
            : Pure;
        "load" Load(rsrc: resource(), offset: Type::I32, soffset: Type::I32, aux: Type::I32)
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array} -> (res: VALUE)
            "$rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:` type($res)",
            effects = [Read(rsrc)];
        shape Update(vdata: VALUE, rsrc: resource(), offset: Type::I32, soffset: Type::I32, aux: Type::I32)
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array}
            "$vdata `,` $rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:` type($vdata)";
        "store" Store: Update, effects = [Write(rsrc)];
        "atomic" Atomic: Update, effects = [Read(rsrc), Write(rsrc)];
        "swap" Swap<T: VALUE>(src: T, cmp: T, rsrc: resource(), offset: Type::I32, soffset: Type::I32, aux: Type::I32)
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array} -> (res: T)
            "$src `,` $cmp `,` $rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:` type($res)",
            effects = [Read(rsrc), Write(rsrc)];
        "load_shared" LoadShared(
            rsrc: resource(), lds: shared_pointer(), size: Type::I32, voffset: Type::I32, soffset: Type::I32,
            offset: Type::I32, aux: Type::I32,
        ) {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array}
            "$rsrc `,` $lds `,` $size `,` $voffset `,` $soffset `,` $offset `,` $aux attr-dict",
            effects = [Read(rsrc), Write(lds)];
        "raw_load" RawLoad(rsrc: four_words(), offset: Type::I32, soffset: Type::I32, aux: Type::I32) -> (res: VALUE)
            "$rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:` type($res)";
        "raw_update" RawUpdate(vdata: VALUE, rsrc: four_words(), offset: Type::I32, soffset: Type::I32, aux: Type::I32)
            "$vdata `,` $rsrc `,` $offset `,` $soffset `,` $aux attr-dict `:` type($vdata)";
        "raw_swap" RawSwap<T: VALUE>(src: T, cmp: T, rsrc: VALUE, offset: Type::I32, soffset: Type::I32, aux: Type::I32)
            -> (res: T)
            "attr-dict `(` $src `,` $cmp `,` $rsrc `,` $offset `,` $soffset `,` $aux `)` `:` type($res) `,` \
             type($rsrc)";
        "copy" Copy(from: POINTER, lds: shared_pointer())
            {size: i32, offset: i32, aux: i32, alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array}
            "$from `,` $lds `,` $size `,` $offset `,` $aux attr-dict `:` custom<ShortPointer>(type($from))",
            effects = [Read(from), Write(lds)];
        "global_copy" GlobalCopy(from: global_pointer(), lds: shared_pointer())
            {size: i32, offset: i32, aux: i32, alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array}
            "$from `,` $lds `,` $size `,` $offset `,` $aux attr-dict", effects = [Read(from), Write(lds)];
        "async_copy" AsyncCopy(from: global_pointer(), lds: shared_pointer())
            {offset: i32, aux: i32, alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array}
            "$from `,` $lds `,` $offset `,` $aux attr-dict `:` type($from) `,` type($lds)",
            effects = [Read(from), Write(lds)];
        "read_transposed" ReadTransposed(ptr: shared_pointer())
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array} -> (res: VALUE)
            "$ptr attr-dict `:` custom<ShortPointer>(type($ptr)) `->` type($res)",
            effects = [Read(ptr)];
        "shared_transposed" SharedTransposed(ptr: shared_pointer())
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array} -> (res: VALUE)
            "$ptr attr-dict `:` type($ptr) `->` type($res)",
            effects = [Read(ptr)];
        "global_transposed" GlobalTransposed(ptr: global_pointer())
            {alias_scopes?: Array, noalias_scopes?: Array, tbaa?: Array} -> (res: VALUE)
            "$ptr attr-dict `:` type($ptr) `->` type($res)",
            effects = [Read(ptr)];
    }
}

families! { "rocdl.";
    /// Makes a buffer resource from an address, a stride and a size.
    MAKE_BUFFER: Make = "make.buffer.rsrc";
    /// Loads from a buffer.
    BUFFER_LOAD: Load = "raw.ptr.buffer.load";
    /// Stores to a buffer.
    BUFFER_STORE: Store = "raw.ptr.buffer.store";
    /// Updates an element of a buffer atomically.
    BUFFER_ATOMICS: Atomic = "raw.ptr.buffer.atomic.fadd" "raw.ptr.buffer.atomic.fmax" "raw.ptr.buffer.atomic.smax"
        "raw.ptr.buffer.atomic.umin";
    /// Compares and swaps an element of a buffer.
    BUFFER_SWAP: Swap = "raw.ptr.buffer.atomic.cmpswap";
    /// Copies from a buffer to shared memory.
    BUFFER_TO_SHARED: LoadShared = "raw.ptr.buffer.load.lds";
    /// Loads from a buffer whose resource is four words.
    RAW_BUFFER_LOAD: RawLoad = "raw.buffer.load";
    /// Stores to, or atomically updates, a buffer whose resource is four words.
    RAW_BUFFER_UPDATES: RawUpdate = "raw.buffer.store" "raw.buffer.atomic.fadd" "raw.buffer.atomic.fmax"
        "raw.buffer.atomic.smax" "raw.buffer.atomic.umin";
    /// Compares and swaps in a buffer whose resource is four words.
    RAW_BUFFER_SWAP: RawSwap = "raw.buffer.atomic.cmpswap";
    /// Copies from any pointer to shared memory.
    LOAD_TO_SHARED: Copy = "load.to.lds";
    /// Copies from global to shared memory.
    GLOBAL_TO_SHARED: GlobalCopy = "global.load.lds";
    /// Starts to copy some bits from global to shared memory.
    ASYNC_TO_SHARED: AsyncCopy = "global.load.async.to.lds.b8" "global.load.async.to.lds.b32"
        "global.load.async.to.lds.b64" "global.load.async.to.lds.b128";
    /// Reads a matrix from shared memory, transposed, on gfx950.
    TRANSPOSED_READS: ReadTransposed = "ds.read.tr4.b64" "ds.read.tr6.b96" "ds.read.tr8.b64" "ds.read.tr16.b64";
    /// Reads a matrix from shared memory, transposed, on gfx1250.
    TRANSPOSED_SHARED_LOADS: SharedTransposed = "ds.load.tr4.b64" "ds.load.tr6.b96" "ds.load.tr8.b64"
        "ds.load.tr16.b128";
    /// Reads a matrix from global memory, transposed.
    TRANSPOSED_GLOBAL_LOADS: GlobalTransposed = "global.load.tr4.b64" "global.load.tr6.b96" "global.load.tr.b64"
        "global.load.tr.b128";
}

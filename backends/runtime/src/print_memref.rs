//! `printMemrefF32` and its kin.
//!
//! Every helper's contract is that its arguments describe a live memref of the element type in its name.
#![allow(unsafe_code)]

use crate::Symbol;
use crate::element::{Complex, Element, Vector4x4};
use crate::memref::{Descriptor, MemRef, Unranked};
use crate::small_float::{BF16, F16};
use crate::stdio::{self, Stream};

macro_rules! for_elements {
    ($($suffix:literal: $type:ty),*) => {
        &[
            $(symbols! {
                concat!("printMemref", $suffix) => unranked::<$type>,
                concat!("printMemrefShape", $suffix) => shape::<$type>,
                concat!("_mlir_ciface_printMemref", $suffix) => unranked_by_pointer::<$type>,
                concat!("_mlir_ciface_printMemrefShape", $suffix) => shape_by_pointer::<$type>,
                concat!("_mlir_ciface_printMemref0d", $suffix) => ranked::<$type, 0>,
                concat!("_mlir_ciface_printMemref1d", $suffix) => ranked::<$type, 1>,
                concat!("_mlir_ciface_printMemref2d", $suffix) => ranked::<$type, 2>,
                concat!("_mlir_ciface_printMemref3d", $suffix) => ranked::<$type, 3>,
                concat!("_mlir_ciface_printMemref4d", $suffix) => ranked::<$type, 4>,
            },)*
            symbols! { "_mlir_ciface_printMemrefVector4x4xf32" => ranked::<Vector4x4, 2> },
        ]
    };
}

pub(crate) const SYMBOLS: &[&[Symbol]] = crate::element::with_suffixes!(for_elements);

unsafe extern "C" fn unranked<T: Element>(rank: i64, descriptor: *const Descriptor<T>) {
    // SAFETY: This is the module's contract.
    print_whole("Unranked Memref ", &unsafe { MemRef::ranked(rank, descriptor) });
}

unsafe extern "C" fn unranked_by_pointer<T: Element>(memref: *const Unranked<T>) {
    // SAFETY: This is the module's contract.
    print_whole("Unranked Memref ", &unsafe { MemRef::unranked(memref) });
}

unsafe extern "C" fn ranked<T: Element, const RANK: i64>(descriptor: *const Descriptor<T>) {
    // SAFETY: This is the module's contract.
    print_whole("Memref ", &unsafe { MemRef::ranked(RANK, descriptor) });
}

unsafe extern "C" fn shape<T>(rank: i64, descriptor: *const Descriptor<T>) {
    // SAFETY: This is the module's contract.
    print_shape(&unsafe { MemRef::ranked(rank, descriptor) });
}

unsafe extern "C" fn shape_by_pointer<T>(memref: *const Unranked<T>) {
    // SAFETY: This is the module's contract.
    print_shape(&unsafe { MemRef::unranked(memref) });
}

fn print_shape<T>(memref: &MemRef<'_, T>) {
    Stream::Out.text("Unranked Memref ");
    memref.print_layout(Stream::Out);
    Stream::Out.text("\n");
}

fn print_whole<T: Element>(title: &str, memref: &MemRef<'_, T>) {
    Stream::Out.text(title);
    memref.print_layout(Stream::Out);
    Stream::Out.text(" data = \n");
    let (open, close) = if memref.sizes().is_empty() { ("[", "]\n") } else { ("", "\n") };
    Stream::Out.text(open);
    print_nested(memref, 1);
    Stream::Out.text(close);
    stdio::flush();
}

/// Prints an empty dimension as `[]`, where MLIR's helper reads an element that is not there.
fn print_nested<T: Element>(memref: &MemRef<'_, T>, indent: usize) {
    if let Some(element) = memref.scalar() {
        return element.print(Stream::Out);
    }
    let separator = if memref.sizes().len() > 1 { ", \n" } else { ", " };
    Stream::Out.text("[");
    for (index, row) in memref.rows().enumerate() {
        if index > 0 {
            write!(Stream::Out, "{separator}{:indent$}", "");
        }
        print_nested(&row, indent + 1);
    }
    Stream::Out.text("]");
}

//! DWARF's names for numbers, as parameters of the debug info attributes.

use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, Result};

use tessir_core_dialects::params;
use tessir_core_dialects::schema::Syntax;
use tessir_core_dialects::schema::param::{as_number, bits, number};

/// A prefix, and runs of names that stand for consecutive numbers.
pub(super) struct Names(&'static str, &'static [(u64, &'static str)]);

impl Names {
    fn all(&self) -> impl Iterator<Item = (u64, &'static str)> {
        self.1.iter().flat_map(|&(first, names)| (first..).zip(names.split(' ')))
    }

    pub(super) fn parse(&self, p: &mut Parser<'_>) -> Result<Attr> {
        let name = p.text().strip_prefix(self.0.as_bytes()).filter(|_| p.at(TokenKind::BareIdent));
        let found = name.and_then(|name| self.all().find(|known| known.1.as_bytes() == name));
        let (value, _) =
            found.ok_or_else(|| p.expected(&format!("one of DWARF's names that start with {}", self.0)))?;
        p.advance();
        Ok(number(p, value))
    }

    /// Whether `attr` is the stored form of a number that has a name.
    pub(super) fn has(&self, cx: &tessir_engine::Context, attr: Attr) -> bool {
        as_number(cx, attr).is_some_and(|value| self.all().any(|known| known.0 == value))
    }

    pub(super) fn print(&self, p: &mut AttrPrinter<'_>, attr: Attr) {
        let value = bits(p, Some(attr));
        if let Some((_, name)) = self.all().find(|known| known.0 == value) {
            p.str(self.0);
            p.str(name);
        }
    }
}

macro_rules! named {
    ($($(#[$doc:meta])* $name:ident = $names:ident;)*) => {params! {$(
        $(#[$doc])*
        $name => u32,
            Syntax::new(|p| $names.parse(p), |p, attr| $names.print(p, attr))
                .accepting(|cx, attr| $names.has(cx, attr))
                .zero_by_default(),
            |cx, stored| bits(cx, stored) as u32,
            u32 => |cx, value| number(cx, value.into());
    )*}};
}

named! {
    /// `DW_TAG_...`.
    Tag = TAGS;
    /// `DW_ATE_...`.
    Encoding = ENCODINGS;
    /// `DW_LANG_...`.
    Language = LANGUAGES;
    /// `DW_CC_...`.
    Convention = CONVENTIONS;
}

#[rustfmt::skip]
const TAGS: Names = Names(
    "DW_TAG_",
    &[
        (0x00, "null array_type class_type entry_point enumeration_type formal_parameter"),
        (0x08, "imported_declaration"), (0x0a, "label lexical_block"), (0x0d, "member"),
        (0x0f, "pointer_type reference_type compile_unit string_type structure_type"),
        (
            0x15,
            "subroutine_type typedef union_type unspecified_parameters variant common_block common_inclusion \
             inheritance inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt \
             access_declaration base_type catch_block const_type constant enumerator file_type friend namelist \
             namelist_item packed_type subprogram template_type_parameter template_value_parameter thrown_type \
             try_block variant_part variable volatile_type dwarf_procedure restrict_type interface_type namespace \
             imported_module unspecified_type partial_unit imported_unit",
        ),
        (
            0x3f,
            "condition shared_type type_unit rvalue_reference_type template_alias coarray_type generic_subrange \
             dynamic_type atomic_type call_site call_site_parameter skeleton_unit immutable_type",
        ),
        (0x4081, "MIPS_loop"),
        (
            0x4101,
            "format_label function_template class_template GNU_BINCL GNU_EINCL GNU_template_template_param \
             GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site GNU_call_site_parameter",
        ),
        (0x4200, "APPLE_property"), (0x4300, "LLVM_ptrauth_type"), (0x6000, "LLVM_annotation"),
    ],
);

#[rustfmt::skip]
pub(super) const ENCODINGS: Names = Names("DW_ATE_", &[
    (1, "address boolean complex_float float signed signed_char unsigned unsigned_char imaginary_float packed_decimal \
        numeric_string edited signed_fixed unsigned_fixed decimal_float UTF UCS ASCII"),
]);

#[rustfmt::skip]
const LANGUAGES: Names = Names(
    "DW_LANG_",
    &[
        (
            1,
            "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99 Ada95 Fortran95 \
             PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell C_plus_plus_03 C_plus_plus_11 OCaml Rust \
             C11 Swift Julia Dylan C_plus_plus_14 Fortran03 Fortran08 RenderScript BLISS Kotlin Zig Crystal",
        ),
        (
            0x2a,
            "C_plus_plus_17 C_plus_plus_20 C17 Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL \
             OpenCL_CPP CPP_for_OpenCL SYCL",
        ),
        (0x3d, "Metal"), (0x40, "Ruby Move Hylo"), (0x8001, "Mips_Assembler"), (0x8e57, "GOOGLE_RenderScript"),
        (0xb000, "BORLAND_Delphi"),
    ],
);

#[rustfmt::skip]
const CONVENTIONS: Names = Names(
    "DW_CC_",
    &[
        (1, "normal program nocall pass_by_reference pass_by_value"),
        (0x40, "GNU_renesas_sh GNU_borland_fastcall_i386"),
        (
            0xb0,
            "BORLAND_safecall BORLAND_stdcall BORLAND_pascal BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall \
             BORLAND_fastcall",
        ),
        (
            0xc0,
            "LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP LLVM_IntelOclBicc LLVM_SpirFunction \
             LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD \
             LLVM_PreserveNone LLVM_RISCVVectorCall LLVM_SwiftTail LLVM_RISCVVLSCall",
        ),
        (0xff, "GDB_IBM_OpenCL"),
    ],
);

/// The number of `DW_OP_LLVM_convert`, whose second argument is an encoding.
pub(super) const CONVERT: u64 = 0x1001;

macro_rules! numbered {
    ($name:literal) => {
        numbered!($name: 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    ($name:literal: $($number:literal)*) => {
        concat!($name, 0 $(, " ", $name, $number)*)
    };
}

#[rustfmt::skip]
pub(super) const OPERATIONS: Names = Names(
    "DW_OP_",
    &[
        (0x03, "addr"), (0x06, "deref"),
        (
            0x08,
            "const1u const1s const2u const2s const4u const4s const8u const8s constu consts dup drop over pick swap \
             rot xderef abs and div minus mod mul neg not or plus plus_uconst shl shr shra xor bra eq ge gt le lt ne \
             skip",
        ),
        (
            0x1000,
            "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer LLVM_arg \
             LLVM_extract_bits_sext LLVM_extract_bits_zext",
        ),
        (
            0x90,
            "regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4 call_ref \
             form_tls_address call_frame_cfa bit_piece implicit_value stack_value implicit_pointer addrx constx \
             entry_value const_type regval_type deref_type xderef_type convert reinterpret",
        ),
        (0x30, numbered!("lit")), (0x50, numbered!("reg")), (0x70, numbered!("breg")), (0xe0, "GNU_push_tls_address"),
        (0xe9, "LLVM_user"), (0xed, "WASM_location"), (0xf2, "GNU_implicit_pointer GNU_entry_value"),
        (0xfb, "GNU_addr_index GNU_const_index"),
    ],
);

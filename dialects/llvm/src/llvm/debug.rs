//! The attributes that describe source code for a debugger. Each mirrors the node of LLVM IR with the same name.

use tessir_engine::interned::{AttrKind, LocationKind};
use tessir_engine::text::{AttrPrinter, Parser, TokenKind};
use tessir_engine::{Attr, AttrDef, Context, Location, Result, enumeration, recurse};

use super::DIALECT;
use super::dwarf::{self, Convention, Encoding, Language, Tag};
use tessir_core_dialects::schema::param::*;
use tessir_core_dialects::{keyword_params, params, records};

records! { DIALECT;
    /// The absence of a type, as for a function that returns nothing.
    DiNullType = "llvm.di_null_type" {}.aliased();
    /// A source file.
    DiFile = "llvm.di_file" { name: Text, directory: Text }.listed(" in ").aliased();
    /// What one run of a compiler compiled.
    DiCompileUnit = "llvm.di_compile_unit" {
        id: Distinct,
        source_language "sourceLanguage": Language,
        file: DiFile,
        [producer]: Text,
        is_optimized "isOptimized": Bool,
        emission_kind "emissionKind": EmissionKind,
        [name_table_kind "nameTableKind"]: NameTableKind,
        [split_debug_filename "splitDebugFilename"]: Text,
    }.aliased();
    /// A type with no parts.
    DiBasicType = "llvm.di_basic_type" {
        [tag]: Tag,
        name: Text,
        [size_in_bits "sizeInBits"]: U64,
        [encoding]: Encoding,
    }.aliased();
    /// A struct, array or the like. Inside one with a `recId`, one with the same and `isRecSelf` stands for it.
    DiCompositeType = "llvm.di_composite_type" {
        [rec_id "recId"]: Distinct,
        [is_rec_self "isRecSelf"]: Bool,
        [tag]: Tag,
        [name]: Text,
        [file]: DiFile,
        [line]: U32,
        [scope]: DiScope,
        [base_type "baseType"]: AnyDiType,
        [flags]: DiFlags,
        [size_in_bits "sizeInBits"]: U64,
        [align_in_bits "alignInBits"]: U64,
        [data_location "dataLocation"]: DiExpression,
        [rank]: DiExpression,
        [allocated]: DiExpression,
        [associated]: DiExpression,
        [elements]: List<DiNode>,
    }.aliased();
    /// A pointer, member, qualified type or the like.
    DiDerivedType = "llvm.di_derived_type" {
        [tag]: Tag,
        [name]: Text,
        [base_type "baseType"]: AnyDiType,
        [size_in_bits "sizeInBits"]: U64,
        [align_in_bits "alignInBits"]: U32,
        [offset_in_bits "offsetInBits"]: U64,
        [dwarf_address_space "dwarfAddressSpace"]: Given<U32>,
        [extra_data "extraData"]: DiNode,
    }.aliased();
    /// A Fortran string.
    DiStringType = "llvm.di_string_type" {
        [tag]: Tag,
        name: Text,
        [size_in_bits "sizeInBits"]: U64,
        [align_in_bits "alignInBits"]: U32,
        [string_length "stringLength"]: DiVariable,
        [string_length_exp "stringLengthExp"]: DiExpression,
        [string_location_exp "stringLocationExp"]: DiExpression,
        [encoding]: Encoding,
    }.aliased();
    /// The type of a function: its result, then its parameters.
    DiSubroutineType = "llvm.di_subroutine_type" {
        [calling_convention "callingConvention"]: Convention,
        [types]: List<AnyDiType>,
    }.aliased();
    /// A function. It can refer to itself as a [`DiCompositeType`] can.
    DiSubprogram = "llvm.di_subprogram" {
        [rec_id "recId"]: Distinct,
        [is_rec_self "isRecSelf"]: Bool,
        [id]: Distinct,
        [compile_unit "compileUnit"]: DiCompileUnit,
        [scope]: DiScope,
        [name]: Text,
        [linkage_name "linkageName"]: Text,
        [file]: DiFile,
        [line]: U32,
        [scope_line "scopeLine"]: U32,
        [subprogram_flags "subprogramFlags"]: DiSubprogramFlags,
        [ty "type"]: DiSubroutineType,
        [retained_nodes "retainedNodes"]: List<DiNode>,
        [annotations]: List<DiNode>,
    }.aliased();
    /// A block of statements.
    DiLexicalBlock = "llvm.di_lexical_block" { scope: DiScope, [file]: DiFile, [line]: U32, [column]: U32 }.aliased();
    /// The part of a scope that comes from another file.
    DiLexicalBlockFile = "llvm.di_lexical_block_file" { scope: DiScope, [file]: DiFile, discriminator: U32 }.aliased();
    /// A module of the source language.
    DiModule = "llvm.di_module" {
        [file]: DiFile,
        [scope]: DiScope,
        [name]: Text,
        [config_macros "configMacros"]: Text,
        [include_path "includePath"]: Text,
        [apinotes]: Text,
        [line]: U32,
        [is_decl "isDecl"]: Bool,
    }.aliased();
    /// A namespace.
    DiNamespace = "llvm.di_namespace" {
        [name]: Text,
        [scope]: DiScope,
        export_symbols "exportSymbols": Bool,
    }.aliased();
    /// A Fortran common block.
    DiCommonBlock = "llvm.di_common_block" {
        scope: DiScope,
        [decl]: DiGlobalVariable,
        name: Text,
        [file]: DiFile,
        [line]: U32,
    }.aliased();
    /// A local variable, or with `arg` a parameter.
    DiLocalVariable = "llvm.di_local_variable" {
        scope: DiScope,
        [name]: Text,
        [file]: DiFile,
        [line]: U32,
        [arg]: U32,
        [align_in_bits "alignInBits"]: U32,
        [ty "type"]: AnyDiType,
        [flags]: DiFlags,
    }.aliased();
    /// A global variable.
    DiGlobalVariable = "llvm.di_global_variable" {
        [scope]: DiScope,
        [name]: Text,
        [linkage_name "linkageName"]: Text,
        file: DiFile,
        line: U32,
        ty "type": AnyDiType,
        [is_local_to_unit "isLocalToUnit"]: Bool,
        [is_defined "isDefined"]: Bool,
        [align_in_bits "alignInBits"]: U32,
    }.aliased();
    /// A global variable, and how to find it from a global's address.
    DiGlobalVariableExpression = "llvm.di_global_variable_expression" {
        var: DiGlobalVariable,
        [expr]: DiExpression,
    }.aliased();
    /// A label.
    DiLabel = "llvm.di_label" { scope: DiScope, [name]: Text, [file]: DiFile, [line]: U32 }.aliased();
    /// A name that a scope imports.
    DiImportedEntity = "llvm.di_imported_entity" {
        [tag]: Tag, scope: DiScope, entity: DiNode, [file]: DiFile, [line]: U32, [name]: Text, [elements]: List<DiNode>,
    }.aliased();
    /// A note on a function.
    DiAnnotation = "llvm.di_annotation" { name: Text, value: Text };
    /// The bounds of one dimension of an array.
    DiSubrange = "llvm.di_subrange" {
        [count]: Any,
        [lower_bound "lowerBound"]: Any,
        [upper_bound "upperBound"]: Any,
        [stride]: Any,
    };
    /// The bounds of each dimension of an array of unknown rank.
    DiGenericSubrange = "llvm.di_generic_subrange" {
        [count]: Any,
        lower_bound "lowerBound": Any,
        [upper_bound "upperBound"]: Any,
        stride: Any,
    };
    /// A DWARF expression: a list of [`DiExpressionElem`].
    DiExpression = "llvm.di_expression" { [operations]: List<DiExpressionElem, '['> }.listed("");
    /// One operation of a DWARF expression.
    DiExpressionElem = "llvm.di_expression_elem" {
        opcode: DiOpcode,
        [arguments]: DiArguments,
    }.bare("").printed_by(print_operation);
}

enumeration! {
    /// How much debug info a compile unit has.
    pub enum EmissionKind as Type::I64 {
        None = 0 "None", Full = 1 "Full", LineTablesOnly = 2 "LineTablesOnly",
        DebugDirectivesOnly = 3 "DebugDirectivesOnly",
    }
}

enumeration! {
    /// Which index of names a compile unit has.
    pub enum NameTableKind as Type::I64 { Default = 0 "Default", Gnu = 1 "GNU", None = 2 "None", Apple = 3 "Apple" }
}

keyword_params!(EmissionKind, NameTableKind);

const TYPES: &[&AttrDef] = &[
    DiNullType::ATTR,
    DiBasicType::ATTR,
    DiCompositeType::ATTR,
    DiDerivedType::ATTR,
    DiStringType::ATTR,
    DiSubroutineType::ATTR,
];
const LOCAL_SCOPES: &[&AttrDef] = &[DiSubprogram::ATTR, DiLexicalBlock::ATTR, DiLexicalBlockFile::ATTR];
const OTHER_SCOPES: &[&AttrDef] = &[
    DiCommonBlock::ATTR,
    DiCompileUnit::ATTR,
    DiCompositeType::ATTR,
    DiDerivedType::ATTR,
    DiFile::ATTR,
    DiModule::ATTR,
    DiNamespace::ATTR,
];
const NOT_NODES: &[&AttrDef] = &[DiExpression::ATTR, DiExpressionElem::ATTR, DiGlobalVariableExpression::ATTR];

fn is_among(cx: &Context, attr: Attr, defs: &[&AttrDef]) -> bool {
    matches!(attr.kind(cx), AttrKind::Dialect(def, _) if defs.contains(&def))
}

pub(super) fn is_node(cx: &Context, attr: Attr) -> bool {
    is_among(cx, attr, RECORDS) && !is_among(cx, attr, NOT_NODES)
}

pub(super) fn is_type(cx: &Context, attr: Attr) -> bool {
    is_among(cx, attr, TYPES)
}

fn is_variable(cx: &Context, attr: Attr) -> bool {
    is_among(cx, attr, &[DiLocalVariable::ATTR, DiGlobalVariable::ATTR])
}

pub(super) fn is_scope(cx: &Context, attr: Attr) -> bool {
    is_local_scope(cx, attr) || is_among(cx, attr, OTHER_SCOPES)
}

/// Whether `attr` is a function or a block of one.
pub fn is_local_scope(cx: &Context, attr: Attr) -> bool {
    is_among(cx, attr, LOCAL_SCOPES)
}

/// The function that `location`, or the first location inside it that has one, is fused with.
pub fn subprogram_of(cx: &Context, location: Location) -> Option<DiSubprogram> {
    fn search(cx: &Context, location: Location, seen: &mut tessir_engine::HashSet<Location>) -> Option<DiSubprogram> {
        let mut first = |inner: &[Location]| {
            inner.iter().find_map(|&inner| seen.insert(inner).then(|| recurse(|| search(cx, inner, seen)))?)
        };
        match location.kind(cx) {
            LocationKind::Fused(metadata, inner) => {
                metadata.and_then(|scope| DiSubprogram::of(cx, scope)).or_else(|| first(inner))
            }
            LocationKind::Name(_, inner) => first(&[inner]),
            LocationKind::CallSite(callee, caller) => first(&[callee, caller]),
            _ => None,
        }
    }
    search(cx, location, &mut Default::default())
}

macro_rules! class {
    ($what:literal, $accepts:expr) => {
        Syntax::new(|p| parse_if(p, $what, $accepts), |p, attr| p.attr(attr)).accepting($accepts)
    };
}

params! {
    /// Any debug info node.
    DiNode => Option<Attr>, class!("a debug info node", is_node), |_, stored| stored;
    /// A debug info type.
    AnyDiType => Option<Attr>, class!("a debug info type", is_type), |_, stored| stored;
    /// A debug info scope.
    DiScope => Option<Attr>, class!("a debug info scope", is_scope), |_, stored| stored;
    /// A local or global variable.
    DiVariable => Option<Attr>, class!("a debug info variable", is_variable), |_, stored| stored;
    /// LLVM's `DIFlags`.
    DiFlags => u32,
        Syntax::new(|p| parse_flags(p, FLAGS), |p, attr| print_flags(p, FLAGS, attr))
            .accepting(U32::SYNTAX.accepts)
            .zero_by_default(),
        |cx, stored| bits(cx, stored) as u32,
        u32 => U32::store;
    /// LLVM's `DISPFlags`.
    DiSubprogramFlags => u32,
        Syntax::new(|p| parse_flags(p, SUBPROGRAM_FLAGS), |p, attr| print_flags(p, SUBPROGRAM_FLAGS, attr))
            .accepting(U32::SYNTAX.accepts)
            .zero_by_default(),
        |cx, stored| bits(cx, stored) as u32,
        u32 => U32::store;
    /// `DW_OP_...`.
    DiOpcode => u64,
        Syntax::new(|p| dwarf::OPERATIONS.parse(p), |p, attr| dwarf::OPERATIONS.print(p, attr))
            .accepting(|cx, attr| dwarf::OPERATIONS.has(cx, attr)),
        bits,
        u64 => U64::store;
    /// The numbers after a DWARF operation.
    DiArguments => &'a [Attr],
        Syntax::new(parse_arguments, |_, _| {}).accepting(<List<U64>>::SYNTAX.accepts).zero_by_default(),
        <List<U64>>::get,
        &'a [u64] => <List<U64>>::store;
}

fn parse_arguments(p: &mut Parser<'_>) -> Result<Attr> {
    let mut arguments = Vec::new();
    if p.at(TokenKind::LParen) {
        p.list(TokenKind::LParen, TokenKind::RParen, |p| {
            let is_named = p.at(TokenKind::BareIdent) && !arguments.is_empty();
            arguments.push(if is_named { dwarf::ENCODINGS.parse(p)? } else { (U64::SYNTAX.parse)(p)? });
            Ok(())
        })?;
    }
    Ok(Attr::array(p, &arguments))
}

fn print_operation(p: &mut AttrPrinter<'_>, attr: Attr) {
    let cx = p.cx();
    let Some(operation) = DiExpressionElem::of(cx, attr) else { return };
    dwarf::OPERATIONS.print(p, number(cx, operation.opcode(cx)));
    if operation.arguments(cx).is_empty() {
        return;
    }
    p.char(b'(');
    p.separated(operation.arguments(cx).iter().enumerate(), ", ", |p, (index, &argument)| match index {
        1.. if operation.opcode(cx) == dwarf::CONVERT => dwarf::ENCODINGS.print(p, argument),
        _ => p.uint(bits(cx, Some(argument))),
    });
    p.char(b')');
}

/// In the order in which they are printed.
#[rustfmt::skip]
const FLAGS: &[(&str, u64)] = &[
    ("Zero", 0), ("Public", 3), ("Protected", 2), ("Private", 1), ("Bit0", 1), ("Bit1", 2), ("FwdDecl", 1 << 2),
    ("AppleBlock", 1 << 3), ("ReservedBit4", 1 << 4), ("Virtual", 1 << 5), ("Artificial", 1 << 6), ("Explicit", 1 << 7),
    ("Prototyped", 1 << 8), ("ObjcClassComplete", 1 << 9), ("ObjectPointer", 1 << 10), ("Vector", 1 << 11),
    ("StaticMember", 1 << 12), ("LValueReference", 1 << 13), ("RValueReference", 1 << 14), ("ExportSymbols", 1 << 15),
    ("SingleInheritance", 1 << 16), ("MultipleInheritance", 1 << 16), ("VirtualInheritance", 1 << 16),
    ("IntroducedVirtual", 1 << 18), ("BitField", 1 << 19), ("NoReturn", 1 << 20), ("TypePassByValue", 1 << 22),
    ("TypePassByReference", 1 << 23), ("EnumClass", 1 << 24), ("Thunk", 1 << 25), ("NonTrivial", 1 << 26),
    ("BigEndian", 1 << 27), ("LittleEndian", 1 << 28), ("AllCallsDescribed", 1 << 29),
];

#[rustfmt::skip]
const SUBPROGRAM_FLAGS: &[(&str, u64)] = &[
    ("Virtual", 1), ("PureVirtual", 2), ("LocalToUnit", 4), ("Definition", 8), ("Optimized", 16), ("Pure", 32),
    ("Elemental", 64), ("Recursive", 128), ("MainSubprogram", 256), ("Deleted", 512), ("ObjCDirect", 2048),
];

/// Reads one name, or a string of names with `|` between them.
fn parse_flags(p: &mut Parser<'_>, flags: &[(&str, u64)]) -> Result<Attr> {
    let start = p.offset();
    let text = if p.at(TokenKind::String) { p.string()?.text(p.cx()) } else { p.keyword()?.into() };
    let mask = |name: &str| {
        let found = flags.iter().find(|flag| flag.0 == name.trim());
        found.map(|flag| flag.1).ok_or_else(|| p.error_at(start, format!("there is no debug info flag `{name}` here")))
    };
    Ok(number(p, text.split('|').try_fold(0, |all, name| mask(name).map(|mask| all | mask))?))
}

fn print_flags(p: &mut AttrPrinter<'_>, flags: &[(&str, u64)], attr: Attr) {
    let mut rest = bits(p, Some(attr));
    let mut names = Vec::new();
    for &(name, mask) in flags {
        if mask != 0 && rest & mask == mask {
            // Only the access levels, in the lowest bits, hide the names after them.
            rest &= !(mask & 3);
            names.push(name);
        }
    }
    p.keyword_or_string(names.join("|").as_bytes());
}

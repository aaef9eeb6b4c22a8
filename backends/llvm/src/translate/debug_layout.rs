//! Which of LLVM's nodes each debug info attribute becomes, and what each of its parameters is to that node.

use tessir_engine::AttrDef;
use tessir_llvm_dialects::llvm::*;

use super::raw::Node;

/// What a parameter of an attribute is to LLVM's node.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// Another node, or null if absent.
    Child,
    /// A list of nodes, which is empty if absent.
    Children,
    /// A number, which is 0 if absent.
    Number,
    /// A number, which is all ones if absent.
    NumberOrOnes,
    /// Nothing: it only tells attributes apart.
    Skipped,
}

/// How one kind of attribute is translated.
pub(super) struct Layout {
    def: &'static AttrDef,
    pub(super) node: Node,
    /// One for each parameter, in the order of its declaration.
    pub(super) roles: &'static [Role],
}

impl Layout {
    pub(super) fn of(def: &AttrDef) -> Option<&'static Self> {
        LAYOUTS.iter().find(|layout| layout.def == def)
    }
}

macro_rules! layouts {
    ($($record:ident => $node:ident { $($parameter:ident: $role:ident),* $(,)? })*) => {
        &[$({
            // Naming the getters has the compiler check that the parameters exist.
            $(_ = $record::$parameter;)*
            Layout { def: $record::ATTR, node: Node::$node, roles: &[$(Role::$role),*] }
        }),*]
    };
}

const LAYOUTS: &[Layout] = layouts! {
    DiFile => File { name: Child, directory: Child }
    DiCompileUnit => CompileUnit {
        id: Skipped, source_language: Number, file: Child, producer: Child, is_optimized: Number, emission_kind: Number,
        name_table_kind: Number, split_debug_filename: Child,
    }
    DiBasicType => BasicType { tag: Number, name: Child, size_in_bits: Number, encoding: Number }
    DiCompositeType => CompositeType {
        rec_id: Skipped, is_rec_self: Skipped, tag: Number, name: Child, file: Child, line: Number, scope: Child,
        base_type: Child, flags: Number, size_in_bits: Number, align_in_bits: Number, data_location: Child, rank: Child,
        allocated: Child, associated: Child, elements: Child,
    }
    DiDerivedType => DerivedType {
        tag: Number, name: Child, base_type: Child, size_in_bits: Number, align_in_bits: Number, offset_in_bits: Number,
        dwarf_address_space: NumberOrOnes, extra_data: Child,
    }
    DiStringType => StringType {
        tag: Number, name: Child, size_in_bits: Number, align_in_bits: Number, string_length: Child,
        string_length_exp: Child, string_location_exp: Child, encoding: Number,
    }
    DiSubroutineType => SubroutineType { calling_convention: Number, types: Children }
    DiSubprogram => Subprogram {
        rec_id: Skipped, is_rec_self: Skipped, id: Skipped, compile_unit: Child, scope: Child, name: Child,
        linkage_name: Child, file: Child, line: Number, scope_line: Number, subprogram_flags: Number, ty: Child,
        retained_nodes: Child, annotations: Child,
    }
    DiLexicalBlock => LexicalBlock { scope: Child, file: Child, line: Number, column: Number }
    DiLexicalBlockFile => LexicalBlockFile { scope: Child, file: Child, discriminator: Number }
    DiModule => Module {
        file: Child, scope: Child, name: Child, config_macros: Child, include_path: Child, apinotes: Child,
        line: Number, is_decl: Number,
    }
    DiNamespace => Namespace { name: Child, scope: Child, export_symbols: Number }
    DiCommonBlock => CommonBlock { scope: Child, decl: Child, name: Child, file: Child, line: Number }
    DiLocalVariable => LocalVariable {
        scope: Child, name: Child, file: Child, line: Number, arg: Number, align_in_bits: Number, ty: Child,
        flags: Number,
    }
    DiGlobalVariable => GlobalVariable {
        scope: Child, name: Child, linkage_name: Child, file: Child, line: Number, ty: Child, is_local_to_unit: Number,
        is_defined: Number, align_in_bits: Number,
    }
    DiLabel => Label { scope: Child, name: Child, file: Child, line: Number }
    DiImportedEntity => ImportedEntity {
        tag: Number, scope: Child, entity: Child, file: Child, line: Number, name: Child, elements: Child,
    }
    DiSubrange => Subrange { count: Child, lower_bound: Child, upper_bound: Child, stride: Child }
    DiGenericSubrange => GenericSubrange { count: Child, lower_bound: Child, upper_bound: Child, stride: Child }
};

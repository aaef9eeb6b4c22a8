//! What a module tells the linker and the loader: aliases, indirect functions, comdats, constructors and flags.

use tessir_engine::arena::OpRef;
use tessir_engine::def::prop::{Array, Flag, Symbol, SymbolName};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Directive, OpParser, ParsedOp, Printer, RegionStyle};
use tessir_engine::*;

use super::symbols::{check_at_top, check_holdable, constant_result, parse_keywords, print_keywords};
use super::types::POINTER;
use super::*;

ops! { DIALECT = "llvm";
    /// Another name for the address that its region computes.
    "mlir.alias" AliasOp {
        sym_name: SymbolName, alias_type: Type, linkage: Linkage,
        link_visibility "visibility_": SymbolVisibility = SymbolVisibility::Default, unnamed_addr?: UnnamedAddr,
        thread_local "thread_local_": Flag, dso_local: Flag,
    } regions(initializer: OneBlock) : Isolated + Symbol, parse = parse_alias, print = print_alias,
        verify = verify_alias, verify_regions = verify_aliasee;

    /// A function whose address another function picks when the program is loaded.
    "mlir.ifunc" IFuncOp {
        sym_name: SymbolName, i_func_type: Type, resolver: Symbol, resolver_type: Type, linkage: Linkage,
        dso_local: Flag, address_space: i32 = 0, unnamed_addr: UnnamedAddr = UnnamedAddr::None,
        link_visibility "visibility_": SymbolVisibility = SymbolVisibility::Default,
    }
        "custom<BareLinkage>($linkage) ($link_visibility^)? ($unnamed_addr^)? $sym_name `:` $i_func_type `,` \
         $resolver_type $resolver attr-dict"
        : Symbol, verify = verify_ifunc, verify_symbols = verify_resolver;

    /// The address of a function that does what another does, and is in the same shared object.
    "dso_local_equivalent" DsoLocalEquivalentOp {function_name: Symbol} -> (res: POINTER)
        "$function_name attr-dict `:` type($res)"
        : Pure, verify_symbols = verify_equivalent;

    /// A table of comdat selectors.
    "comdat" ComdatOp {sym_name: SymbolName} regions(selectors: OneBlock) "$sym_name $selectors attr-dict"
        : Symbol + SymbolTable + NoTerminator + NoRegionArgs, verify_regions = verify_comdat;
    /// A group of sections, and how the linker picks among those of one name.
    "comdat_selector" ComdatSelectorOp {sym_name: SymbolName, comdat: ComdatKind}
        "$sym_name $comdat attr-dict"
        : Symbol;

    /// The functions that run when the module is loaded.
    "mlir.global_ctors" GlobalCtorsOp {ctors: Symbols, priorities: Priorities, data: Array}
        "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
        verify_symbols = verify_structors;
    /// The functions that run when the module is unloaded.
    "mlir.global_dtors" GlobalDtorsOp {dtors: Symbols, priorities: Priorities, data: Array}
        "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
        verify_symbols = verify_structors;

    /// Options for the linker.
    "linker_options" LinkerOptionsOp {options: Strings} "$options attr-dict", verify = check_at_top;
    /// Facts about the whole module.
    "module_flags" ModuleFlagsOp {flags: ModuleFlags} "$flags attr-dict", verify = check_at_top;
}

const BARE_LINKAGE: Directive = Directive::new(
    |p, parts, args| {
        let linkage =
            if p.at(TokenKind::BareIdent) && Linkage::starts(p) { Linkage::parse(p)? } else { Linkage::External };
        parts.set(args[0], linkage.attr(p));
        Ok(())
    },
    |op, p, _| IFuncOp::wrap(op).linkage(p.ir()).print(p),
);

impl AliasOp {
    /// The address that it names, in its own body.
    pub fn aliasee(self, ir: &Body) -> Option<Value> {
        let body = self.body(ir);
        body.entry()?.last(body).filter(|last| last.is::<ReturnOp>(body))?.operands(body).get(0)
    }

    /// The address space of what it names.
    pub fn address_space(self, ir: &Body) -> Option<u32> {
        address_space(ir, self.aliasee(ir)?.ty(self.body(ir)))
    }
}

fn parse_alias(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    parse_keywords(
        p,
        op,
        [AliasOp::LINKAGE, AliasOp::LINK_VISIBILITY, AliasOp::UNNAMED_ADDR],
        Some(AliasOp::THREAD_LOCAL),
    )?;
    op.set(AliasOp::SYM_NAME, p.symbol_name()?.into());
    p.op_attrs(op)?;
    op.set(AliasOp::ALIAS_TYPE, p.colon_type()?.into());
    p.bare_region(op, &[])
}

fn print_alias(op: AliasOp, p: &mut Printer<'_>) {
    use AliasOp as This;
    let ir = p.ir();
    let linkage = Some(op.linkage(ir).keyword());
    let visibility = Some(op.link_visibility(ir).keyword());
    print_keywords(
        p,
        &[
            linkage,
            visibility,
            op.thread_local(ir).then_some("thread_local"),
            op.unnamed_addr(ir).map(UnnamedAddr::keyword),
        ],
    );
    p.symbol_name(op.sym_name(ir));
    p.op_attrs(
        *op,
        &[
            This::SYM_NAME,
            This::ALIAS_TYPE,
            This::LINKAGE,
            This::LINK_VISIBILITY,
            This::UNNAMED_ADDR,
            This::THREAD_LOCAL,
        ],
    );
    p.str(" : ");
    p.ty(op.alias_type(ir));
    p.char(b' ');
    p.region(*op, op.initializer(ir), RegionStyle::NO_ARGUMENTS);
}

fn check_linkage(op: Op, ir: &Body, linkage: Linkage, refused: &[Linkage]) -> Result {
    if refused.contains(&linkage) {
        Err(op.error(ir, format_args!("cannot have '{}' linkage", linkage.keyword())))
    } else {
        Ok(())
    }
}

fn verify_alias(op: AliasOp, ir: &Scope<'_>) -> Result {
    check_holdable(*op, ir, op.alias_type(ir))?;
    check_linkage(*op, ir, op.linkage(ir), &[Linkage::Appending, Linkage::Common, Linkage::ExternWeak])
}

fn verify_aliasee(op: AliasOp, ir: &Scope<'_>) -> Result {
    match constant_result(*op, ir)? {
        Some(ty) if POINTER.accepts(ir, ty) => Ok(()),
        _ => Err(op.error(ir, "needs a region that returns a pointer")),
    }
}

fn verify_ifunc(op: IFuncOp, ir: &Scope<'_>) -> Result {
    check_linkage(
        *op,
        ir,
        op.linkage(ir),
        &[Linkage::Appending, Linkage::Common, Linkage::ExternWeak, Linkage::AvailableExternally],
    )
}

/// The symbol called `name`, or the one that it is an alias of.
fn through_aliases<'a>(ir: &Scope<'a>, user: Op, mut name: Ident) -> Option<OpRef<'a>> {
    let mut seen = HashSet::default();
    while seen.insert(name) {
        let found = ir.lookup(user, Attr::symbol(name))?;
        let Some(alias) = found.op.cast::<AliasOp>(found.ir) else { return Some(found) };
        // The alias's body may not have been verified yet.
        let body = alias.body(found.ir);
        name = alias
            .aliasee(found.ir)?
            .defined_by::<AddressOfOp>(body)?
            .prop(body, AddressOfOp::GLOBAL_NAME)?
            .as_symbol()?;
    }
    None
}

fn verify_resolver(op: IFuncOp, ir: &Scope<'_>) -> Result {
    let found = through_aliases(ir, *op, op.resolver(ir));
    let resolver = found.and_then(|found| Some((found.op.cast::<FuncOp>(found.ir)?, found.ir)));
    let is_defined = |&(func, outer): &(FuncOp, &Body)| {
        func.body(outer).entry().is_some() && func.linkage(outer) != Linkage::AvailableExternally
    };
    let Some((func, outer)) = resolver.filter(is_defined) else {
        return Err(op.error(ir, "needs a resolver that is an 'llvm.func' which this module defines"));
    };
    if func.function_type(outer).result.is_none_or(|result| !POINTER.accepts(ir, result)) {
        return Err(op.error(ir, "needs a resolver that returns a pointer"));
    }
    if address_space(ir, op.resolver_type(ir)) != u32::try_from(op.address_space(ir)).ok().or(Some(u32::MAX)) {
        return Err(op.error(ir, "needs its resolver's type to be a pointer in its own address space"));
    }
    Ok(())
}

fn verify_equivalent(op: DsoLocalEquivalentOp, ir: &Scope<'_>) -> Result {
    let name = op.function_name(ir);
    let found = ir.lookup(*op, Attr::symbol(name));
    let is_weak =
        found.and_then(|found| Linkage::get(ir, found.op.attr(found.ir, "linkage")?)) == Some(Linkage::ExternWeak);
    if is_weak || through_aliases(ir, *op, name).is_none_or(|found| !found.op.is::<FuncOp>(found.ir)) {
        return Err(op.error(
            ir,
            format_args!("needs @{} to be a function, or an alias of one, that is not 'extern_weak'", name.text(ir)),
        ));
    }
    Ok(())
}

fn verify_comdat(op: ComdatOp, ir: &Scope<'_>) -> Result {
    match op.selectors(ir).ops(ir).find(|inner| !inner.is::<ComdatSelectorOp>(ir)) {
        Some(inner) => Err(inner.error(ir, "cannot be in an 'llvm.comdat', which holds only selectors")),
        None => Ok(()),
    }
}

fn verify_structors(op: Op, ir: &Scope<'_>) -> Result {
    let [functions, priorities, data] =
        [0, 1, 2].map(|slot| op.prop(ir, slot).and_then(|list| list.as_array(ir)).unwrap_or_default());
    if functions.len() != priorities.len() || functions.len() != data.len() {
        return Err(op.error(ir, "needs one priority and one data entry for each function"));
    }
    if data.iter().any(|&entry| entry.as_symbol().is_none() && ZeroAttr::of(ir, entry).is_none()) {
        return Err(op.error(ir, "needs a symbol or #llvm.zero for each data entry"));
    }
    let is_defined = |found: OpRef<'_>| found.op.is::<FuncOp>(found.ir) && found.op.body(found.ir).entry().is_some();
    match functions.iter().find(|&&name| !ir.lookup(op, name).is_some_and(is_defined)) {
        Some(name) => Err(op.error(ir, format_args!("needs {} to be an 'llvm.func' with a body", name.display(ir)))),
        None => Ok(()),
    }
}

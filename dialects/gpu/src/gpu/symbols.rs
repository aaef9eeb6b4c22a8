//! Modules of device code, their functions, and the binaries that they become.

use tessir_engine::arena::{OpRef, Values};
use tessir_engine::constraint::ANY;
use tessir_engine::def::prop::{Array, DictArray, Signature, SymbolName};
use tessir_engine::interfaces::ExtraArguments;
use tessir_engine::interned::{AttrKind, NamedAttr};
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{Argument, Directive, OpParser, ParsedOp, Printer, RegionStyle, function};
use tessir_engine::*;

use super::objects::{SELECT_OBJECT, selection_fault};
use super::syntax::{WORKGROUP_COUNT, parse_attributions, print_attributions, print_attrs};
use super::target::not_a_target;
use super::{AddressSpace, DIALECT, KERNEL, Object, Offloading, Sizes, Target, require, select_object};

ops! { DIALECT = "gpu";
    /// Device code that is compiled as a unit, once for each of its targets.
    "module" ModuleOp {sym_name: SymbolName, targets?: Array, offloadingHandler?: Attr} regions(body_region: OneBlock)
        "$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword $body_region"
        : Isolated + Symbol + SymbolTable + NoTerminator + SingleBlock + Graph + NoRegionArgs,
        verify = verify_module, verify_regions = verify_for_targets;

    /// A function that runs on the device. Its body takes its arguments, then its workgroup and private memory.
    "func" FuncOp {
        function_type: Signature, arg_attrs?: DictArray, res_attrs?: DictArray, workgroup_attrib_attrs?: DictArray,
        private_attrib_attrs?: DictArray, known_block_size?: Sizes, known_grid_size?: Sizes, known_cluster_size?: Sizes,
    } regions(body_region: NotEmpty) : Isolated + Symbol + AffineScope + AllocationScope,
        parent = ModuleOp, parse = parse_func, print = print_func, verify = verify_func,
        implements = [FUNCTION, ExtraArguments];

    /// Returns from a `gpu.func`.
    "return" ReturnOp(values: [ANY]) "attr-dict ($values^ `:` type($values))?" : Terminator + ReturnLike + Pure,
        parent = FuncOp, verify = verify_return;

    /// The objects that a module has been compiled to, and the handler that embeds and launches them.
    "binary" BinaryOp {sym_name: SymbolName, offloadingHandler?: Attr, objects: Array}
        "$sym_name custom<Handler>($offloadingHandler) attr-dict $objects" : Symbol, verify = verify_binary;
}

const FUNCTION: Function = Function { signature: |ir, op| FuncOp::wrap(op).function_type(ir) };

/// For a target attribute: checks a verified `gpu.module` that has this target.
pub struct VerifyTarget(pub fn(Attr, ModuleOp, &Scope<'_>) -> Result);

interface!(VerifyTarget);

impl ModuleOp {
    /// Builds a module with no ops, and gives its block too.
    pub fn empty(b: &mut Builder<'_>, name: Ident) -> (Self, Block) {
        let module = Self::build(b, name);
        let region = module.body_region(b);
        (module, module.body_mut(b).append_block(region, &[]))
    }
}

impl FuncOp {
    /// Builds a kernel with no block yet. The first will take `inputs`, `workgroup_count` buffers of workgroup memory,
    /// and any private ones.
    pub fn kernel(b: &mut Builder<'_>, name: Ident, inputs: &[Type], workgroup_count: usize) -> Self {
        let func = Self::build(b, FunctionType { inputs, results: &[] });
        let count = Attr::int(b, Type::I64, workgroup_count as i64);
        let entries = [("sym_name", name.into()), (KERNEL, Attr::UNIT), (WORKGROUP_COUNT, count)];
        for (name, value) in entries {
            b.set_attr(*func, name, Some(value));
        }
        func
    }

    /// Whether the host can launch it.
    pub fn is_kernel(self, ir: &Body) -> bool {
        self.attr(ir, KERNEL) == Some(Attr::UNIT)
    }

    /// The number of its buffers of workgroup memory.
    pub fn workgroup_count(self, ir: &Body) -> usize {
        workgroup_count(ir, *self)
    }

    /// Its buffers of workgroup memory and of private memory, which are values of its body.
    pub fn attributions(self, ir: &Body) -> [Values<'_>; 2] {
        let extra = self.body_region(ir).args(self.body(ir)).slice(self.function_type(ir).inputs.len()..);
        [extra.slice(..self.workgroup_count(ir)), extra.slice(self.workgroup_count(ir)..)]
    }
}

impl BinaryOp {
    /// Its handler; without one, the first object is selected.
    pub fn handler(self, ir: &Body) -> Attr {
        self.offloading_handler(ir).unwrap_or_else(|| select_object(ir, None))
    }

    /// The object that its handler, a `#gpu.select_object`, picks.
    ///
    /// # Errors
    /// If it has another handler, or no object has that index or target.
    pub fn selected_object(self, ir: &Body) -> Result<Object> {
        let handler = self.handler(ir);
        let objects = self.objects(ir);
        let Some(&[choice]) = handler.params(ir, &SELECT_OBJECT) else {
            return Err(
                self.error(ir, format_args!("has the handler {}, which selects no object", handler.display(ir)))
            );
        };
        let mut all = objects.iter().filter_map(|&object| Object::of(ir, object));
        if let Some(target) = choice.filter(|choice| choice.as_int(ir).is_none()) {
            let missing =
                || self.error(ir, format_args!("selects the object for {}, but has none for it", target.display(ir)));
            return all.rfind(|object| object.target == target).ok_or_else(missing);
        }
        let index = choice.and_then(|index| index.as_i64(ir)).unwrap_or(0);
        usize::try_from(index).ok().and_then(|index| all.nth(index)).ok_or_else(|| {
            self.error(ir, format_args!("selects the object at index {index}, but has only {}", objects.len()))
        })
    }
}

pub(super) fn workgroup_count(ir: &Body, op: Op) -> usize {
    let count = op.attr(ir, WORKGROUP_COUNT).and_then(|count| count.as_i64(ir));
    count.map_or(0, |count| usize::try_from(count).unwrap_or(usize::MAX))
}

const HANDLER: Directive = Directive::new(
    |p, parts, which| {
        let handler = match p.eat(TokenKind::Less) {
            true => p.attr().and_then(|handler| p.expect(TokenKind::Greater).map(|()| handler))?,
            false => select_object(p, None),
        };
        parts.set(which[0], handler);
        Ok(())
    },
    |op, p, which| {
        if let Some(handler) = which[0].prop(p.ir(), op).filter(|&handler| handler != select_object(p.ir(), None)) {
            p.char(b'<');
            p.attr(handler);
            p.char(b'>');
        }
    },
);

fn check_handler(ir: &Body, op: Op, handler: Option<Attr>) -> Result {
    let Some(handler) = handler else { return Ok(()) };
    if let Some(&[Some(choice)]) = handler.params(ir, &SELECT_OBJECT)
        && let Some(fault) = selection_fault(ir, ir.view(), choice)
    {
        return Err(op.error(ir, format_args!("has a wrong handler: {fault}")));
    }
    let message =
        format_args!("needs an offloading handler such as #gpu.select_object, but has {}", handler.display(ir));
    require(ir, op, Offloading::is_handler(ir, ir.view(), handler), message)
}

fn check_targets(ir: &Body, op: Op, mut targets: impl Iterator<Item = Attr>) -> Result {
    let other = targets.find(|&target| !Target::is_target(ir, ir.view(), target));
    other.map_or(Ok(()), |other| Err(op.error(ir, format_args!("has a wrong target: {}", not_a_target(ir, other)))))
}

fn verify_module(op: ModuleOp, ir: &Scope<'_>) -> Result {
    require(ir, *op, op.targets(ir) != Some(&[]), "has an empty list of targets; leave it out")?;
    check_targets(ir, *op, op.targets(ir).unwrap_or_default().iter().copied())?;
    check_handler(ir, *op, op.offloading_handler(ir))
}

fn verify_for_targets(op: ModuleOp, ir: &Scope<'_>) -> Result {
    op.targets(ir).unwrap_or_default().iter().try_for_each(|&target| match target.kind(ir) {
        AttrKind::Dialect(def, _) => {
            ir.view().interface::<VerifyTarget>(def).map_or(Ok(()), |verify| verify.0(target, op, ir))
        }
        _ => Ok(()),
    })
}

fn verify_binary(op: BinaryOp, ir: &Scope<'_>) -> Result {
    let objects: Option<Vec<Object>> = op.objects(ir).iter().map(|&object| Object::of(ir, object)).collect();
    let objects = objects.filter(|objects| !objects.is_empty());
    let objects = objects.ok_or_else(|| op.error(ir, "needs a list of one or more #gpu.object"))?;
    check_targets(ir, *op, objects.iter().map(|object| object.target))?;
    check_handler(ir, *op, op.offloading_handler(ir))
}

fn attribution_attrs(cx: &Context, arguments: &[Argument]) -> Option<Attr> {
    let dicts = arguments.iter().map(|argument| argument.attrs.unwrap_or_else(|| Attr::dict(cx, &[])));
    arguments.iter().any(|argument| argument.attrs.is_some()).then(|| Attr::array(cx, &dicts.collect::<Vec<_>>()))
}

fn parse_func(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let name = p.symbol_name()?;
    let offset = p.offset();
    let signature = function::parse_signature(p, false)?;
    if signature.arguments.len() != signature.inputs.len() {
        return Err(p.error_at(offset, "the arguments of a 'gpu.func' need names"));
    }
    let workgroup = parse_attributions(p, "workgroup", true)?;
    let private = parse_attributions(p, "private", true)?;
    let props = [
        (FuncOp::FUNCTION_TYPE, Some(Type::function(p, &signature.inputs, &signature.results).into())),
        (FuncOp::ARG_ATTRS, signature.arg_attrs),
        (FuncOp::RES_ATTRS, signature.res_attrs),
        (FuncOp::WORKGROUP_ATTRIB_ATTRS, attribution_attrs(p, &workgroup)),
        (FuncOp::PRIVATE_ATTRIB_ATTRS, attribution_attrs(p, &private)),
    ];
    props.into_iter().filter_map(|(slot, value)| Some((slot, value?))).for_each(|(slot, value)| op.set(slot, value));
    let kernel = p.eat_keyword("kernel").then_some(Attr::UNIT);
    let count = Attr::int(p, Type::I64, workgroup.len() as i64);
    p.op_attrs_with_keyword(op)?;
    add_implied(p, op, &[("sym_name", Some(name.into())), (KERNEL, kernel), (WORKGROUP_COUNT, Some(count))])?;
    p.bare_region(op, &[signature.arguments, workgroup, private].concat())
}

/// Adds the attributes that custom syntax implies.
pub(super) fn add_implied(cx: &Context, op: &mut ParsedOp, entries: &[(&str, Option<Attr>)]) -> Result {
    for (name, value) in entries.iter().filter_map(|&(name, value)| Some((name, value?))) {
        if op.attrs.iter().any(|entry| entry.name.is(cx, name)) {
            return Err(Diagnostic::error(
                op.location(),
                format!("'{name}' follows from the op's syntax; leave it out of the attributes"),
            ));
        }
        op.attrs.push(NamedAttr::new(cx, name, value));
    }
    Ok(())
}

fn print_func(op: FuncOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    p.char(b' ');
    if let Some(name) = op.symbol_name(ir) {
        p.symbol_name(name);
    }
    let signature = op.function_type(ir);
    let [workgroup, private] = op.attributions(ir);
    function::print_signature(*op, p, signature.inputs, signature.results, false);
    print_attributions(p, " workgroup(", workgroup, op.workgroup_attrib_attrs(ir));
    print_attributions(p, " private(", private, op.private_attrib_attrs(ir));
    p.str(if op.is_kernel(ir) { " kernel" } else { "" });
    let sizes = [FuncOp::KNOWN_BLOCK_SIZE, FuncOp::KNOWN_GRID_SIZE, FuncOp::KNOWN_CLUSTER_SIZE];
    print_attrs(*op, p, " attributes {", &sizes, &["sym_name", KERNEL, WORKGROUP_COUNT]);
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
}

/// Checks the arguments `extra` of a kernel's body, which stand for its workgroup and private memory.
pub(super) fn check_attributions(ir: &Body, op: Op, extra: Values<'_>) -> Result {
    let count = workgroup_count(ir, op);
    require(
        ir,
        op,
        count <= extra.len(),
        format_args!("has more '{WORKGROUP_COUNT}' than its body has arguments for"),
    )?;
    extra.types().enumerate().try_for_each(|(position, ty)| {
        let needed = if position < count { AddressSpace::Workgroup } else { AddressSpace::Private };
        let space = ty.memory_space(ir).and_then(|space| AddressSpace::get(ir, space));
        let keyword = needed.keyword();
        let fits = ty.as_memref(ir).is_some() && space.is_none_or(|space| space == needed);
        require(
            ir,
            op,
            fits,
            format_args!("needs its {keyword} memory to be memrefs in that space, but has {}", ty.display(ir)),
        )
    })
}

fn verify_func(op: FuncOp, ir: &Scope<'_>) -> Result {
    let signature = op.function_type(ir);
    let args = op.body_region(ir).args(op.body(ir));
    require(ir, *op, op.symbol_name(ir).is_some(), "needs a string 'sym_name'")?;
    require(ir, *op, !op.is_kernel(ir) || signature.results.is_empty(), "is a kernel, so it cannot return values")?;
    check_attributions(ir, *op, args.slice(signature.inputs.len().min(args.len())..))
}

fn verify_return(op: ReturnOp, ir: &Scope<'_>) -> Result {
    let Some(OpRef { ir: outer, op: func }) = ir.parent_header(*op) else { return Ok(()) };
    let own = op.values(ir).type_list();
    let declared = FuncOp::wrap(func).function_type(outer).results;
    if own[..] == *declared {
        return Ok(());
    }
    let own = ir.type_list_text(&own);
    let declared = ir.type_list_text(declared);
    Err(op.error(ir, format_args!("returns {own}, but its function returns {declared}")))
}

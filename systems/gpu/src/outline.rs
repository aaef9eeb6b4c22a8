//! `--gpu-kernel-outlining`.

use tessir_engine::arena::{Address, OpState, TypeList, ValueList};
use tessir_engine::interned::AttrKind;
use tessir_engine::pass::PassOption;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Dimension, LaunchFuncOp, LaunchOp};

static DATA_LAYOUT: PassOption<String> =
    PassOption::new("data-layout-str", "", "A `#dlti.dl_spec` for the new modules");

/// Moves the body of each `gpu.launch` to a kernel in a `gpu.module`, with copies of the symbols that it uses.
/// A mutable global that others use too is not copied; the kernel gets it as an argument.
pub static GPU_KERNEL_OUTLINING: PassDef =
    PassDef::new("gpu-kernel-outlining", "Move the bodies of launches to kernel functions", run)
        .on(builtin::ModuleOp::DEF)
        .builds(&[&gpu::DIALECT])
        .options(&[&DATA_LAYOUT]);

/// The ops that give the first arguments of a launch's body, three each.
const INDICES: [&OpDef; 6] = [
    gpu::BlockIdOp::DEF,
    gpu::ThreadIdOp::DEF,
    gpu::GridDimOp::DEF,
    gpu::BlockDimOp::DEF,
    gpu::ClusterIdOp::DEF,
    gpu::ClusterDimOp::DEF,
];

/// What has been taken out of a function.
struct Kernel {
    /// The launch that stands in its place. It lacks the kernel's final name.
    launch: Address,
    name: Ident,
    module: Option<Ident>,
    location: Location,
    body: Snapshot,
    entry: Block,
    /// The values that become the kernel's arguments, with their types.
    captured: Vec<(Value, Type)>,
    index_count: usize,
    workgroup_count: usize,
    /// The sizes of a block, the grid and a cluster, where they are constant.
    known: [Option<[i32; 3]>; 3],
}

fn run(pass: &mut PassContext<'_>) -> Result {
    let cx = pass.cx();
    let module = pass.op;
    let layout = data_layout(pass)?;
    let ir = pass.body_mut();
    let Some(block) = ir.entry() else { return Ok(()) };
    super::shared_globals::pass_as_arguments(cx, ir, block)?;
    let symbols: Vec<(Ident, Op)> = block.ops(ir).filter_map(|op| Some((op.symbol_name(ir)?, op))).collect();
    let mut table = Table { symbols: symbols.iter().copied().collect(), ..Table::default() };
    let mut changed = false;
    for (name, symbol) in symbols {
        let position = Position::after(ir, symbol);
        for kernel in take_kernels(cx, ir, symbol, name) {
            table.add(&mut Builder::new(cx, ir, position, kernel.location), kernel, layout)?;
            changed = true;
        }
    }
    if changed {
        pass.ir.set_attr(module, gpu::CONTAINER_MODULE, Some(Attr::UNIT));
    }
    Ok(())
}

fn data_layout(pass: &PassContext<'_>) -> Result<Option<Attr>> {
    let text = pass.option(&DATA_LAYOUT);
    if text.is_empty() {
        return Ok(None);
    }
    let holder = Module::parse(pass.cx(), format!("module attributes {{dlti.dl_spec = {text}}} {{}}"));
    let wrong = |error: Diagnostic| {
        pass.op.error(pass.ir, format_args!("cannot get the layout in 'data-layout-str': {}", error.message()))
    };
    holder.map(|holder| holder.op().attr(holder.ir(), "dlti.dl_spec")).map_err(wrong)
}

/// Replaces the launches in `root`, which is in or is the symbol `name`. Nested modules have their own run of the pass.
fn take_kernels(cx: &Context, ir: &mut Body, root: Op, name: Ident) -> Vec<Kernel> {
    let mut kernels = Vec::new();
    let name = root.symbol_name(ir).unwrap_or(name);
    if root.has(ir, Traits::SYMBOL_TABLE) {
        return kernels;
    }
    let regions: Vec<Region> = root.regions(ir).collect();
    let body = root.body_mut(ir);
    let is_wanted = |op: &Op| op.is::<LaunchOp>(body) || op.has(body, Traits::ISOLATED);
    for op in regions.iter().flat_map(|region| region.walk_post_order(body)).filter(is_wanted).collect::<Vec<_>>() {
        match op.cast::<LaunchOp>(body) {
            Some(launch) => {
                // A launch inside this one goes along with it.
                let is_nested = launch.ancestors(body).any(|outer| outer != op && outer.is::<LaunchOp>(body));
                kernels.extend(
                    (!is_nested).then(|| take_kernel(&mut Builder::before(cx, body, op), launch, name)).flatten(),
                );
            }
            None if op.ancestors(body).any(|outer| outer.is::<LaunchOp>(body)) => {}
            None => kernels.extend(recurse(|| take_kernels(cx, body, op, name))),
        }
    }
    kernels
}

fn constant_sizes(ir: &Body, sizes: Option<[Value; 3]>) -> Option<[i32; 3]> {
    let [x, y, z] = sizes?.map(|size| Some(u32::try_from(size.constant_i64(ir)?).ok()? as i32));
    Some([x?, y?, z?])
}

fn take_kernel(b: &mut Builder<'_>, op: LaunchOp, parent: Ident) -> Option<Kernel> {
    let region = op.body_region(b);
    let entry = op.body_region(b).entry(b)?;
    let name = op.function(b).unwrap_or_else(|| Ident::new(b, [parent.bytes(b), b"_kernel"].concat()));
    let captured = super::captured(b, region);
    let [gx, gy, gz] = op.grid_size(b);
    let [bx, by, bz] = op.block_size(b);
    let [cx, cy, cz] = op.cluster_size(b).map_or([None; 3], |sizes| sizes.map(Some));
    let shared = op.dynamic_shared_memory_size(b);
    let token = op.async_token(b).map(|token| token.ty(b));
    let tokens = op.dependencies(b).to_list();
    let launch = LaunchFuncOp::build(
        b,
        token,
        &tokens,
        gx,
        gy,
        gz,
        bx,
        by,
        bz,
        cx,
        cy,
        cz,
        shared,
        &captured,
        None,
        Attr::symbol(name),
    );
    let kernel = Kernel {
        launch: b.address(*launch),
        name,
        module: op.module(b),
        location: op.location(b),
        body: Snapshot::of_region(b, region),
        entry,
        captured: captured.iter().map(|&value| (value, value.ty(b))).collect(),
        index_count: op.index_count(b),
        workgroup_count: op.attributions(b)[0].len(),
        known: [Some(op.block_size(b)), Some(op.grid_size(b)), op.cluster_size(b)]
            .map(|sizes| constant_sizes(b, sizes)),
    };
    b.replace_op_with(*op, *launch);
    Some(kernel)
}

/// The symbols of one module.
#[derive(Default)]
struct Table {
    symbols: HashMap<Ident, Op>,
    /// The next suffix to try for each name.
    suffixes: HashMap<Ident, usize>,
    /// The tables of the `gpu.module`s that kernels have gone to.
    nested: HashMap<Op, Table>,
}

impl Table {
    fn unused_name(&mut self, cx: &Context, stem: Ident) -> Ident {
        let mut name = stem;
        while self.symbols.contains_key(&name) {
            let suffix = self.suffixes.entry(stem).or_default();
            name = Ident::new(cx, [stem.bytes(cx), format!("_{suffix}").as_bytes()].concat());
            *suffix += 1;
        }
        name
    }

    fn module_for(&mut self, b: &mut Builder<'_>, kernel: &Kernel) -> gpu::ModuleOp {
        kernel.module.and_then(|name| self.symbols.get(&name)?.cast(b)).unwrap_or_else(|| {
            let name = self.unused_name(b, kernel.module.unwrap_or(kernel.name));
            let (module, _) = gpu::ModuleOp::empty(b, name);
            self.symbols.insert(name, *module);
            module
        })
    }

    fn add(&mut self, b: &mut Builder<'_>, kernel: Kernel, layout: Option<Attr>) -> Result {
        let cx = b.cx();
        let module = self.module_for(b, &kernel);
        if let Some(layout) = layout {
            b.set_attr(*module, "dlti.dl_spec", Some(layout));
        }
        let Some(block) = module.body(b).entry() else { return Ok(()) };
        let inner = self.nested.entry(*module).or_insert_with(|| {
            let body = module.body(b);
            Table {
                symbols: block.ops(body).filter_map(|op| Some((op.symbol_name(body)?, op))).collect(),
                ..Table::default()
            }
        });
        let name = inner.unused_name(cx, kernel.name);
        let func = build_kernel(&mut b.inside(*module, block), &kernel, name);
        inner.symbols.insert(name, func);
        let mut users = vec![func];
        while let Some(user) = users.pop() {
            for used in symbols_used(module.body(b), user) {
                let Some(&original) = self.symbols.get(&used).filter(|_| !inner.symbols.contains_key(&used)) else {
                    continue;
                };
                let copy = Snapshot::of_ops(b, [original]);
                let mut mapping = Mapping::default();
                if original.operands(b).is_empty() && original.has(b, Traits::ISOLATED)
                    || original.walk(b).all(|op| op.operands(b).is_empty())
                {
                    copy.insert_at(module.body_mut(b), Position::End(block), &mut mapping);
                    inner.symbols.extend(mapping.op(original).map(|copy| (used, copy)));
                    users.extend(mapping.op(original));
                }
            }
        }
        let path = Attr::new(cx, AttrKind::SymbolRef(module.sym_name(b), &[name]));
        let (ir, launch) = kernel.launch.get_mut(b).map_err(|error| error.at(kernel.location))?;
        LaunchFuncOp::wrap(launch).set_kernel(ir, path);
        Ok(())
    }
}

/// The flat symbol references of `symbol` and of all that it holds.
fn symbols_used(ir: &Body, symbol: Op) -> Vec<Ident> {
    let mut names = Vec::new();
    let mut visit =
        |ir: &Body, op: Op| op.symbol_refs(ir, &mut |name, nested| names.extend(nested.is_empty().then_some(name)));
    visit(ir, symbol);
    if symbol.has(ir, Traits::ISOLATED) && !symbol.has(ir, Traits::SYMBOL_TABLE) {
        symbol.body(ir).walk_nested(&mut visit);
    }
    names
}

fn build_kernel(b: &mut Builder<'_>, kernel: &Kernel, name: Ident) -> Op {
    let inputs: TypeList = kernel.captured.iter().map(|captured| captured.1).collect();
    let func = gpu::FuncOp::kernel(b, name, &inputs, kernel.workgroup_count);
    let [block_size, grid_size, cluster_size] = kernel.known;
    func.set_known_block_size(b, block_size).set_known_grid_size(b, grid_size).set_known_cluster_size(b, cluster_size);
    let region = func.body_region(b);
    let mut mapping = Mapping::default();
    let entry = func.body_mut(b).append_block(region, &[]);
    let b = &mut b.inside(*func, entry);
    kernel.captured.iter().for_each(|&(value, ty)| mapping.map(value, b.add_arg(entry, ty, kernel.location)));
    kernel.body.append_to(b, region, &mut mapping);
    let copy = mapping.block(kernel.entry);
    let mut arguments = ValueList::new();
    for (def, axis) in INDICES.iter().flat_map(|&def| Dimension::ALL.map(|axis| (def, axis))).take(kernel.index_count) {
        let props = [Some(axis.attr(b))];
        let index = b.build(&OpState::new(def).results(&[Type::INDEX]).props(&props));
        arguments.push(index.result_at(b, 0));
    }
    for ty in copy.args(b).slice(kernel.index_count..).type_list() {
        arguments.push(b.add_arg(entry, ty, kernel.location));
    }
    b.inline_block(copy, Position::End(entry), &arguments);
    for end in region.blocks(b).filter_map(|block| block.last(b)?.cast::<gpu::TerminatorOp>(b)).collect::<Vec<_>>() {
        b.morph(*end, gpu::ReturnOp::DEF, &[]);
    }
    *func
}

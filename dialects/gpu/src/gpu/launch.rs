//! The ops that start kernels.

use tessir_engine::arena::{OpRef, Values};
use tessir_engine::constraint::ANY;
use tessir_engine::def::TypeConstraint;
use tessir_engine::def::prop::{Symbol, SymbolPath};
use tessir_engine::interfaces::Launch;
use tessir_engine::interned::AttrKind;
use tessir_engine::text::TokenKind;
use tessir_engine::text::ops::{ArgumentList, Directive, OpParser, OperandList, ParsedOp, Part, Printer, RegionStyle};
use tessir_engine::*;

use super::symbols::{add_implied, check_attributions, workgroup_count};
use super::syntax::{
    ASYNC, WORKGROUP_COUNT, parse_async, parse_attributions, print_async, print_attributions, print_attrs,
};
use super::{Async, BinaryOp, CONTAINER_MODULE, DIALECT, FuncOp, KERNEL, ModuleOp, canonicalize, require, token};

const SIZE: TypeConstraint =
    TypeConstraint::new("an index, i32 or i64", |_, ty| [Type::INDEX, Type::I32, Type::I64].contains(&ty));

ops! { DIALECT = "gpu";
    /// Runs its body in each thread of a grid of blocks. The body takes the block and thread IDs, the grid and block
    /// sizes, any cluster IDs and sizes, and then its workgroup and private memory.
    "launch" LaunchOp(
        dependencies: [token()], gridSizeX: Type::INDEX, gridSizeY: Type::INDEX, gridSizeZ: Type::INDEX,
        blockSizeX: Type::INDEX, blockSizeY: Type::INDEX, blockSizeZ: Type::INDEX, clusterSizeX?: Type::INDEX,
        clusterSizeY?: Type::INDEX, clusterSizeZ?: Type::INDEX, dynamicSharedMemorySize?: Type::I32,
    ) {module?: Symbol, function?: Symbol} -> (asyncToken?: token()) regions(body_region: NotEmpty)
        : AffineScope + AllocationScope + RecursiveEffects, parse = parse_launch, print = print_launch,
        verify = verify_launch, implements = [Async], canonicalize = [canonicalize::fix_ids];

    /// Ends the body of `gpu.launch`.
    "terminator" TerminatorOp "attr-dict" : Terminator + Pure, parent = LaunchOp;

    /// Runs a kernel of a `gpu.module` or a `gpu.binary` in each thread of a grid of blocks.
    "launch_func" LaunchFuncOp<T: SIZE, C: SIZE>(
        dependencies: [token()], gridSizeX: T, gridSizeY: T, gridSizeZ: T, blockSizeX: T, blockSizeY: T, blockSizeZ: T,
        clusterSizeX?: C, clusterSizeY?: C, clusterSizeZ?: C, dynamicSharedMemorySize?: Type::I32,
        kernelOperands: [ANY], asyncObject?: ANY,
    ) {kernel: SymbolPath} -> (asyncToken?: token())
        "custom<Async>(type($asyncToken), $dependencies) (`<` $asyncObject^ `:` type($asyncObject) `>`)? $kernel \
         (`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)? `blocks` `in` ` ` `(` \
         $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)` `threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` \
         $blockSizeZ `)` custom<SizeType>(type($gridSizeX), ref($clusterSizeX), type($clusterSizeX)) \
         (`dynamic_shared_memory_size` $dynamicSharedMemorySize^)? custom<Arguments>($kernelOperands, \
         type($kernelOperands)) attr-dict",
        verify = verify_launch_func, verify_symbols = verify_kernel, implements = [Async, LAUNCH];
}

const LAUNCH: Launch = Launch {
    arguments: |ir, op| {
        let launch = LaunchFuncOp::wrap(op);
        let end = op.operands(ir).len() - usize::from(launch.async_object(ir).is_some());
        end - launch.kernel_operands(ir).len()..end
    },
};

/// The three operands that follow the group `first`, if they are all there.
fn triple(ir: &Body, op: Op, first: usize) -> Option<[Value; 3]> {
    let [x, y, z] = [0, 1, 2].map(|axis| op.operand_group(ir, first + axis).get(0));
    Some([x?, y?, z?])
}

macro_rules! sizes {
    ($($op:ident),*) => {$(
        impl $op {
            /// The numbers of blocks.
            pub fn grid_size(self, ir: &Body) -> [Value; 3] {
                [self.grid_size_x(ir), self.grid_size_y(ir), self.grid_size_z(ir)]
            }

            /// The numbers of threads in a block.
            pub fn block_size(self, ir: &Body) -> [Value; 3] {
                [self.block_size_x(ir), self.block_size_y(ir), self.block_size_z(ir)]
            }

            /// The numbers of blocks in a cluster, if it has clusters.
            pub fn cluster_size(self, ir: &Body) -> Option<[Value; 3]> {
                triple(ir, *self, Self::CLUSTER_SIZE_X)
            }
        }
    )*};
}

sizes!(LaunchOp, LaunchFuncOp);

impl LaunchOp {
    /// Builds a launch with no clusters whose body only ends. `sizes` are those of the grid and then of a block.
    pub fn with_body(b: &mut Builder<'_>, sizes: [Value; 6]) -> Self {
        let [gx, gy, gz, bx, by, bz] = sizes;
        let launch = Self::build(b, None, &[], gx, gy, gz, bx, by, bz, None, None, None, None);
        let region = launch.body_region(b);
        let none = Attr::int(b, Type::I64, 0);
        b.set_attr(*launch, WORKGROUP_COUNT, Some(none));
        let block = b.append_block(region, &[Type::INDEX; 12]);
        TerminatorOp::build(&mut b.at(Position::End(block)));
        launch
    }

    /// The number of its body's arguments that are IDs and sizes.
    pub fn index_count(self, ir: &Body) -> usize {
        if self.cluster_size(ir).is_some() { 18 } else { 12 }
    }

    /// Its buffers of workgroup memory and of private memory.
    pub fn attributions(self, ir: &Body) -> [Values<'_>; 2] {
        let extra = self.body_region(ir).args(ir).slice(self.index_count(ir)..);
        let count = workgroup_count(ir, *self);
        [extra.slice(..count), extra.slice(count..)]
    }
}

/// Reads `(%x, %y, %z) in (%a = %p, %b = %q, %c = %r)`: the IDs, the sizes inside, and the sizes outside.
fn parse_level(p: &mut OpParser<'_>) -> Result<(ArgumentList, ArgumentList, OperandList)> {
    let offset = p.offset();
    let mut ids = ArgumentList::new();
    p.list(TokenKind::LParen, TokenKind::RParen, |p| p.argument(Type::INDEX).map(|id| ids.push(id)))?;
    p.expect_keyword("in")?;
    let (mut sizes, operands) = p.assignments()?;
    sizes.iter_mut().for_each(|size| size.ty = Type::INDEX);
    if ids.len() == 3 && sizes.len() == 3 {
        Ok((ids, sizes, operands))
    } else {
        Err(p.error_at(offset, "expected three IDs and three sizes"))
    }
}

fn parse_launch(p: &mut OpParser<'_>, op: &mut ParsedOp) -> Result {
    let (is_async, tokens) = parse_async(p)?;
    let token = token(p);
    op.results.extend(is_async.then_some(token));
    let clusters = if p.eat_keyword("clusters") { parse_level(p)? } else { Default::default() };
    let blocks = p.expect_keyword("blocks").and_then(|()| parse_level(p))?;
    let threads = p.expect_keyword("threads").and_then(|()| parse_level(p))?;
    let shared = p.eat_keyword("dynamic_shared_memory_size").then(|| p.operand()).transpose()?;
    p.add_operands(op, &tokens, token)?;
    p.add_operands(op, &[&blocks.2[..], &threads.2, &clusters.2].concat(), Type::INDEX)?;
    p.add_operands(op, shared.as_slice(), Type::I32)?;
    let cluster = clusters.2.len() / 3;
    op.set_segments(p, &[tokens.len(), 1, 1, 1, 1, 1, 1, cluster, cluster, cluster, shared.iter().len()]);
    for (keyword, slot) in [("module", LaunchOp::MODULE), ("function", LaunchOp::FUNCTION)] {
        if p.eat_keyword(keyword) {
            p.expect(TokenKind::LParen)?;
            op.set(slot, Attr::symbol(p.symbol_name()?));
            p.expect(TokenKind::RParen)?;
        }
    }
    let workgroup = parse_attributions(p, "workgroup", false)?;
    let private = parse_attributions(p, "private", false)?;
    let count = Attr::int(p, Type::I64, workgroup.len() as i64);
    p.bare_region(
        op,
        &[blocks.0, threads.0, blocks.1, threads.1, clusters.0, clusters.1, workgroup, private].concat(),
    )?;
    p.op_attrs(op)?;
    add_implied(p, op, &[(WORKGROUP_COUNT, Some(count))])
}

fn print_launch(op: LaunchOp, p: &mut Printer<'_>) {
    let ir = p.ir();
    let args = op.body_region(ir).args(ir);
    let is_async = op.async_token(ir).is_some();
    if is_async || !op.dependencies(ir).is_empty() {
        p.char(b' ');
        print_async(p, is_async, op.dependencies(ir));
    }
    let levels = [
        (" clusters(", 12, 15, op.cluster_size(ir)),
        (" blocks(", 0, 6, Some(op.grid_size(ir))),
        (" threads(", 3, 9, Some(op.block_size(ir))),
    ];
    for (opening, ids, sizes, operands) in levels {
        let Some(operands) = operands else { continue };
        p.str(opening);
        p.values(args.slice(ids..ids + 3));
        p.str(") in (");
        p.list(args.slice(sizes..).zip(operands), |p, (size, operand)| {
            p.value(size);
            p.str(" = ");
            p.value(operand);
        });
        p.char(b')');
    }
    if let Some(size) = op.dynamic_shared_memory_size(ir) {
        p.str(" dynamic_shared_memory_size ");
        p.value(size);
    }
    for (opening, name) in [(" module(", op.module(ir)), (" function(", op.function(ir))] {
        let Some(name) = name else { continue };
        p.str(opening);
        p.symbol_name(name);
        p.char(b')');
    }
    let [workgroup, private] = op.attributions(ir);
    print_attributions(p, " workgroup(", workgroup, None);
    print_attributions(p, " private(", private, None);
    p.char(b' ');
    p.region(*op, op.body_region(ir), RegionStyle::NO_ARGUMENTS);
    print_attrs(*op, p, " {", &[], &[WORKGROUP_COUNT]);
}

fn check_cluster(ir: &Body, op: Op) -> Result {
    let count: usize = (0..3).map(|axis| op.operand_group(ir, LaunchOp::CLUSTER_SIZE_X + axis).len()).sum();
    require(ir, op, count.is_multiple_of(3), "needs all three sizes of a cluster, or none")
}

fn verify_launch(op: LaunchOp, ir: &Scope<'_>) -> Result {
    check_cluster(ir, *op)?;
    let region = op.body_region(ir);
    let count = op.index_count(ir);
    let has_indices = region.args(ir).types().take_while(|ty| ty.is_index()).count() >= count;
    require(
        ir,
        *op,
        has_indices,
        format_args!("needs a body whose first {count} arguments are indices: the IDs and sizes"),
    )?;
    check_attributions(ir, *op, region.args(ir).slice(count..))?;
    let mut exits = region.blocks(ir).filter_map(|block| block.last(ir)).filter(|last| last.successors(ir).len() == 0);
    match exits.find(|last| !last.is::<TerminatorOp>(ir)) {
        Some(exit) => Err(exit
            .error(ir, "cannot end a kernel; use 'gpu.terminator'")
            .with_note(op.location(ir), "the launch is here")),
        None => Ok(()),
    }
}

/// `: i32`, the type of all sizes unless that is `index`.
const SIZE_TYPE: Directive = Directive::new(
    |p, parts, which| {
        let ty = if p.eat(TokenKind::Colon) { p.ty()? } else { Type::INDEX };
        let types: &[Part] =
            if parts.operands(which[1]).next().is_some() { &[which[0], which[2]] } else { &which[..1] };
        types.iter().for_each(|&part| parts.add_type(part, ty));
        Ok(())
    },
    |op, p, which| {
        for ty in which[0].values(p.ir(), op).types().filter(|ty| !ty.is_index()) {
            p.str(": ");
            p.ty(ty);
        }
    },
);

/// `args(%a : type, ...)`.
const ARGUMENTS: Directive = Directive::new(
    |p, parts, which| {
        if !p.eat_keyword("args") {
            return Ok(());
        }
        p.list(TokenKind::LParen, TokenKind::RParen, |p| {
            parts.add_operand(which[0], p.operand()?);
            p.colon_type().map(|ty| parts.add_type(which[1], ty))
        })
    },
    |op, p, which| print_attributions(p, "args(", which[0].values(p.ir(), op), None),
);

fn verify_launch_func(op: LaunchFuncOp, ir: &Scope<'_>) -> Result {
    check_cluster(ir, *op)?;
    let module = ir.ancestors(*op).find(|outer| outer.op.is::<builtin::ModuleOp>(outer.ir));
    let is_contained = module.is_some_and(|module| module.op.attr(module.ir, CONTAINER_MODULE) == Some(Attr::UNIT));
    require(ir, *op, is_contained, format_args!("needs the nearest module to have the attribute '{CONTAINER_MODULE}'"))
}

/// As in MLIR, only a launch directly in a function of the module is checked here.
fn verify_kernel(op: LaunchFuncOp, ir: &Scope<'_>) -> Result {
    let is_direct = ir.ancestors(*op).nth(1).is_some_and(|outer| outer.op.is::<builtin::ModuleOp>(outer.ir));
    let path = op.kernel(ir);
    let shown = op.kernel(ir).display(ir);
    let (true, AttrKind::SymbolRef(root, _)) = (is_direct, path.kind(ir)) else { return Ok(()) };
    match ir.lookup(*op, Attr::symbol(root)) {
        Some(container) if container.op.is::<BinaryOp>(container.ir) => return Ok(()),
        Some(container) if container.op.is::<ModuleOp>(container.ir) => {}
        _ => {
            return Err(op.error(
                ir,
                format_args!("launches {shown}, but there is no 'gpu.module' or 'gpu.binary' @{}", root.text(ir)),
            ));
        }
    }
    let Some(OpRef { ir: inner, op: kernel }) = ir.lookup(*op, path) else {
        return Err(op.error(ir, format_args!("launches {shown}, but that module has no such function")));
    };
    let fail = |message: String| Err(op.error(ir, message).with_note(kernel.location(inner), "it is defined here"));
    if kernel.interface::<Function>(inner).is_none() && kernel.is_registered(inner)
        || kernel.attr(inner, KERNEL) != Some(Attr::UNIT)
    {
        return fail(format!("launches {shown}, which is not a function marked as a kernel"));
    }
    let passed = op.kernel_operands(ir).type_list();
    match kernel.cast::<FuncOp>(inner).map(|kernel| kernel.function_type(inner).inputs) {
        Some(taken) if *taken != passed[..] => {
            fail(format!("passes {}, but {shown} takes {}", ir.type_list_text(&passed), ir.type_list_text(taken)))
        }
        _ => Ok(()),
    }
}

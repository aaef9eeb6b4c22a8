//! `--strip-debuginfo`.

use tessir_engine::{Location, Op, PassContext, PassDef, Result, Value};

/// Makes the location of every op and block argument unknown.
pub static STRIP_DEBUGINFO: PassDef = PassDef::new("strip-debuginfo", "Make every location unknown", run);

fn run(pass: &mut PassContext<'_>) -> Result {
    pass.map_bodies(|pass| {
        let ir = &mut *pass.ir;
        let ops: Vec<Op> = ir.live_ops().collect();
        let regions = ir.roots().chain(ops.iter().flat_map(|op| op.local_regions(ir)));
        let args: Vec<Value> = regions.flat_map(|region| region.blocks(ir)).flat_map(|block| block.args(ir)).collect();
        ops.into_iter().for_each(|op| ir.set_location(op, Location::UNKNOWN));
        args.into_iter().for_each(|arg| ir.set_arg_location(arg, Location::UNKNOWN));
        Ok(())
    })?;
    pass.ir.set_location(pass.op, Location::UNKNOWN);
    Ok(())
}

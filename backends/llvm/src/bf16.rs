//! The routines that round to `bf16`. LLVM's code calls them, and `libgcc` has them only from version 13 on.

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use crate::translate::raw;

/// Adds just under half a unit, or half a unit if the kept part is odd. A NaN stays one, and becomes quiet.
const FROM_F32: &str = "
define weak hidden bfloat @__truncsfbf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %kept = lshr i32 %bits, 16
  %odd = and i32 %kept, 1
  %increment = add i32 %odd, 32767
  %raised = add i32 %bits, %increment
  %rounded = lshr i32 %raised, 16
  %quiet = or i32 %kept, 64
  %is_nan = fcmp uno float %x, %x
  %chosen = select i1 %is_nan, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
}";

/// The routine `name` for the type `wide`. An inexact `f32` in between is made odd, so that it is no tie.
fn from_wider(name: &str, wide: &str) -> String {
    format!(
        "
define weak hidden bfloat @{name}({wide} %x) nounwind {{
  %near = fptrunc {wide} %x to float
  %back = fpext float %near to {wide}
  %bits = bitcast float %near to i32
  %is_inexact = fcmp one {wide} %back, %x
  %is_above = fcmp ogt {wide} %back, %x
  %is_negative = icmp slt i32 %bits, 0
  %is_further_out = xor i1 %is_above, %is_negative
  %step = zext i1 %is_further_out to i32
  %truncated = sub i32 %bits, %step
  %odd = or i32 %truncated, 1
  %chosen = select i1 %is_inexact, i32 %odd, i32 %bits
  %single = bitcast i32 %chosen to float
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}}"
    )
}

/// Defines the routines in `module`, if it computes a `bf16` on this machine's kind of processor.
pub(crate) fn define_rounding(context: &Context, module: &Module<'_>) -> Result<(), String> {
    let triple = module.get_triple();
    let is_host = triple.as_str().to_bytes().starts_with(std::env::consts::ARCH.as_bytes());
    if !is_host || !raw::computes_bf16(module.as_mut_ptr()) {
        return Ok(());
    }
    let mut text = FROM_F32.to_owned() + &from_wider("__truncdfbf2", "double") + &from_wider("__trunctfbf2", "fp128");
    if cfg!(target_arch = "x86_64") {
        text += &from_wider("__truncxfbf2", "x86_fp80");
    }
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "bf16");
    let routines = context.create_module_from_ir(buffer).map_err(|message| message.to_string())?;
    routines.set_triple(&triple);
    routines.set_data_layout(&module.get_data_layout());
    if raw::link(module.as_mut_ptr(), routines) { Ok(()) } else { Err("cannot link the rounding to bf16".into()) }
}

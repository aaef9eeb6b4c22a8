//! Sequences of edits through the public API. The store must stay consistent, its journal, components and addresses
//! must follow them, and the verifier and the printer must take whatever comes of them.

use tessir::arena::OpState;
use tessir::bytecode::NEWEST_VERSION;
use tessir::{Attr, Block, Body, Mapping, Module, Op, PassManager, Pipeline, Position, Type, Value, passes};
use tessir_tests::follower::Follower;
use tessir_tests::store::{assert_consistent, blocks, values};

use crate::{Choices, assert_same, bytecode_of, context, print};

const START: &str = "
func.func @f(%n: index, %x: i32, %buffer: memref<4xi32>) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %sum = scf.for %i = %zero to %n step %n iter_args(%partial = %x) -> i32 {
    %loaded = memref.load %buffer[%i] : memref<4xi32>
    %next = arith.addi %partial, %loaded : i32
    scf.yield %next : i32
  }
  %positive = arith.cmpi sgt, %sum, %one : i32
  cf.cond_br %positive, ^call, ^done(%one : i32)
^call:
  %again = func.call @f(%n, %sum, %buffer) : (index, i32, memref<4xi32>) -> i32
  cf.br ^done(%again : i32)
^done(%result: i32):
  return %result : i32
}";
const TYPES: [Type; 4] = [Type::I32, Type::INDEX, Type::I1, Type::F32];
const MOST_EDITS: usize = 200;
const MOST_OPS: usize = 120;

/// Edits a function as the input says.
pub fn edits(input: &[u8]) {
    let mut choices = Choices(input);
    let mut module = Module::parse(&context(), START).expect("the start is valid");
    let function = module.body().walk().next().expect("the start has a function");
    let mut erased = Vec::new();
    let mut follower = Follower::new(function.body_mut(module.body_mut()));
    for _ in 0..MOST_EDITS {
        if choices.is_empty() {
            break;
        }
        if choices.below(8) == 0 {
            assert_eq!(module.verify().is_ok(), module.clone().verify().is_ok(), "the verifier has missed an edit");
        }
        let ir = function.body_mut(module.body_mut());
        edit(ir, &mut choices, &mut erased);
        assert_consistent(ir);
        assert!(erased.iter().all(|op| !op.is_live(ir)));
        follower.check(module.ir_mut());
    }
    let text = print(&module, false, false);
    if module.verify().is_ok() {
        let bytes = bytecode_of(&module, NEWEST_VERSION).expect("bytecode holds these ops");
        let reread = Module::parse(&context(), bytes).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_same("the bytecode read back", &text, &print(&reread, false, false));
        let pipeline =
            Pipeline::parse("builtin.module(sccp,canonicalize,cse)", passes::PASSES).expect("these are passes");
        PassManager::new(pipeline).run(&mut module).unwrap_or_else(|error| panic!("{error}\n{text}"));
        follower.check(module.ir_mut());
    }
}

/// Makes one edit, within what the API says that it needs.
fn edit(ir: &mut Body, choices: &mut Choices<'_>, erased: &mut Vec<Op>) {
    let (ops, blocks, values): (Vec<Op>, Vec<Block>, Vec<Value>) = (ir.walk().collect(), blocks(ir), values(ir));
    let op = choices.among(&ops);
    let block = choices.among(&blocks);
    let value = choices.among(&values);
    let other = choices.among(&values);
    let position = if choices.below(3) == 0 { Position::End(block) } else { Position::Before(choices.among(&ops)) };
    let is_outside = position.block(ir).parent(ir).is_none_or(|parent| !op.contains(ir, parent));
    let has_room = ops.len() + blocks.len() < MOST_OPS;
    match choices.below(14) {
        0 if has_room => {
            let like = choices.among(&ops).def(ir);
            let types = [choices.among(&TYPES)];
            let operands = [value, other];
            let state = OpState::new(like).operands(&operands[..choices.below(3)]).results(&types[..choices.below(2)]);
            let new = ir.create(&state, op.location(ir));
            ir.move_op(new, position);
        }
        1 => ir.replace_uses(value, other),
        2 => ir.set_operands(op, &[value, other, value][..choices.below(4)]),
        3 if !op.operands(ir).is_empty() => ir.set_operand(op, choices.below(op.operands(ir).len()), value),
        4 if is_outside => ir.move_op(op, position),
        5 if has_room => _ = ir.clone_op(op, position, &mut Mapping::default()),
        6 if has_room => _ = ir.split_block(position),
        7 => ir.set_type(value, choices.among(&TYPES)),
        8 if has_room && values.len() < MOST_OPS => _ = ir.add_arg(block, choices.among(&TYPES), op.location(ir)),
        9 if !op.props(ir).is_empty() => {
            let attr = Attr::int(ir, choices.among(&[Type::I32, Type::I64, Type::INDEX]), choices.byte().into());
            ir.set_prop(op, choices.below(op.props(ir).len()), choices.among(&[None, Some(attr), Some(Attr::UNIT)]));
        }
        // A branch stays in its region here, so that erasing an op never erases the target of another.
        10 if op.successors(ir).len() > 0 && block.parent(ir).is_none() => {
            let index = choices.below(op.successors(ir).len());
            ir.set_successor(op, index, block);
        }
        11 => ir.set_attr(op, "fuzz.mark", choices.among(&[None, Some(Attr::UNIT)])),
        12 | 13 if op.walk(ir).count() < ops.len() => {
            let owner = |value: &Value| value.defining_op(ir).or_else(|| value.parent_block(ir)?.parent(ir));
            let (dying, kept): (Vec<Value>, Vec<Value>) =
                values.iter().partition(|value| owner(value).is_some_and(|owner| op.contains(ir, owner)));
            let is_target = |block: &Block| {
                block.parent(ir).is_some_and(|parent| op.contains(ir, parent)) && block.uses(ir).next().is_some()
            };
            if !blocks.iter().any(is_target) {
                for dying in dying {
                    ir.replace_uses(dying, kept[0]);
                }
                erased.extend(op.walk(ir));
                ir.erase(op);
            }
        }
        _ => {}
    }
}

//! Special registers, barriers, hints to the scheduler, and the chip's own maths. A list of three registers is for the
//! axes x, y and z.

use crate::intrinsic::families;

#[allow(dead_code)]
mod patterns {
    use tessir_engine::constraint::{FLOAT, FLOAT_LIKE};
    use tessir_engine::*;

    use super::super::DIALECT;
    use crate::intrinsic::{Range, Short, VALUE, shared_pointer};

    ops! { DIALECT = "rocdl";
        "register" Register {range?: Range} -> (res: VALUE) "(`range` $range^)? attr-dict `:` type($res)" : Pure,
            implements = [crate::intrinsic::HAS_NO_RANGE];
        "bare" Bare "attr-dict";
        "signal" Signal {id: i32} "`id` `=` $id attr-dict";
        "signal_first" SignalFirst {id: i32} -> (res: Type::I1) "`id` `=` $id attr-dict `->` type($res)";
        "state" State {id: i32} -> (res: Type::I32) "`id` `=` $id attr-dict `->` type($res)";
        "wait" Wait {id: Short} "`id` `=` $id attr-dict";
        "named_count" NamedCount(ptr: shared_pointer()) {memberCnt: i32}
            "$ptr `member_cnt` `=` $memberCnt attr-dict `:` type($ptr)";
        "named" Named(ptr: shared_pointer()) "$ptr attr-dict `:` type($ptr)";
        "named_state" NamedState(ptr: shared_pointer()) -> (res: Type::I32)
            "$ptr attr-dict `:` type($ptr) `->` type($res)";
        "counter" Counter {count: Short} "$count attr-dict";
        "counters" Counters {bitfield: i32} "attr-dict $bitfield";
        "nop" Nop {count: Short} "attr-dict $count";
        "sleep" Sleep {count: i32} "attr-dict $count";
        "priority" Priority {priority: Short} "$priority attr-dict";
        "schedule" Schedule {mask: i32} "$mask attr-dict";
        "schedule_group" ScheduleGroup {mask: i32, size: i32, groupId: i32} "$mask `,` $size `,` $groupId attr-dict";
        "strategy" Strategy {variant: i32} "$variant attr-dict";
        "math" Math(arg: FLOAT) -> (res: FLOAT) "$arg type($arg) attr-dict `->` type($res)" : Pure;
        "median" Median<T: FLOAT_LIKE>(a: T, b: T, c: T) -> (res: T) "$a `,` $b `,` $c attr-dict `:` type($res)" : Pure;
    }
}

families! { "rocdl.";
    /// The thread's place in its workgroup.
    THREAD_ID: Register = "workitem.id.x" "workitem.id.y" "workitem.id.z";
    /// The number of threads in a workgroup.
    BLOCK_DIM: Register = "workgroup.dim.x" "workgroup.dim.y" "workgroup.dim.z";
    /// The workgroup's place in the grid.
    BLOCK_ID: Register = "workgroup.id.x" "workgroup.id.y" "workgroup.id.z";
    /// The number of workgroups in the grid.
    GRID_DIM: Register = "grid.dim.x" "grid.dim.y" "grid.dim.z";
    /// The cluster's place in the grid.
    CLUSTER_ID: Register = "cluster.id.x" "cluster.id.y" "cluster.id.z";
    /// The number of lanes in a wavefront.
    WAVEFRONT_SIZE: Register = "wavefrontsize";
    /// Waits for all threads of the workgroup, and makes their writes visible.
    BARRIER: Bare = "barrier";
    /// Waits for all threads of the workgroup, and orders no memory.
    BARE_BARRIER: Bare = "s.barrier";
    /// Arrives at a barrier.
    BARRIER_SIGNAL: Signal = "s.barrier.signal";
    /// Arrives at a barrier, and says whether this wavefront was the first.
    BARRIER_SIGNAL_FIRST: SignalFirst = "s.barrier.signal.isfirst";
    /// The state of a barrier.
    BARRIER_STATE: State = "s.get.barrier.state";
    /// Waits at a barrier, or leaves it.
    BARRIER_WAITS: Wait = "s.barrier.wait" "s.barrier.leave";
    /// Sets up, or arrives at, a barrier in shared memory with some members.
    NAMED_BARRIER_COUNTS: NamedCount = "s.barrier.init" "s.barrier.signal.var";
    /// Joins a barrier in shared memory, or wakes its members.
    NAMED_BARRIERS: Named = "s.barrier.join" "s.wakeup.barrier";
    /// The state of a barrier in shared memory.
    NAMED_BARRIER_STATE: NamedState = "s.get.named.barrier.state";
    /// Waits until at most some operations of one kind are pending.
    COUNTER_WAITS: Counter = "s.wait.asynccnt" "s.wait.dscnt" "s.wait.expcnt" "s.wait.loadcnt" "s.wait.storecnt"
        "s.wait.tensorcnt";
    /// Waits for several counters, whose limits are bits of one number.
    WAIT_COUNTERS: Counters = "s.waitcnt";
    /// Does nothing for some cycles.
    NOP: Nop = "s.nop";
    /// Sleeps.
    SLEEP: Sleep = "s.sleep";
    /// Sets the wavefront's priority.
    SET_PRIORITY: Priority = "s.setprio";
    /// Keeps the scheduler from moving some kinds of instruction across.
    SCHEDULE_BARRIER: Schedule = "sched.barrier";
    /// Makes the scheduler group some instructions.
    SCHEDULE_GROUP: ScheduleGroup = "sched.group.barrier";
    /// Chooses a strategy of the scheduler.
    SCHEDULE_STRATEGY: Strategy = "iglp.opt";
    /// Functions that are one instruction each, and not correctly rounded.
    MATH: Math = "cos" "exp" "exp2" "log" "rcp" "sin" "sqrt" "tanh";
    /// The median of three numbers.
    MEDIAN: Median = "fmed3";
}

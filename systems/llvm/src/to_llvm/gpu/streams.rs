//! What the tokens of host ops become.
//!
//! A token is always a stream on which its op's work has been put. Such a stream is one of two kinds:
//!
//! - An *own* stream stands for a token that only GPU ops of the same block wait for. The last of them takes the stream
//!   over or destroys it, so each is destroyed once, and the others wait for it through an event.
//! - Any other token, such as one that a loop carries or a function returns, has users that cannot be counted here. The
//!   default stream waits for its work and stands for it. Nobody destroys that, so it can be passed about freely.

use tessir_engine::arena::ValueList;
use tessir_engine::*;
use tessir_gpu_dialects::gpu::{self, Async};
use tessir_llvm_dialects::llvm;

use super::super::Lowering;

const NEW_STREAM: &str = "mgpuStreamCreate";

#[derive(Clone, Copy)]
struct Stream {
    handle: Value,
    /// Whether the op that is being lowered must pass it on or destroy it.
    is_owned: bool,
}

pub(super) fn wait(op: gpu::WaitOp, c: &mut Lowering<'_>) -> Option<()> {
    if op.async_token(c).is_some() {
        return c.on_stream(*op, &mut |_, _| ValueList::new());
    }
    for stream in c.dependencies(*op) {
        c.finish_stream(stream);
    }
    c.erase(*op);
    Some(())
}

impl Lowering<'_> {
    /// Replaces `op` by what `work` puts on its stream, which gives the results other than the token. If the op is not
    /// asynchronous, the host then waits.
    pub(super) fn on_stream(&mut self, op: Op, work: &mut dyn FnMut(&mut Self, Value) -> ValueList) -> Option<()> {
        let stream = self.stream_for(op);
        let mut results = work(self, stream.handle);
        match Async::token(self, op) {
            Some(token) => results.push(self.pass_on(stream, token)),
            None => self.finish_stream(stream),
        }
        self.replace(op, &results);
        Some(())
    }

    /// The streams that `op` waits for, each once. Ops are lowered in order, so the earlier users of a token are gone.
    fn dependencies(&mut self, op: Op) -> Vec<Stream> {
        let mut seen = HashSet::default();
        let mut streams = Vec::new();
        for token in op.operand_group(self, 0).to_list() {
            let handle = self.value(token);
            if seen.insert(token) {
                let is_last_user = token.uses(self).all(|used| used.op == op);
                streams.push(Stream { handle, is_owned: is_last_user && self.is_own(handle, op) });
            }
        }
        streams
    }

    fn is_own(&self, handle: Value, user: Op) -> bool {
        let Some(call) = handle.defined_by::<llvm::CallOp>(self) else { return false };
        call.block(self) == user.block(self) && call.callee(self).is_some_and(|name| name.is(self, NEW_STREAM))
    }

    /// A stream on which the dependencies of `op` are done.
    fn stream_for(&mut self, op: Op) -> Stream {
        let mut others = self.dependencies(op);
        let stream = match (others.iter().position(|stream| stream.is_owned), &others[..]) {
            (Some(position), _) => others.remove(position),
            (None, &[only]) if !self.is_own(only.handle, op) => return only,
            (None, _) => Stream { handle: self.new_handle(NEW_STREAM), is_owned: true },
        };
        for other in others {
            self.follow(stream.handle, other.handle);
            self.release(other);
        }
        stream
    }

    /// The value of `token`, whose work is on `stream`.
    fn pass_on(&mut self, stream: Stream, token: Value) -> Value {
        if token.is_unused(self) {
            self.release(stream);
            return stream.handle;
        }
        if !stream.is_owned || self.stays_in_block(token) {
            return stream.handle;
        }
        let pointer = llvm::pointer(self, 0);
        let default = llvm::ZeroOp::emit(self, pointer);
        self.follow(default, stream.handle);
        self.release(stream);
        default
    }

    /// Whether each use of `token` is a dependency of an op in its block that this pass lowers.
    fn stays_in_block(&self, token: Value) -> bool {
        let is_lowered = |op: Op| self.options.gpu.is_some_and(|side| side.lowering(op.def(self)).is_some());
        token.uses(self).all(|used| {
            is_lowered(used.op)
                && used.op.block(self) == token.parent_block(self)
                && used.op.operand_range(self, 0).contains(&used.index)
        })
    }

    /// Has the later work of `follower` wait for what `leader` has been given so far.
    fn follow(&mut self, follower: Value, leader: Value) {
        let event = self.new_handle("mgpuEventCreate");
        self.runtime("mgpuEventRecord", None, &[event, leader]);
        self.runtime("mgpuStreamWaitEvent", None, &[follower, event]);
        self.runtime("mgpuEventDestroy", None, &[event]);
    }

    fn finish_stream(&mut self, stream: Stream) {
        self.runtime("mgpuStreamSynchronize", None, &[stream.handle]);
        self.release(stream);
    }

    /// Drivers finish the work of a stream that has been destroyed.
    fn release(&mut self, stream: Stream) {
        if stream.is_owned {
            self.runtime("mgpuStreamDestroy", None, &[stream.handle]);
        }
    }

    fn new_handle(&mut self, name: &str) -> Value {
        self.runtime(name, Some(llvm::pointer(self, 0)), &[])[0]
    }
}

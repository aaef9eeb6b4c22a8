//! Streams and events.
#![allow(unsafe_code)]

use std::ptr;

use cudarc::driver::sys::{CUevent, CUevent_flags, CUstream, CUstream_flags};

use crate::driver::call;
use crate::{Symbols, symbols};

pub(crate) const SYMBOLS: Symbols = symbols! {
    "mgpuStreamCreate" => create_stream,
    "mgpuStreamDestroy" => destroy_stream,
    "mgpuStreamSynchronize" => finish_stream,
    "mgpuStreamWaitEvent" => follow_event,
    "mgpuEventCreate" => create_event,
    "mgpuEventDestroy" => destroy_event,
    "mgpuEventSynchronize" => finish_event,
    "mgpuEventRecord" => record_event,
};

extern "C" fn create_stream() -> CUstream {
    let mut stream = ptr::null_mut();
    call!("create a stream", cuStreamCreate(&mut stream, CUstream_flags::CU_STREAM_NON_BLOCKING as u32));
    stream
}

unsafe extern "C" fn destroy_stream(stream: CUstream) {
    call!("destroy a stream", cuStreamDestroy_v2(stream));
}

pub(crate) unsafe extern "C" fn finish_stream(stream: CUstream) {
    call!("finish the work of a stream", cuStreamSynchronize(stream));
}

unsafe extern "C" fn follow_event(stream: CUstream, event: CUevent) {
    call!("make a stream wait", cuStreamWaitEvent(stream, event, 0));
}

extern "C" fn create_event() -> CUevent {
    let mut event = ptr::null_mut();
    call!("create an event", cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32));
    event
}

unsafe extern "C" fn destroy_event(event: CUevent) {
    call!("destroy an event", cuEventDestroy_v2(event));
}

unsafe extern "C" fn finish_event(event: CUevent) {
    call!("finish the work before an event", cuEventSynchronize(event));
}

unsafe extern "C" fn record_event(event: CUevent, stream: CUstream) {
    call!("record an event", cuEventRecord(event, stream));
}

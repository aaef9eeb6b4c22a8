//! LLVM's LLJIT, which `inkwell` does not wrap, used to place object files in memory.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::mpsc;

use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;

/// An address that was looked up, or an error.
type Outcome = Result<usize, String>;

/// Owns linked code, and unmaps it when dropped.
pub(super) struct Linker {
    jit: LLVMOrcLLJITRef,
    /// Unlike LLJIT's main library, this one starts empty and searches no other.
    library: LLVMOrcJITDylibRef,
    /// LLVM holds the address of the sender.
    sender: Box<mpsc::Sender<Outcome>>,
    outcomes: mpsc::Receiver<Outcome>,
}

impl Linker {
    /// Fails unless the host's target is registered.
    pub(super) fn new() -> Result<Self, String> {
        let (sender, outcomes) = mpsc::channel();
        let mut jit = ptr::null_mut();
        // SAFETY: A null builder asks for the defaults. The boxed sender outlives the session that it is given to.
        unsafe {
            check(LLVMOrcCreateLLJIT(&mut jit, ptr::null_mut()))?;
            let session = LLVMOrcLLJITGetExecutionSession(jit);
            let library = LLVMOrcExecutionSessionCreateBareJITDylib(session, c"program".as_ptr());
            let linker = Linker { jit, library, sender: Box::new(sender), outcomes };
            LLVMOrcExecutionSessionSetErrorReporter(session, on_error, linker.callback_data());
            Ok(linker)
        }
    }

    /// Links `objects` against `imports`, and returns the address of the symbol `start`. None of the code runs.
    pub(super) fn link(&self, objects: &[Vec<u8>], imports: &[(&CStr, usize)], start: &CStr) -> Outcome {
        // SAFETY: All handles are live. LLVM takes over the interned names in `pairs`, the buffer, and the unit if
        // defining it succeeds. It copies the arrays before each call returns.
        unsafe {
            let session = LLVMOrcLLJITGetExecutionSession(self.jit);
            let intern = |name: &CStr| LLVMOrcExecutionSessionIntern(session, name.as_ptr());
            let exported = LLVMJITSymbolGenericFlags::LLVMJITSymbolGenericFlagsExported as u8;
            let pair = |&(name, address): &(&CStr, usize)| LLVMOrcCSymbolMapPair {
                Name: intern(name),
                Sym: LLVMJITEvaluatedSymbol {
                    Address: address as u64,
                    Flags: LLVMJITSymbolFlags { GenericFlags: exported, TargetFlags: 0 },
                },
            };
            let mut pairs: Vec<LLVMOrcCSymbolMapPair> = imports.iter().map(pair).collect();
            let unit = LLVMOrcAbsoluteSymbols(pairs.as_mut_ptr(), pairs.len());
            check(LLVMOrcJITDylibDefine(self.library, unit))
                .inspect_err(|_| LLVMOrcDisposeMaterializationUnit(unit))?;
            for object in objects {
                let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(
                    object.as_ptr().cast(),
                    object.len(),
                    c"program".as_ptr(),
                );
                check(LLVMOrcLLJITAddObjectFile(self.jit, self.library, buffer))?;
            }

            let mut place = LLVMOrcCJITDylibSearchOrderElement {
                JD: self.library,
                JDLookupFlags: LLVMOrcJITDylibLookupFlags::LLVMOrcJITDylibLookupFlagsMatchAllSymbols,
            };
            let mut wanted = LLVMOrcCLookupSetElement {
                Name: intern(start),
                LookupFlags: LLVMOrcSymbolLookupFlags::LLVMOrcSymbolLookupFlagsRequiredSymbol,
            };
            let kind = LLVMOrcLookupKind::LLVMOrcLookupKindStatic;
            LLVMOrcExecutionSessionLookup(
                session,
                kind,
                &mut place,
                1,
                &mut wanted,
                1,
                on_lookup,
                self.callback_data(),
            );
            LLVMOrcReleaseSymbolStringPoolEntry(wanted.Name);
        }
        // If linking fails, its cause arrives before the lookup's own, less helpful, error.
        self.outcomes.recv().map_err(|error| error.to_string())?
    }

    fn callback_data(&self) -> *mut c_void {
        ptr::from_ref(&*self.sender).cast_mut().cast()
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        // SAFETY: The JIT is live and is not used again. Nothing can be done about a failure to unmap.
        let _ = unsafe { check(LLVMOrcDisposeLLJIT(self.jit)) };
    }
}

extern "C" fn on_error(sender: *mut c_void, error: LLVMErrorRef) {
    on_lookup(error, ptr::null_mut(), 0, sender);
}

extern "C" fn on_lookup(error: LLVMErrorRef, found: LLVMOrcCSymbolMapPairs, _count: usize, sender: *mut c_void) {
    // SAFETY: LLVM hands over an error or else the one symbol asked for, and `sender` is `Linker::callback_data`.
    unsafe {
        let outcome = check(error).map(|()| (*found).Sym.Address as usize);
        // The receiver lives as long as the sender.
        let _ = (*sender.cast::<mpsc::Sender<Outcome>>()).send(outcome);
    }
}

/// # Safety
/// `error` is null, or an error that the caller owns and gives up.
unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: Taking the message consumes the error, and the message is freed once, after it is copied.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}

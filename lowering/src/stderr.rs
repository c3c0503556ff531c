//! LLVM's standard error, which on every system is the C runtime's descriptor 2.

use std::ffi::{CStr, c_char, c_int};
use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};
use std::thread;

use inkwell::support::error_handling::install_fatal_error_handler;

use crate::process;

const STDERR: c_int = 2;

/// The real standard error, while [`capturing`] has put a pipe in its place.
static SET_ASIDE: Mutex<Option<Descriptor>> = Mutex::new(None);

struct Descriptor(c_int);

impl Descriptor {
    fn copy_of_stderr() -> io::Result<Self> {
        // SAFETY: it only opens a descriptor.
        checked(unsafe { libc::dup(STDERR) }).map(Self)
    }

    fn become_stderr(self) -> io::Result<()> {
        // SAFETY: standard error stays open throughout.
        checked(unsafe { libc::dup2(self.0, STDERR) }).map(drop)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: nothing else owns it.
        unsafe { libc::close(self.0) };
    }
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Runs `action`, and gives what it wrote to standard error.
pub(crate) fn capturing<T>(action: impl FnOnce() -> T) -> io::Result<(T, String)> {
    static REDIRECTION: Mutex<()> = Mutex::new(());
    let _only_one = REDIRECTION.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut reader, writer) = io::pipe()?;
    let written = thread::spawn(move || {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    });
    *SET_ASIDE.lock().expect("no holder panics") = Some(Descriptor::copy_of_stderr()?);
    Descriptor(checked(process::into_descriptor(writer))?).become_stderr()?;
    let result = action();
    restore()?;
    Ok((result, written.join().expect("reading does not panic")?))
}

fn restore() -> io::Result<()> {
    SET_ASIDE.lock().expect("no holder panics").take().map_or(Ok(()), Descriptor::become_stderr)
}

/// LLVM may give up on a target while its words are being captured.
pub(crate) fn keep_fatal_errors_visible() {
    extern "C" fn report(reason: *const c_char) {
        _ = restore();
        // SAFETY: LLVM passes a C string.
        eprintln!("LLVM ERROR: {}", unsafe { CStr::from_ptr(reason) }.to_string_lossy());
    }
    // SAFETY: the worker calls this before any thread uses LLVM.
    unsafe { install_fatal_error_handler(report) };
}

//! Puts off the signals that end a run, for work that must not be left half done.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

const ENDING: &[c_int] = &[
    libc::SIGINT,
    libc::SIGTERM,
    #[cfg(unix)]
    libc::SIGHUP,
    #[cfg(unix)]
    libc::SIGXFSZ,
];

/// One bit for each signal.
static RECEIVED: AtomicU32 = AtomicU32::new(0);

extern "C" fn note(signal: c_int) {
    RECEIVED.fetch_or(1 << signal, Ordering::SeqCst);
}

/// A signal that comes during `work` has its usual effect afterwards, so an ignored one has none.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    static HANDLERS: Mutex<()> = Mutex::new(());
    let _only_one = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: a handler is either `note`, which only sets a bit, or the one that was there.
    let set = |signal, handler| unsafe { libc::signal(signal, handler) };
    let noting = note as *const () as libc::sighandler_t;
    let usual: Vec<_> = ENDING.iter().map(|&signal| (signal, set(signal, noting))).collect();
    let result = work();
    for (signal, handler) in usual {
        set(signal, handler);
        if RECEIVED.fetch_and(!(1 << signal), Ordering::SeqCst) & (1 << signal) != 0 {
            // SAFETY: it only sends the signal.
            unsafe { libc::raise(signal) };
        }
    }
    result
}

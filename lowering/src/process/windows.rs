//! Processes on Windows.

use std::ffi::c_int;
use std::io::{self, PipeWriter};
use std::os::windows::io::{AsRawHandle, HandleOrNull, IntoRawHandle, OwnedHandle};
use std::process::{Child, Command, ExitStatus};
use std::ptr::null;

use windows_sys::Win32::System::Diagnostics::Debug::{SEM_NOGPFAULTERRORBOX, SetErrorMode};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject,
};

/// A child and all that it starts, as a job object.
pub struct Group(OwnedHandle);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: both arguments are optional, and nothing else owns the new handle.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        // The child inherits it.
        crash_quietly()?;
        let child = command.spawn()?;
        // SAFETY: both handles are open. It fails if the child has already ended.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
        Ok((child, Self(job)))
    }

    pub fn kill(self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// The dialog that reports a crash would wait for a click.
pub fn crash_quietly() -> io::Result<()> {
    // SAFETY: it only sets a flag of this process.
    unsafe { SetErrorMode(SEM_NOGPFAULTERRORBOX) };
    Ok(())
}

pub fn ending(status: ExitStatus) -> String {
    status.to_string()
}

pub fn into_descriptor(pipe: PipeWriter) -> c_int {
    // SAFETY: the C runtime takes over a handle that nothing else owns.
    unsafe { libc::open_osfhandle(pipe.into_raw_handle() as isize, libc::O_WRONLY) }
}

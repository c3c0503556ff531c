//! Processes on Linux and macOS.

use std::ffi::c_int;
use std::io::{self, PipeWriter};
use std::os::fd::IntoRawFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process_group, setrlimit};

/// A child and all that it starts.
pub struct Group(Pid);

impl Group {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: the closure makes two system calls and does not allocate.
        unsafe {
            command.pre_exec(|| {
                // In its own group, the child no longer gets the Ctrl-C that ends its parent.
                #[cfg(target_os = "linux")]
                rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
                crash_quietly()
            })
        };
        let child = command.process_group(0).spawn()?;
        let group = Self(Pid::from_child(&child));
        Ok((child, group))
    }

    pub fn kill(self) {
        // This fails only if the group has just ended by itself.
        _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// A core file would land in the working folder, which is the user's project.
pub fn crash_quietly() -> io::Result<()> {
    Ok(setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?)
}

pub fn ending(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => format!("signal {signal}"),
        None => format!("exit status {}", status.code().unwrap_or_default()),
    }
}

pub fn into_descriptor(pipe: PipeWriter) -> c_int {
    pipe.into_raw_fd()
}

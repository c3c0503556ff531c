//! Runs LLVM and clang in a child process, because bad input can crash or hang it.

mod child;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, mpsc};
use std::time::Duration;
use std::{env, io, thread};

use inkwell::context::Context;
use inkwell::module::Module;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shiftlint_recurrence::ir::Function;

use crate::clang::{self, FormatJob, Job, Product};
use crate::comparison::{self, Comparison, IrComparison};
use crate::report::{Compiled, Report};
pub use crate::translate::Origin;
use crate::{Cost, CostQuery, Error, Target, cost, process, stderr, translate};
pub use child::WORKER_ARGUMENT;
use child::{Child, Failure, read_frame, write_frame};

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// For each real translation unit, which may be slow through no fault of clang.
const UNIT_TIME_LIMIT: Duration = Duration::from_secs(20);
/// A user's module may be a whole program.
const EXTRA_TIME_PER_MEGABYTE: Duration = Duration::from_secs(2);
/// LLVM's passes recurse along chains of instructions.
const STACK_SIZE: usize = 64 << 20;

/// Probes, on their way to IR.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Probes {
    Ir(Vec<u8>),
    Source(Job),
}

#[derive(Serialize, Deserialize)]
enum Request<'a> {
    Read(&'a [u8], Origin),
    Lower(Probes),
    Print(Probes),
    Types(Job),
    Compare(Job, Job),
    CompareIr(&'a [u8], &'a [u8], Vec<Range<usize>>),
    Format(FormatJob),
    Validate(Target),
    Cost(Target, CostQuery),
}

/// A pool of child processes, started on demand and replaced when one dies.
pub struct Worker {
    /// `None` does the work in this process.
    program: Option<PathBuf>,
    time_limit: Duration,
    pool: Mutex<Pool>,
    returned: Condvar,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Child>,
    busy: usize,
}

/// Its children are copies of the running program, which must know [`WORKER_ARGUMENT`].
impl Default for Worker {
    fn default() -> Self {
        // Linux cannot name it in a root with no /proc.
        let as_called = |_| env::args_os().next().unwrap_or_default().into();
        Self::with_program(env::current_exe().unwrap_or_else(as_called))
    }
}

impl Worker {
    /// Its children are the `shiftlint` binary at `program`.
    pub fn with_program(program: PathBuf) -> Self {
        Self { program: Some(program), ..Self::in_process() }
    }

    /// No child, and so no protection: for tests that have no `shiftlint` binary.
    pub fn in_process() -> Self {
        Self {
            program: None,
            time_limit: TIME_LIMIT,
            pool: Mutex::default(),
            returned: Condvar::new(),
        }
    }

    /// Starts a child in the background, so that it is ready when the compiler is done.
    pub fn warm_up(&self) {
        let mut pool = self.pool();
        if let Some(program) = &self.program
            && pool.idle.len() + pool.busy == 0
        {
            // If it cannot start, the first request will say why.
            pool.idle.extend(Child::start(program));
        }
    }

    /// The functions that bitcode or textual IR defines.
    pub fn read(&self, ir: Vec<u8>, origin: Origin) -> Result<Vec<Function>, Error> {
        self.ask(&Request::Read(&ir, origin))
    }

    pub fn lower(&self, probes: Probes) -> Result<Compiled<Vec<Function>>, Error> {
        self.ask(&Request::Lower(probes))
    }

    /// The probes as LLVM prints them, after the passes that the matcher sees.
    pub fn print(&self, probes: Probes) -> Result<Compiled<String>, Error> {
        self.ask(&Request::Print(probes))
    }

    /// Finds the types of the expressions at the job's sites.
    pub fn types(&self, job: Job) -> Result<Report, Error> {
        self.ask(&Request::Types(job))
    }

    /// Certifies the functions around the sites of two versions of a source.
    pub fn compare(&self, before: Job, after: Job) -> Result<Comparison, Error> {
        self.ask(&Request::Compare(before, after))
    }

    /// The same for two modules, in which each site has these lines.
    pub fn compare_ir(
        &self,
        ir: [&[u8]; 2],
        sites: &[Range<usize>],
    ) -> Result<IrComparison, Error> {
        self.ask(&Request::CompareIr(ir[0], ir[1], sites.to_vec()))
    }

    /// Each replacement has an offset, a length and a blank text.
    pub fn format(&self, job: FormatJob) -> Result<Vec<(usize, usize, String)>, Error> {
        self.ask(&Request::Format(job))
    }

    /// Fails on a triple, CPU or feature that LLVM does not know.
    pub fn validate(&self, target: &Target) -> Result<(), Error> {
        self.ask(&Request::Validate(target.clone()))
    }

    pub fn cost(&self, target: &Target, query: &CostQuery) -> Result<Cost, Error> {
        self.ask(&Request::Cost(target.clone(), query.clone()))
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> Result<T, Error> {
        let reply = self.exchange(request).map_err(|failure| match (request, &failure) {
            // LLVM's way to refuse a CPU or feature that the triple cannot have.
            (
                Request::Validate(target) | Request::Cost(target, _),
                Failure::Crashed(_, Some(words)),
            ) if let Some((_, reason)) =
                words.split_once("ERROR: ").or(words.split_once("error: ")) =>
            {
                Error::UnknownTarget(format!("LLVM cannot compile for `{target}`: {reason}"))
            }
            _ => Error::Worker(failure.to_string()),
        })?;
        postcard::from_bytes(&reply)
            .map_err(|error| Error::Worker(format!("gave an unreadable answer: {error}")))?
    }

    fn exchange(&self, request: &Request) -> Result<Vec<u8>, Failure> {
        let Some(program) = &self.program else { return Ok(answer(request)) };
        let frame = encode(request);
        let limit = match request {
            Request::Types(_) => UNIT_TIME_LIMIT,
            Request::Compare(..) | Request::CompareIr(..) => 2 * UNIT_TIME_LIMIT + self.time_limit,
            _ => self.time_limit,
        };
        let limit = limit + EXTRA_TIME_PER_MEGABYTE * (frame.len() >> 20) as u32;

        let child = self.take_turn().map_or_else(|| Child::start(program), Ok);
        let outcome = child.and_then(|child| child.exchange(frame, limit));

        let mut pool = self.pool();
        pool.busy -= 1;
        self.returned.notify_one();
        // What stopped one child may have stopped the others, so the next request gets a new one.
        let (reply, child) = outcome.inspect_err(|_| pool.idle.clear())?;
        pool.idle.push(child);
        Ok(reply)
    }

    /// Waits until the pool has room, and gives an idle child if there is a usable one.
    fn take_turn(&self) -> Option<Child> {
        let pool = self.returned.wait_while(self.pool(), |pool| pool.busy >= most_children());
        let mut pool = pool.expect("no holder panics");
        pool.busy += 1;
        pool.idle.retain_mut(Child::is_usable);
        pool.idle.pop()
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().expect("no holder panics")
    }
}

/// One for each core, and some to spare, so that a probe need not wait for real translation units.
fn most_children() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from)) + 2
}

/// The child's side: answers requests on standard input until it closes.
pub fn serve() -> io::Result<()> {
    process::crash_quietly()?;
    stderr::keep_fatal_errors_visible();
    let (sender, frames) = mpsc::channel::<Vec<u8>>();
    // LLVM gets a thread of its own, so that this one sees the parent leave even during a hang.
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let served = std::panic::catch_unwind(move || {
            frames.iter().try_for_each(|frame| {
                let request = postcard::from_bytes(&frame).map_err(io::Error::other)?;
                write_frame(&mut io::stdout().lock(), &answer(&request))
            })
        });
        // The parent learns of a failure by the end of this process.
        if !matches!(served, Ok(Ok(()))) {
            std::process::abort();
        }
    })?;
    while let Some(frame) = read_frame(&mut io::stdin().lock())? {
        sender.send(frame).map_err(io::Error::other)?;
    }
    Ok(())
}

fn answer(request: &Request) -> Vec<u8> {
    match request {
        Request::Read(ir, origin) => {
            let context = Context::create();
            encode(&translate::parse(ir, &context).and_then(|it| translate::read(&it, *origin)))
        }
        Request::Lower(probes) => {
            encode(&compiled(probes, |it| translate::read(it, Origin::Probes)))
        }
        Request::Print(probes) => encode(&compiled(probes, translate::print)),
        Request::Types(job) => {
            let report = clang::compile(job, Product::Types, &Context::create()).0;
            encode(&Ok::<_, Error>(report))
        }
        Request::Compare(before, after) => encode(&comparison::compare(before, after)),
        Request::CompareIr(before, after, sites) => {
            encode(&comparison::compare_ir([before, after], sites))
        }
        Request::Format(job) => encode(&Ok::<_, Error>(clang::format(job))),
        Request::Validate(target) => encode(&cost::validate(target)),
        Request::Cost(target, query) => encode(&cost::measure(target, query)),
    }
}

fn compiled<T>(
    probes: &Probes,
    convert: impl Fn(&Module) -> Result<T, Error>,
) -> Result<Compiled<T>, Error> {
    let context = Context::create();
    match probes {
        Probes::Ir(ir) => convert(&translate::parse(ir, &context)?).map(Ok),
        Probes::Source(job) => match clang::module(job, &context) {
            Ok(module) => convert(&module).map(Ok),
            Err(diagnostics) => Ok(Err(diagnostics)),
        },
    }
}

fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("messages are plain data")
}

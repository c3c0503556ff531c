//! The call into `shim/`, whose `shim.h` declares the same.

use std::ffi::c_void;
use std::sync::LazyLock;

use inkwell::context::Context;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};
use inkwell::module::Module;
use itertools::Itertools;

use super::{FormatJob, Job};
use crate::report::{Compiled, Report, VIRTUAL_FOLDER};

macro_rules! header {
    ($name:literal, $path:literal) => {
        ($name, concat!(include_str!($path), "\0"))
    };
}

static BUILT_IN_HEADERS: &[(&str, &str)] =
    include!(concat!(env!("OUT_DIR"), "/built_in_headers.rs"));

#[repr(C)]
struct Slice<T> {
    data: *const T,
    size: usize,
}

impl<T> Slice<T> {
    fn of(items: &[T]) -> Self {
        Self { data: items.as_ptr(), size: items.len() }
    }
}

/// The NUL that ends `bytes` is not counted.
fn terminated(bytes: &[u8]) -> Slice<u8> {
    Slice::of(bytes.strip_suffix(b"\0").expect("it ends with a NUL"))
}

fn with_nul(bytes: &[u8]) -> Vec<u8> {
    [bytes, b"\0"].concat()
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Product {
    /// The types of the expressions at the job's sites.
    Types,
    /// The whole translation unit, if it has no error.
    Module,
    /// The functions around the job's sites.
    Functions,
}

#[repr(C)]
struct RawJob {
    arguments: Slice<Slice<u8>>,
    files: Slice<[Slice<u8>; 2]>,
    built_in_headers: Slice<[Slice<u8>; 2]>,
    sites: Slice<[u32; 2]>,
    line_marks: Slice<[u32; 2]>,
    body_words: Slice<Slice<u8>>,
    product: Product,
}

#[repr(C)]
pub(crate) struct Sink {
    target: *mut c_void,
    write: unsafe extern "C" fn(*mut c_void, *const u8, usize),
}

impl Sink {
    /// What `write` puts into the sink that it is given.
    pub fn collect(write: impl FnOnce(Self)) -> Vec<u8> {
        unsafe extern "C" fn append(target: *mut c_void, text: *const u8, size: usize) {
            // SAFETY: `target` is the vector below, and the shim passes a string's own bytes.
            unsafe { (*target.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(text, size)) };
        }
        let mut bytes = Vec::new();
        write(Self { target: (&raw mut bytes).cast(), write: append });
        bytes
    }
}

unsafe extern "C" {
    fn shiftlint_compile(job: &RawJob, context: LLVMContextRef, report: Sink) -> LLVMModuleRef;
    fn shiftlint_format(
        file: RawFile,
        settings: Slice<Slice<u8>>,
        spans: Slice<[u32; 2]>,
        replacements: Sink,
    );
}

#[repr(C)]
struct RawFile {
    path: Slice<u8>,
    text: Slice<u8>,
}

pub(crate) fn format(job: &FormatJob) -> Vec<(usize, usize, String)> {
    let (path, text) = (with_nul(job.name.as_bytes()), with_nul(&job.text));
    let file = RawFile { path: terminated(&path), text: terminated(&text) };
    let settings = job.settings.iter().map(|it| with_nul(it.as_bytes())).collect_vec();
    let settings = settings.iter().map(|it| terminated(it)).collect_vec();
    let spans = job.spans.iter().map(|it| [it.start as u32, it.end as u32]).collect_vec();
    // SAFETY: all that the arguments point to outlives the call.
    let found = Sink::collect(|sink| unsafe {
        shiftlint_format(file, Slice::of(&settings), Slice::of(&spans), sink)
    });
    serde_json::from_slice(&found).unwrap_or_default()
}

pub(crate) fn module<'c>(job: &Job, context: &'c Context) -> Compiled<Module<'c>> {
    let (report, module) = compile(job, Product::Module, context);
    module.filter(|_| report.errors().next().is_none()).ok_or(report.diagnostics)
}

pub(crate) fn compile<'c>(
    job: &Job,
    product: Product,
    context: &'c Context,
) -> (Report, Option<Module<'c>>) {
    static HEADER_PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let path = |(name, _): &(&str, _)| format!("{VIRTUAL_FOLDER}/include/{name}\0");
        BUILT_IN_HEADERS.iter().map(path).collect()
    });
    let own = ["--no-default-config", "-resource-dir", VIRTUAL_FOLDER].map(str::as_bytes);
    let mut arguments = job.arguments.iter().map(|it| it.as_encoded_bytes()).collect_vec();
    arguments.splice(1..1, own);
    let arguments = arguments.into_iter().map(with_nul).collect_vec();
    let files = job.files.iter().map(|(path, text)| [path.as_encoded_bytes(), text].map(with_nul));
    let files = files.collect_vec();

    let arguments = arguments.iter().map(|argument| terminated(argument)).collect_vec();
    let files = files.iter().map(|file| file.each_ref().map(|it| terminated(it))).collect_vec();
    let headers = HEADER_PATHS.iter().zip(BUILT_IN_HEADERS);
    let headers = headers.map(|(path, it)| [path, it.1].map(|text| terminated(text.as_bytes())));
    let headers = headers.collect_vec();
    let sites = job.sites.iter().map(|site| [site.start as u32, site.end as u32]).collect_vec();
    let marks = job.line_marks.iter().map(|&(offset, line)| [offset as u32, line]).collect_vec();
    let words = job.body_words.iter().map(|word| with_nul(word.as_bytes())).collect_vec();
    let words = words.iter().map(|word| terminated(word)).collect_vec();
    let raw = RawJob {
        arguments: Slice::of(&arguments),
        files: Slice::of(&files),
        built_in_headers: Slice::of(&headers),
        sites: Slice::of(&sites),
        line_marks: Slice::of(&marks),
        body_words: Slice::of(&words),
        product,
    };
    let mut module = std::ptr::null_mut();
    // SAFETY: all that `raw` points to outlives the call, and the headers outlive the program.
    let report =
        Sink::collect(|sink| module = unsafe { shiftlint_compile(&raw, context.raw(), sink) });
    let report = serde_json::from_slice(&report).expect("the shim writes a report");
    // SAFETY: the shim has given up the module, which it made in `context`.
    (report, (!module.is_null()).then(|| unsafe { Module::new(module) }))
}

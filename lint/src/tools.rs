//! The compilers, and all that is remembered from one check to the next.

use shiftlint_lowering::{Compilers, Worker};
use shiftlint_project::Projects;

use crate::cache::Cache;

pub struct Tools {
    pub compilers: Compilers,
    pub worker: Worker,
    pub(crate) projects: Projects,
    pub(crate) cache: Cache,
}

//! A rewrite that has yet to be proved.

use shiftlint_recurrence::Count;
use shiftlint_site::Subject;

use crate::change::Change;

#[derive(Clone, Debug)]
pub struct Attempt {
    pub count: Count,
    /// Attempts of one group differ only in how the count is spelt.
    pub group: usize,
    pub change: Change,
    pub original: Subject,
    pub replacement: Subject,
    /// The project's header that the replacement needs, with the flags that find it.
    pub header: Option<(String, Vec<String>)>,
    pub assumptions: Vec<String>,
}

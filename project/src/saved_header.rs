//! Finds a header that the user has saved somewhere in the project.

use std::path::Path;

use itertools::Itertools;
use shiftlint_syntax::is_unit;

use crate::layout::{folder_of, is_side_project};
use crate::projects::Projects;
use crate::tree::{first_text, is_c_family};

const MAX_BYTES: u64 = 4096;

impl Projects {
    /// The path by which `user` includes the project's small header that holds `word`, which must
    /// be the same in all calls. A header takes one only from its own folder, which is installed with it.
    pub fn small_header_with(&self, word: &str, user: &Path) -> Option<String> {
        let root = self.root_of(user)?;
        let header = self.saved_headers.get(&root, || {
            let tree = self.trees.get(&root);
            let headers = tree.files.iter().filter(|it| is_c_family(it) && !is_unit(it));
            let small = headers.filter(|it| it.metadata().is_ok_and(|it| it.len() < MAX_BYTES));
            let small = small.map(|it| &**it).collect_vec();
            let definition = format!("int {word}(");
            let defines =
                |_, text: &[u8]| memchr::memmem::find(text, definition.as_bytes()).is_some();
            first_text(&small, defines).map(|index| small[index].to_owned())
        })?;
        let path = pathdiff::diff_paths(&header, folder_of(user))?;
        let parts = path.iter().map(|it| it.to_str().filter(|it| !it.contains(['"', '\\', '\n'])));
        let parts: Vec<&str> = parts.collect::<Option<_>>()?;
        ((is_unit(user) || parts.len() == 1) && header != user && !is_side_project(&header, user))
            .then(|| parts.join("/"))
    }
}

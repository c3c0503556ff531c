//! Runs that are killed, overlap, or find their cache damaged.

use std::fs;
use std::process::{Child, Stdio};

use itertools::Itertools;

use crate::lint;
use crate::sandbox::{HEX_RUST, SHIFTLINT, Sandbox, VARINT};

const FILES: usize = 24;

/// Files long enough that writing one takes a moment.
struct Tree {
    sandbox: Sandbox,
    old: String,
    new: String,
}

impl Tree {
    fn new() -> Self {
        let old = format!("{HEX_RUST}// {}\n", "x".repeat(200_000));
        let sandbox = Sandbox::with(&[("0.rs", &old)]);
        lint(&sandbox, "--fix --no-cache").exits(0);
        let tree = Self { new: sandbox.read("0.rs"), old, sandbox };
        assert!(tree.old != tree.new);
        tree.reset();
        tree
    }

    fn reset(&self) {
        (0..FILES).for_each(|index| self.sandbox.write(&format!("{index}.rs"), &self.old));
    }

    fn start_fixing(&self) -> Child {
        let mut command = self.sandbox.command(SHIFTLINT);
        command.arg("--fix").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    /// How many files are new. Each must be wholly that, or wholly old.
    fn count_fixed(&self) -> usize {
        let texts = (0..FILES).map(|index| self.sandbox.read(&format!("{index}.rs")));
        let changed = texts.filter(|text| *text != self.old).collect_vec();
        assert!(changed.iter().all(|text| *text == self.new), "a file is neither old nor new");
        changed.len()
    }
}

#[test]
fn a_kill_leaves_each_file_wholly_old_or_wholly_new() {
    let tree = Tree::new();
    for enough in [1, FILES / 4, FILES / 2] {
        tree.reset();
        let mut child = tree.start_fixing();
        while tree.count_fixed() < enough && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(tree.count_fixed() >= enough);
    }
    lint(&tree.sandbox, "--fix").exits(0);
    assert_eq!(tree.count_fixed(), FILES);
}

#[test]
fn concurrent_runs_fix_each_file_once() {
    let tree = Tree::new();
    for mut child in [(); 3].map(|()| tree.start_fixing()) {
        // A run that loses a race for a file says so and exits 2.
        assert!(matches!(child.wait().unwrap().code(), Some(0 | 2)));
    }
    assert_eq!(tree.count_fixed(), FILES);
    assert_eq!(fs::read_dir(tree.sandbox.path("")).unwrap().count(), FILES);
    lint(&tree.sandbox, "").exits(0);
}

#[test]
fn a_damaged_cache_changes_no_report() {
    let sandbox = Sandbox::with(&[("a.c", VARINT), ("b.rs", HEX_RUST)]);
    let report = || lint(&sandbox, "--format json").exits(1).json()["findings"].clone();
    let (expected, cache) = (report(), sandbox.path("../cache/shiftlint"));
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.iter_mut().skip(36).step_by(5).for_each(|byte| *byte ^= 1),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(32).for_each(|byte| *byte = 0xff),
    ];
    for damage in damages {
        let files = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path()).collect_vec();
        assert!(!files.is_empty());
        for file in files {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(report(), expected);
    }
    fs::remove_dir_all(&cache).and_then(|()| fs::write(&cache, "no folder")).unwrap();
    assert_eq!(report(), expected);
}

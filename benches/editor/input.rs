//! The benchmark's buffer and its edits.
//!
//! The edits go to a few lines that are added to the buffer after the file's own text, so they
//! suit any file. The file's own loops are checked on every edit too.

use std::fmt::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Context;

#[derive(Clone, Copy)]
pub enum Scenario {
    Outside,
    ChangedLoop,
    NewLoop,
}

impl Scenario {
    pub const ALL: [Self; 3] = [Self::Outside, Self::ChangedLoop, Self::NewLoop];
}

impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Outside => "Outside the loop",
            Self::ChangedLoop => "A changed loop",
            Self::NewLoop => "A new loop",
        })
    }
}

pub struct Input {
    pub path: PathBuf,
    pub text: String,
    /// The first of the added lines.
    first_line: u32,
}

pub struct Change {
    pub lines: Range<u32>,
    pub text: String,
    pub loop_line: LoopLine,
}

/// Where a finding must be after a change, and part of what it must say.
pub struct LoopLine {
    pub number: u32,
    pub formula: String,
}

impl Input {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let path = file.canonicalize().with_context(|| file.display().to_string())?;
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned() + "\n";
        let first_line = text.lines().count() as u32;
        Ok(Self { path, text: text + &other_function(0) + &counting_function(0, 7, 1), first_line })
    }

    pub fn generate(folder: &Path) -> anyhow::Result<Self> {
        let mut text =
            "#include <algorithm>\n#include <map>\n#include <string>\n#include <vector>\n"
                .to_owned();
        for index in 0..300 {
            write!(
                text,
                "
struct Record{index} {{
  std::string name;
  int weight;
}};

int total{index}(const std::vector<Record{index}>& records) {{
  int total = 0;
  for (const auto& record : records) {{
    total += std::max(record.weight >> 2, {index});
  }}
  return total;
}}
"
            )?;
        }
        let path = folder.join("generated.cpp");
        std::fs::write(&path, text)?;
        std::fs::write(folder.join("compile_flags.txt"), "-std=c++20\n")?;
        Self::read(&path)
    }

    /// For clangd, where the project has no compile database.
    pub fn flags(&self) -> Vec<String> {
        let folders = self.path.ancestors().skip(1).take(2);
        let includes = folders.map(|folder| format!("-I{}", folder.display()));
        ["-xc++".to_owned(), "-std=c++20".to_owned()].into_iter().chain(includes).collect()
    }

    /// No two changed or new loops have the same step and start, so none is in a cache.
    pub fn change(&self, scenario: Scenario, round: u32) -> Change {
        let first = self.first_line;
        let (step, start) = (2 + round % 11, 2 + 2 * (round / 11));
        let (lines, text, line, step) = match scenario {
            Scenario::Outside => (first..first + 1, other_function(round + 1), first + 1, 7),
            Scenario::ChangedLoop => {
                (first + 1..first + 2, counting_function(0, step, start), first + 1, step)
            }
            Scenario::NewLoop => {
                let line = first + 2 + round;
                (line..line, counting_function(round + 1, step, start + 1), line, step)
            }
        };
        Change { lines, text, loop_line: LoopLine { number: line, formula: format!("/ {step})") } }
    }
}

fn other_function(value: u32) -> String {
    format!("inline int bench_other() {{ return {value}; }}\n")
}

fn counting_function(index: u32, step: u32, start: u32) -> String {
    format!(
        "inline int bench_count{index}(unsigned long long v) \
         {{ int n = {start}; while (v >= {}) {{ v >>= {step}; ++n; }} return n; }}\n",
        1 << step
    )
}

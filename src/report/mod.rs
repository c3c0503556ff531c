//! The reports: one file for each format, all drawn from one [`Outcome`].

mod concise;
mod entry;
pub mod excerpt;
mod github;
mod gitlab;
mod human;
mod json;
mod line_hash;
mod outcome;
pub mod patch;
mod sarif;
mod summary;

pub use entry::Item;
pub use outcome::{Outcome, describe_errors};
pub use summary::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    #[value(alias = "full")]
    Human,
    Concise,
    Json,
    Sarif,
    Github,
    Gitlab,
}

impl Format {
    pub fn render(self, outcome: &Outcome, colour: bool) -> String {
        match self {
            Self::Human => human::render(outcome, colour),
            Self::Concise => concise::render(outcome),
            Self::Json => format!("{:#}\n", json::render(outcome)),
            Self::Sarif => format!("{:#}\n", sarif::render(outcome)),
            Self::Github => github::render(outcome),
            Self::Gitlab => format!("{:#}\n", gitlab::render(outcome)),
        }
    }
}

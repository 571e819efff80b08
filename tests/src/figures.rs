//! What the benchmarks share: taking a time, averaging, and printing a Markdown table.

use std::hint::black_box;
use std::time::Instant;

const MOST_RUNS: usize = 5;

/// No further run starts once the runs have taken this many seconds.
const TIME_BUDGET: f64 = 0.5;

/// The least of up to five times, since other work on the machine only ever adds to one.
pub fn best_of(mut seconds: impl FnMut() -> f64) -> f64 {
    let mut times = Vec::new();
    while times.len() < MOST_RUNS && times.iter().sum::<f64>() < TIME_BUDGET {
        times.push(seconds());
    }
    times.into_iter().fold(f64::INFINITY, f64::min)
}

pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

pub fn geometric_mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let logarithms = Vec::from_iter(figures.into_iter().map(f64::ln));
    (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp()
}

/// A time in the unit that suits it.
pub fn duration(seconds: f64) -> String {
    let (figure, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "µs"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    format!("{figure:.*} {unit}", usize::from(figure < 100.0))
}

pub fn megabytes(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

pub fn factor(ratio: f64) -> String {
    format!("{ratio:.1}x")
}

/// A table whose rows are printed as they come.
pub struct Table<const COLUMNS: usize>;

impl<const COLUMNS: usize> Table<COLUMNS> {
    /// The first `labels` columns hold words, and the rest figures.
    pub fn new(title: &str, labels: usize, headings: [&str; COLUMNS]) -> Self {
        let rule = "|---".repeat(labels) + &"|--:".repeat(COLUMNS - labels);
        println!("\n### {title}\n\n| {} |\n{rule}|", headings.join(" | "));
        Table
    }

    pub fn row(&self, cells: [&dyn std::fmt::Display; COLUMNS]) {
        println!("| {} |", cells.map(|cell| cell.to_string()).join(" | "));
    }
}

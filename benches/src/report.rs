//! Results as Markdown, printed as they come.

use crate::chart::Chart;
use std::fmt::Display;

/// One section's results.
#[derive(Default)]
pub struct Report {
    /// The Markdown so far.
    pub text: String,
    /// The file name and SVG of each chart.
    pub charts: Vec<(&'static str, String)>,
}

/// How a row compares a time with its rival's.
#[derive(Clone, Copy)]
pub(crate) enum Ratio {
    /// So many times as fast.
    Speed,
    /// So many times as long.
    Time,
}

impl Report {
    /// Adds a line.
    pub fn line(&mut self, line: impl Display) {
        println!("{line}");
        self.text += &format!("{line}\n");
    }

    pub(crate) fn table(&mut self, title: impl Display, columns: &[&str]) {
        self.line(format_args!("\n## {title}\n"));
        self.row(columns);
        self.line(format_args!("|---{}|", "|--:".repeat(columns.len() - 1)));
    }

    pub(crate) fn row(&mut self, cells: &[impl AsRef<str>]) {
        let cells: Vec<&str> = cells.iter().map(AsRef::as_ref).collect();
        self.line(format_args!("| {} |", cells.join(" | ")));
    }

    /// Links to a chart's picture, and keeps it.
    pub(crate) fn show(&mut self, chart: &Chart<'_>, file: &'static str) {
        self.line(format_args!("\n![{}]({file})", chart.title));
        self.charts.push((file, chart.svg()));
    }

    /// Starts a table of [`Self::versus`] rows.
    pub(crate) fn duels(&mut self, title: impl Display) {
        self.table(title, &["Work", "ns", "Against", "ns", "Ratio"]);
    }

    pub(crate) fn versus(&mut self, work: &str, ours: f64, rival: (&str, f64), ratio: Ratio) {
        let ratio = match ratio {
            Ratio::Speed => format!("{:.2}× speed", rival.1 / ours),
            Ratio::Time => format!("{:.2}× time", ours / rival.1),
        };
        self.row(&[work, &nanos(ours), rival.0, &nanos(rival.1), &ratio]);
    }
}

/// A time, or a dash for work that a filter cannot do.
pub(crate) fn nanos(time: f64) -> String {
    if time.is_finite() { format!("{time:.1}") } else { "–".into() }
}

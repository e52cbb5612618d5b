//! Results as Markdown, printed as they come.

use std::fmt::Display;

/// One section's results.
#[derive(Default)]
pub struct Report {
    /// The Markdown so far.
    pub text: String,
    /// The file name and SVG of each chart.
    pub charts: Vec<(&'static str, String)>,
}

/// What a time should be, against its rival's.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// At least so many times as fast.
    Faster(f64),
    /// At most so many times as slow.
    Within(f64),
    /// Only reported.
    None,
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

    /// Starts a table of [`Self::versus`] rows.
    pub(crate) fn duels(&mut self, title: impl Display) {
        self.table(title, &["Work", "ns", "Against", "ns", "Ratio", "Target"]);
    }

    pub(crate) fn versus(&mut self, work: &str, ours: f64, rival: (&str, f64), target: Target) {
        let speed = rival.1 / ours;
        let (ratio, target) = match target {
            Target::Faster(floor) => (format!("{speed:.2}× speed"), verdict(floor, speed >= floor)),
            Target::Within(limit) => {
                (format!("{:.2}× time", 1.0 / speed), verdict(limit, 1.0 / speed <= limit))
            }
            Target::None => (format!("{speed:.2}× speed"), String::new()),
        };
        self.row(&[work, &nanos(ours), rival.0, &nanos(rival.1), &ratio, &target]);
    }
}

pub(crate) fn verdict(target: impl Display, met: bool) -> String {
    format!("{target}: {}", if met { "met" } else { "**short**" })
}

/// A time, or a dash for work that a filter cannot do.
pub(crate) fn nanos(time: f64) -> String {
    if time.is_finite() { format!("{time:.1}") } else { "–".into() }
}

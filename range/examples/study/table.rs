//! Printing Markdown tables.

use std::fmt::Display;

pub fn row(first: impl Display, cells: impl IntoIterator<Item: Display>) {
    let cells: String = cells.into_iter().map(|cell| format!(" {cell} |")).collect();
    println!("| {first} |{cells}");
}

pub fn head(title: &str, first: &str, columns: impl IntoIterator<Item: Display>) {
    let columns: Vec<_> = columns.into_iter().collect();
    println!("\n{title}\n");
    row(first, &columns);
    println!("|---|{}", "---|".repeat(columns.len()));
}

pub fn transfers(value: f64) -> String {
    format!("{value:.3}")
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A measured margin, with the study's in brackets if it gives one.
pub fn margin((mean, deviation): (f64, f64), published: Option<f64>) -> String {
    let published = published.map_or(String::new(), |value| format!(" ({value})"));
    format!("{mean:.3} ± {deviation:.3}{published}")
}

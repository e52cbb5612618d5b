//! Times `ShortRangeFilter` beside its peers, and every range filter's batches and views.

#[path = "../../../../range/examples/common/mod.rs"]
mod common;
mod short;
mod stored;

const KEYS: usize = 1_000_000;
const RATE: f64 = 0.01;
const ROUNDS: usize = 5;

fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn main() {
    println!("Times are the best of {ROUNDS} rounds, in which the rivals take turns.");
    short::queries();
    short::inserts();
    stored::batches();
    stored::opening();
}

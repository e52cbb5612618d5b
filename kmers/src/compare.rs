//! `compare`: how much each two tables have in common.

use crate::file::Kind;
use crate::memory::lengthen;
use crate::output::Printer;
use crate::paths;
use crate::tables::Together;
use anyhow::{Result, ensure};
use std::io::Write;
use std::path::PathBuf;

const HEADER: &str =
    "a\tb\tdistinct_a\tdistinct_b\tshared\tjaccard\tcontainment_a\tcontainment_b\tmash_distance";

#[derive(clap::Args)]
pub struct Compare {
    #[command(flatten)]
    together: Together,
    /// Files from `kmers count`; @LIST is a file of names
    #[arg(value_name = "TABLE", required = true)]
    tables: Vec<PathBuf>,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let paths = paths::expand(&self.tables)?;
        ensure!(paths.len() > 1, "it takes two tables or more");
        let cells = cell(paths.len(), 0);
        let (tables, ..) =
            self.together.open(&paths, (Some(Kind::Table), cells.saturating_mul(8)), None)?;
        let mut shared = Shared { masks: vec![0; paths.len()], ..Shared::default() };
        lengthen(&mut shared.cells, cells)?;
        tables.walk(|_, holders| {
            shared.add(holders.iter().map(|holder| holder.0));
            Ok(())
        })?;
        shared.settle();

        let mut out = Printer::new();
        out.text.extend(HEADER.bytes());
        out.end_line()?;
        for (a, first) in tables.files.iter().enumerate() {
            for (b, second) in tables.files.iter().enumerate().skip(a + 1) {
                let sizes = [(a, a), (b, b), (a, b)].map(|(a, b)| shared.cells[cell(a, b)]);
                write!(out.text, "{}\t{}", first.name, second.name)?;
                sizes.iter().for_each(|&size| out.number(b'\t', size));
                for measure in measures(sizes, tables.shape.k) {
                    // Six digits, however small it is, and no exponent.
                    write!(out.text, "\t{}", format!("{measure:.5e}").parse::<f64>()?)?;
                }
                out.end_line()?;
            }
        }
        out.flush()
    }
}

/// Jaccard's index, the share of each table that the other has, and the distance of Ondov and others
/// (2016). A share of nothing is 0, and tables with nothing in common are at 1, as in Mash.
fn measures(sizes: [u64; 3], k: u32) -> [f64; 4] {
    let [a, b, both] = sizes.map(|size| size as f64);
    if both == 0.0 {
        return [0.0, 0.0, 0.0, 1.0];
    }
    // The formula's 2j / (1 + j) is the shared k-mers over the mean size.
    let distance = ((a + b) / (2.0 * both)).ln() / f64::from(k);
    [both / (a + b - both), both / a, both / b, distance.min(1.0)]
}

/// The place of a pair in a triangle.
fn cell(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
}

/// How many k-mers each two tables share, and each has.
///
/// A k-mer that many have would take a step for each pair of them. So such k-mers are gathered, as a bit in
/// a mask for each table, and one step for a pair counts 64 of them.
#[derive(Default)]
struct Shared {
    cells: Vec<u64>,
    masks: Vec<u64>,
    /// The tables whose masks are not 0.
    touched: Vec<usize>,
    gathered: u32,
}

impl Shared {
    /// A k-mer that up to so many tables have is counted at once.
    const FEW: usize = 6;

    #[inline]
    fn add(&mut self, tables: impl ExactSizeIterator<Item = usize> + Clone) {
        if tables.len() <= Self::FEW {
            for (i, a) in tables.clone().enumerate() {
                tables.clone().take(i + 1).for_each(|b| self.cells[cell(a, b)] += 1);
            }
            return;
        }
        for table in tables {
            if self.masks[table] == 0 {
                self.touched.push(table);
            }
            self.masks[table] |= 1 << self.gathered;
        }
        self.gathered += 1;
        if self.gathered == u64::BITS {
            self.settle();
        }
    }

    fn settle(&mut self) {
        self.touched.sort_unstable();
        for (i, &a) in self.touched.iter().enumerate() {
            let (row, mask) = (&mut self.cells[cell(a, 0)..], self.masks[a]);
            for &b in &self.touched[..=i] {
                row[b] += u64::from((mask & self.masks[b]).count_ones());
            }
        }
        self.touched.drain(..).for_each(|table| self.masks[table] = 0);
        self.gathered = 0;
    }
}

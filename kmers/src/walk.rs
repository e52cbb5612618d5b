//! One pass over many tables at once, in the order of their hashes.

use crate::file::Mapped;
use crate::output;
use anyhow::{Context, Result, bail};
use rsqf_kernel::{CHUNK, Chunked, Merged, Source};

/// Passes on each hash that any of these like tables has, ascending. With it, in any order, goes
/// what `note` makes of the number of each table that has it, and its count there. A note is one
/// word, since items of three merge at half the speed.
pub fn walk(
    tables: &[Mapped],
    note: impl Fn(usize, u64) -> u64 + Copy,
    mut visit: impl FnMut(u64, &[u64]) -> Result<()>,
) -> Result<()> {
    let mixer = tables[0].shape.mixer();
    let views = tables.iter().map(Mapped::filter).collect::<Result<Vec<_>>>()?;
    let total = views.iter().map(|view| view.distinct() as u64).sum();
    let bar = output::progress("reading".into(), Some(total), "{percent}%");
    let sources = views.iter().enumerate().map(|(table, view)| {
        Chunked(view.iter().map(move |(key, count)| (mixer.hash(key), note(table, count))))
    });
    let mut merged = Merged::new(sources).map_err(cqf::Error::from)?;
    let (mut chunk, mut current, mut notes) = ([(0, 0); CHUNK], 0, Vec::new());
    while let len @ 1.. = merged.fill(&mut chunk) {
        for &(hash, note) in &chunk[..len] {
            if hash < current {
                // Only a table whose checksum was forged is out of order.
                for (table, view) in tables.iter().zip(&views) {
                    view.validate().with_context(|| table.damaged())?;
                }
                bail!("a table changed while it was being read");
            }
            if hash > current && !notes.is_empty() {
                visit(current, &notes)?;
                notes.clear();
            }
            current = hash;
            notes.push(note);
        }
        bar.inc(len as u64);
    }
    if notes.is_empty() { Ok(()) } else { visit(current, &notes) }
}

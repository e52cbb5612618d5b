//! `info`: what a table or an index says of itself.

use crate::file::{Kind, Mapped};
use crate::index::Lists;
use crate::output::{Printer, printable};
use anyhow::Result;
use std::fmt::Display;
use std::io::Write;

/// Prints a name, a tab and a value on each line.
pub fn info(file: &Mapped) -> Result<()> {
    let (shape, mut out) = (file.shape, Printer::new());
    let lists = (file.kind == Kind::Index).then(|| Lists::of(file)).transpose()?;
    let mut line = |name: &str, value: &dyn Display| {
        write!(out.text, "{name}\t{value}")?;
        out.end_line()
    };
    line("kind", &if lists.is_some() { "index" } else { "table" })?;
    line("k", &shape.k)?;
    line("strands", &shape.strands())?;
    match shape.is_exact() {
        true => line("rate", &0)?,
        false => line("rate", &format_args!("{:.1e}", shape.promised_rate()))?,
    }
    line("distinct", &file.distinct)?;
    line("bytes", &file.bytes.len())?;
    match lists {
        None => line("total", &file.filter()?.total())?,
        Some(Lists { names, sets }) => {
            line("sets", &sets.len())?;
            line("samples", &names.len())?;
            names.iter().try_for_each(|name| line("sample", &printable(name)))?;
        }
    }
    out.flush()
}

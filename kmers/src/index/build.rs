//! `index`: one merge of all the tables and indexes, in the order of their hashes.

use super::{Lists, list, sets};
use crate::file::{self, Kind, Mapped};
use crate::memory::{self, HEADROOM, MIB, lengthen, vec_for};
use crate::output::name_of;
use crate::paths;
use crate::tables::Together;
use crate::tape::Recorder;
use anyhow::{Context, Result, bail};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The memory that sets always get. It is enough to tell from them what all will need.
const FIRST_SETS: usize = 16 * MIB;

#[derive(clap::Args)]
pub struct Index {
    /// The index to write, which may be one of those read; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    together: Together,
    /// A table for each sample, whose name is the file's stem, or an index with its samples; @LIST is a
    /// file of names
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Index {
    pub fn run(self) -> Result<()> {
        let paths = paths::expand(&self.files)?;
        paths::check_distinct(&paths)?;
        let destination = file::destination(&self.output, Kind::Index, &[])?;
        let (tables, mut budget, spill) =
            self.together.open(&paths, (None, FIRST_SETS), Some(&destination))?;
        let (inputs, names) = inputs(&paths, &tables.files)?;
        // The sets cannot go to disk, so most of the memory is theirs.
        let room = budget.left() / 8;
        budget.claim(room);
        let (shape, mut recorder) = (tables.shape, Recorder::new(&spill, room)?);
        let (mut groups, mut samples) = (Groups::default(), Vec::new());
        tables.walk(|hash, holders| {
            samples.clear();
            for &(number, count) in holders {
                let added = inputs[number].add_samples(count, &mut samples);
                added.with_context(|| tables.files[number].damaged())?;
            }
            // They come as a few ascending stretches, which this sort joins in linear time.
            samples.sort();
            samples.dedup();
            let number = groups.add(&samples)?;
            if !budget.allows(groups.bytes.saturating_sub(FIRST_SETS)) {
                // New sets come ever more slowly, so this is enough, even with an eighth for the k-mers.
                let all = groups.bytes as f64 * u64::MAX as f64 / hash as f64 * 8.0 / 7.0;
                return Err(budget.refusal(all as usize, "the sets of samples need up to"));
            }
            recorder.push(hash, 1 + u64::from(number))
        })?;
        // The output may be one of them, and Windows will not replace a mapped file.
        drop(inputs);
        drop(tables);
        let tape = recorder.finish()?;
        shape.check_rate(tape.len());

        let mut own = Vec::new();
        list::write(names.iter().map(String::as_bytes), &mut own)?;
        let ranks = groups.write_ranked(&mut own)?;
        file::save(destination, (Kind::Index, shape, &own), &spill, || {
            tape.pieces(&spill).map(|mut piece| {
                piece.iter_mut().for_each(|(_, set)| *set = ranks[*set as usize - 1]);
                piece
            })
        })
    }
}

/// A file's samples.
struct Input<'f> {
    /// The number of its first in the new index.
    first: u32,
    /// Its own lists, if it is an index.
    lists: Option<Lists<'f>>,
}

impl Input<'_> {
    /// Appends the samples of a k-mer that has this count in the file. `None` if that is damaged.
    #[inline]
    fn add_samples(&self, count: u64, samples: &mut Vec<u32>) -> Option<()> {
        let Some(lists) = &self.lists else {
            samples.push(self.first);
            return Some(());
        };
        lists.visit(count, |stretch| {
            samples.extend(stretch.map(|sample| self.first + sample as u32))
        })
    }
}

/// Each file's samples, and the names of them all.
fn inputs<'f>(paths: &[PathBuf], files: &'f [Mapped]) -> Result<(Vec<Input<'f>>, Vec<String>)> {
    let (mut inputs, mut names, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
    for (path, file) in paths.iter().zip(files) {
        let lists = (file.kind == Kind::Index).then(|| Lists::of(file)).transpose()?;
        let own_names = match &lists {
            Some(lists) => lists.names.iter().map(|&name| name.into()).collect(),
            None => vec![name_of(Path::new(path.file_stem().unwrap_or_default()))],
        };
        let first = names.len();
        for name in own_names {
            if let Some(other) = seen.insert(String::clone(&name), &file.name) {
                let name = crate::output::printable(&name);
                bail!("{other} and {} would both be the sample '{name}'", file.name);
            }
            names.push(name);
        }
        u32::try_from(names.len()).context("over 2^32 samples")?;
        inputs.push(Input { first: first as u32, lists });
    }
    Ok((inputs, names))
}

/// The distinct sets of samples, numbered as they are met.
#[derive(Default)]
struct Groups {
    numbers: HashMap<Vec<u8>, u32>,
    /// How many k-mers have each set.
    uses: Vec<u64>,
    /// The memory that they take.
    bytes: usize,
    /// Room for the latest set's bytes.
    encoded: Vec<u8>,
}

impl Groups {
    /// The number of the set of these ascending samples, which one more k-mer has.
    fn add(&mut self, samples: &[u32]) -> Result<u32> {
        self.encoded.clear();
        sets::encode(samples, &mut self.encoded);
        let number = match self.numbers.get(&self.encoded) {
            Some(&number) => number,
            None => self.add_set()?,
        };
        self.uses[number as usize] += 1;
        Ok(number)
    }

    fn add_set(&mut self) -> Result<u32> {
        let number: u32 = self.uses.len().try_into().context("over 2^32 sets of samples")?;
        // It is here and in the file's list, and the map takes its most while it grows.
        self.bytes += 176 + 2 * self.encoded.len();
        if number.is_multiple_of(64) {
            memory::require(HEADROOM)?;
        }
        let mut set = vec_for(self.encoded.len())?;
        set.extend_from_slice(&self.encoded);
        lengthen(&mut self.uses, number as usize + 1)?;
        self.numbers.try_reserve(1).map_err(|_| memory::refused())?;
        self.numbers.insert(set, number);
        Ok(number)
    }

    /// Appends the list of the sets, the commonest first. It gives each one's place there, from 1.
    fn write_ranked(self, out: &mut Vec<u8>) -> Result<Vec<u64>> {
        let mut ranked = vec_for(self.numbers.len())?;
        ranked.extend(&self.numbers);
        ranked.sort_unstable_by_key(|&(_, &number)| (Reverse(self.uses[number as usize]), number));
        list::write(ranked.iter().map(|(set, _)| &set[..]), out)?;
        // The uses have served, and their room takes the places.
        let mut ranks = self.uses;
        (1..).zip(&ranked).for_each(|(rank, &(_, &number))| ranks[number as usize] = rank);
        Ok(ranks)
    }
}

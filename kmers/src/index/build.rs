//! `index`: one merge of all the tables, in the order of their hashes.

use super::{list, sets};
use crate::file::{self, Kind};
use crate::memory::{self, HEADROOM, lengthen, vec_for};
use crate::output::{Destination, name_of};
use crate::table;
use crate::walk::walk;
use anyhow::{Context, Result, bail};
use rsqf_kernel::{OutOfMemory, try_reserve};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub fn build(paths: &[PathBuf], out: &Path) -> Result<()> {
    let destination = Destination::new(out, paths)?;
    let tables = table::open_alike(paths)?;
    let (names, shape) = (sample_names(paths)?, tables[0].shape);
    let mut groups = Groups::default();
    walk(&tables, |sample, _| sample as u64, |hash, samples| groups.add(hash, samples))?;
    drop(tables);
    let Groups { hashes, set_of, numbers, uses, .. } = groups;
    shape.check_rate(hashes.len());

    let mut ranked = vec_for(numbers.len()).map_err(cqf::Error::from)?;
    ranked.extend(&numbers);
    ranked.sort_unstable_by_key(|&(_, &number)| (Reverse(uses[number as usize]), number));
    // The uses have served, and their room takes each set's number in the file.
    let mut ranks = uses;
    (1..).zip(&ranked).for_each(|(rank, &(_, &number))| ranks[number as usize] = rank);

    let mut own = Vec::new();
    list::write(names.iter().map(String::as_bytes), &mut own).map_err(cqf::Error::from)?;
    list::write(ranked.iter().map(|(set, _)| &set[..]), &mut own).map_err(cqf::Error::from)?;
    let entries = || hashes.iter().zip(&set_of).map(|(&hash, &set)| (hash, ranks[set as usize]));
    memory::require(HEADROOM)?;
    destination.save(|out| {
        file::write_start(out, Kind::Index, shape, &own)?;
        cqf::sorted::write(shape.mixer(), entries, out)
    })
}

fn sample_names(paths: &[PathBuf]) -> Result<Vec<String>> {
    let stem = |path: &PathBuf| name_of(Path::new(path.file_stem().unwrap_or_default()));
    let (names, mut seen) = (paths.iter().map(stem).collect::<Vec<_>>(), HashMap::new());
    for (name, path) in names.iter().zip(paths) {
        if let Some(other) = seen.insert(name, path) {
            bail!("{} and {} would both be the sample '{name}'", name_of(other), name_of(path));
        }
    }
    Ok(names)
}

/// Each k-mer's set of samples. Sets are numbered as they are met.
#[derive(Default)]
struct Groups {
    hashes: Vec<u64>,
    set_of: Vec<u32>,
    numbers: HashMap<Vec<u8>, u32>,
    /// How many k-mers have each set.
    uses: Vec<u64>,
    /// Room for the latest set, and for its bytes.
    samples: Vec<u32>,
    encoded: Vec<u8>,
}

impl Groups {
    /// Notes the samples that have `hash`.
    fn add(&mut self, hash: u64, samples: &[u64]) -> Result<()> {
        self.samples.clear();
        self.samples.extend(samples.iter().map(|&sample| sample as u32));
        // They come as a few ascending stretches, which this sort joins in linear time.
        self.samples.sort();
        self.samples.dedup();
        self.encoded.clear();
        sets::encode(&self.samples, &mut self.encoded);
        let number = match self.numbers.get(&self.encoded) {
            Some(&number) => number,
            None => {
                let number = self.uses.len().try_into().context("over 2^32 sets of samples")?;
                self.add_set(number)?;
                number
            }
        };
        self.uses[number as usize] += 1;
        try_reserve(&mut self.hashes, 1).map_err(cqf::Error::from)?;
        try_reserve(&mut self.set_of, 1).map_err(cqf::Error::from)?;
        self.hashes.push(hash);
        self.set_of.push(number);
        Ok(())
    }

    fn add_set(&mut self, number: u32) -> Result<(), cqf::Error> {
        if number.is_multiple_of(64) {
            memory::require(HEADROOM)?;
        }
        let mut set = vec_for(self.encoded.len())?;
        set.extend_from_slice(&self.encoded);
        lengthen(&mut self.uses, number as usize + 1)?;
        self.numbers.try_reserve(1).map_err(|_| OutOfMemory { bytes: 64 * u64::from(number) })?;
        self.numbers.insert(set, number);
        Ok(())
    }
}

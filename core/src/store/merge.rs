//! Merging any number of tables in one pass.

use super::input::Entries;
use super::write::Written;
use super::{Input, Store, write_new};
use crate::{Config, Contents, Error, Fingerprinted, Format, Result, error, sizing, vectors};
use core::iter;
use rsqf_kernel::{Folded, Item, MAX_COPIES, Merged};

/// The shortest and the longest fingerprints among those of `all` that hold anything, unless they
/// cannot be combined into a filter like `own`.
pub fn check_alike<I>(own: &Config, all: &[Input<'_, I>]) -> Result<(u32, u32)> {
    for Input { config: other, .. } in all {
        if other.seed != own.seed {
            return Err(Error::DifferentSeeds);
        }
        own.check_takes(other)?;
        let require_equal =
            |name, of: fn(&Config) -> u32| match [own, other].map(|config| of(config).into()) {
                [left, right] if left != right => Err(Error::Incompatible { name, left, right }),
                _ => Ok(()),
            };
        require_equal("value_bits", |of| of.value_bits)?;
        require_equal("max_range_len", |of| of.lumps.max_range_len)?;
        require_equal("lump_bits", |of| of.lumps.bits)?;
        // In these two, the last bits of a fingerprint are a key's own, and cannot be cut.
        if own.is_exact() {
            require_equal("key_bits", |of| of.fingerprint_bits)?;
        } else if own.format == Format::SHORT_RANGE {
            require_equal("fingerprint_bits", |of| of.fingerprint_bits)?;
        }
    }
    let in_use = || all.iter().filter(|one| one.len > 0).map(|one| one.config.fingerprint_bits);
    Ok(in_use().min().zip(in_use().max()).unwrap_or((own.fingerprint_bits, own.fingerprint_bits)))
}

fn total<I>(all: &[Input<'_, I>], size: fn(&Input<'_, I>) -> usize) -> usize {
    all.iter().map(size).fold(0, usize::saturating_add)
}

/// The settings for the sum of `all`, before its length is known.
pub(super) fn config_of_sum<I>(
    all: &[Input<'_, I>],
    format: &'static Format,
    is_set: bool,
) -> Result<Config> {
    let first =
        all.first().ok_or_else(|| error::invalid("the number of filters", 0, "at least 1"))?;
    let rate = all.iter().map(|one| one.config.rate).fold(0.0, f64::max);
    let config = Config { format, is_set, rate, ..first.config }.fitted(0);
    Ok(Config { fingerprint_bits: check_alike(&config, all)?.0, ..config })
}

pub(super) fn in_order<'s, I: Item>(all: &[Input<'s, I>]) -> Result<Merged<Entries<'s, I>>> {
    Ok(Merged::new(vectors::collect_each(all.iter().map(|one| one.table.read()))?.into_iter())?)
}

/// What a merge makes of a fingerprint's counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Sum,
    Largest,
}

impl<'a, C: Contents<'a>> Store<C> {
    /// Adds the entries of `others`, and promises `rate` from then on. It keeps its room.
    pub(crate) fn merge(&mut self, others: &[Input<'_, C::Item>], rate: f64) -> Result<()> {
        self.combine(others, rate, Rule::Sum)
    }

    /// Gives each key of an exact filter its largest count in this or any of `others`.
    pub(crate) fn union_with(&mut self, others: &[Input<'_, C::Item>]) -> Result<()> {
        self.combine(others, self.config.rate, Rule::Largest)
    }

    fn combine(&mut self, others: &[Input<'_, C::Item>], rate: f64, rule: Rule) -> Result<()> {
        let all = vectors::try_collect(iter::once(self.input()).chain(others.iter().copied()))?;
        // Even an empty filter keeps to its own length, which its parts and its users' records have.
        let fingerprint_bits = check_alike(&self.config, &all)?.0.min(self.config.fingerprint_bits);
        let config = Config { rate, fingerprint_bits, ..self.config };
        if others.iter().all(|other| other.len == 0) {
            self.config = config.checked()?;
        } else {
            let mut sum = Self::of_all(config, self.room(), &all, rule)?;
            // A filter that the keys have outgrown would otherwise refuse the very next one.
            if sum.config.max_capacity > config.max_capacity && !config.is_exact() {
                let all = &all[usize::from(self.len() == 0)..];
                let wanted = total(all, |one| one.config.max_capacity).min(config.most_keys());
                sum.config.max_capacity = sum.config.max_capacity.max(wanted);
            }
            *self = sum;
        }
        Ok(())
    }

    /// The sum of `all`, with no room for more. It promises the highest of their rates.
    pub(crate) fn merged(
        all: &[Input<'_, C::Item>],
        format: &'static Format,
        is_set: bool,
    ) -> Result<Self> {
        Self::sum(config_of_sum(all, format, is_set)?, all)
    }

    /// The sum of `all`, which are alike, cut to the fingerprints of `config`.
    pub(crate) fn sum(config: Config, all: &[Input<'_, C::Item>]) -> Result<Self> {
        Self::of_all(config, config.capacity, all, Rule::Sum)
    }

    /// A store of `all` with at least this `room`. Its capacity and maximum rise as far as they must.
    fn of_all(config: Config, room: usize, all: &[Input<'_, C::Item>], rule: Rule) -> Result<Self> {
        let write = |slots| {
            let mut merged = in_order(all)?;
            let contents = if C::Item::HAS_COUNT && rule == Rule::Largest {
                let mut folded = Folded::new(merged, config.fingerprint_bits, u64::max);
                write_new(&config, slots, MAX_COPIES, &mut folded)?
            } else {
                write_new(&config, slots, MAX_COPIES, &mut merged)?
            };
            Ok(Store { contents, config })
        };
        Self::sized(config, room, all, rule, write).map(|(sum, config)| Store { config, ..sum })
    }

    /// The table and the settings of [`Self::of_all`]. `write` makes a table of so many slots, or more.
    pub(super) fn sized<T: Written>(
        config: Config,
        room: usize,
        all: &[Input<'_, C::Item>],
        rule: Rule,
        write: impl FnOnce(usize) -> Result<T>,
    ) -> Result<(T, Config)> {
        let (len, weight) = (total(all, |one| one.len), total(all, |one| one.weight));
        let unites = config.is_set || rule == Rule::Largest;
        // Where equal fingerprints become one entry, only the result tells the rate that to refuse with.
        if !(unites || C::Item::HAS_COUNT) || len <= config.max_capacity {
            config.holding(len).checked()?;
        }
        // The tables of a union often have most in common, and then its own size is the likely one.
        let expected = if unites && weight / 2 <= room { room } else { weight.max(room) };
        let mut table = write(C::slots_for(expected, &config)?)?;
        sizing::check_capacity("the merged length", table.entry_count(), 0, "")?;
        let config = config.holding(table.entry_count()).checked()?;
        // Filters with many keys in common need far less than their sum.
        let fitting = C::slots_for(table.weight().max(room), &config)?;
        if table.size() > fitting + fitting / 2 {
            table = table.moved(&config, fitting)?;
        }
        Ok((table.spread(&config, total(all, |one| one.slots))?, config))
    }
}

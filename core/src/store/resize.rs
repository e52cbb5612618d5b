//! Rewriting one filter when its owner asks. The entries move to a fresh table in one pass.

use super::write::Written;
use super::{Growth, Input, NO_LIMIT, Store, slots_to_fit, write, write_new};
use crate::contents::Slots;
use crate::values::Unpacked;
use crate::{Config, Contents, Fingerprinted, Result, sizing};
use rsqf_kernel::{Recounted, Source};

impl<'a, C: Contents<'a>> Store<C> {
    pub(crate) fn resize(&mut self, capacity: usize) -> Result<()> {
        sizing::check_capacity("capacity", capacity, self.len(), "which the filter holds")?;
        // A filter that was allowed to grow still is.
        let Config { capacity: before, max_capacity: max, .. } = self.config;
        let max_capacity = if max > before { max.max(capacity) } else { capacity };
        let config = Config { capacity, max_capacity, ..self.config }.checked()?;
        let (len, weight) = (self.len(), self.contents.weight());
        let new = C::Growth::most_entries(&config, capacity).saturating_sub(len);
        let slots = C::slots_for(weight + (weight - len) / 16 + new, &config)?;
        // A pass to weigh the counters takes as long as the move. Unless the remainders widen, they keep
        // about their present lengths, so this allows a little more and checks afterwards.
        let width = |slots| config.geometry(slots).remainder_bits();
        if capacity != before && width(slots) <= width(self.size()) {
            let moved = self.refitted(&config, slots)?;
            let has_room =
                |moved: &Self| moved.contents.weight() + new <= sizing::load_limit(moved.size());
            if moved.as_ref().is_none_or(has_room) {
                self.take(config, moved);
                return Ok(());
            }
        }
        self.fit(config)
    }

    pub(crate) fn shrink_to_fit(&mut self) -> Result<()> {
        self.fit(Config { capacity: self.len(), ..self.config })
    }

    /// Takes the shortest fingerprints that give the entries this rate, and leaves no room for more.
    pub(crate) fn shrink_to_rate(&mut self, rate: f64) -> Result<()> {
        let whole = self.config.with_rate(sizing::RATE, rate)?.fitted(self.len()).checked()?;
        let fingerprint_bits = sizing::bits_for(&whole)?.min(whole.fingerprint_bits);
        let config =
            Config { fingerprint_bits, capacity: C::Growth::least_entries(self.len()), ..whole };
        // Fingerprints that become one are one entry of a set or a counter, so their number shows only
        // afterwards.
        let mut cut = self.fitted(config)?;
        if cut.len() < config.capacity {
            cut.shrink_to_fit()?;
        }
        *self = Store { config: config.fitted(cut.len()), ..cut };
        Ok(())
    }

    /// Gives each entry the count that `new` makes of it, and drops it for 0. The room stays.
    pub(crate) fn recount(&mut self, new: impl FnMut(C::Item) -> u64) -> Result<()> {
        let mut source = Recounted(self.entries(), new);
        let contents = write(&self.config, self.size(), &mut |chunk| Ok(source.fill(chunk)))?;
        drop(source);
        self.contents = contents;
        Ok(())
    }

    /// The entries and the settings of `input`, in this kind of contents.
    pub(crate) fn converted(input: Input<'_, C::Item>, is_set: bool) -> Result<Self> {
        let config = Config { format: C::FORMAT, is_set, ..input.config };
        config.check_takes(&input.config)?;
        let slots = Self::first_size(&config)?;
        Ok(Store {
            contents: write_new(&config, slots, NO_LIMIT, &mut input.table.read()?)?,
            config,
        })
    }

    /// Takes `config`, which has the same fingerprints, in the table that it calls for.
    fn fit(&mut self, config: Config) -> Result<()> {
        let slots = slots_to_fit::<C, _>(&config, || self.entries())?;
        self.refitted(&config, slots).map(|moved| self.take(config, moved))
    }

    /// A copy in a table of `slots`, unless that would be no change.
    fn refitted(&self, config: &Config, slots: usize) -> Result<Option<Self>> {
        if slots == self.size() && !self.contents.slots().has_excess() {
            return Ok(None);
        }
        self.moved(config, slots)?.spread(config, self.size()).map(Some)
    }

    fn take(&mut self, config: Config, moved: Option<Self>) {
        if let Some(moved) = moved {
            *self = moved;
        }
        self.contents.trim();
        self.config = config;
    }

    /// A copy in the table that `config` calls for, whose fingerprints may be shorter.
    pub(crate) fn fitted(&self, config: Config) -> Result<Self> {
        let slots = slots_to_fit::<C, _>(&config, || self.entries())?;
        let entries = &mut Unpacked::new(&self.config, self.entries());
        Store { contents: write_new(&config, slots, NO_LIMIT, entries)?, config }
            .spread(&config, self.size())
    }
}

//! When and how far a table grows by itself. Nothing else decides that, for plain, shared or scalable
//! filters.
//!
//! A membership filter doubles, and does so early if keys crowd one spot. Copies of one key and long counters
//! are no crowd, since no growth spreads them. Early growth stops at the filter's maximum, or at 256 times what
//! its entries need, which bounds what chosen hashes can take.

use super::{Store, write};
use crate::{Config, Contents, Fingerprinted, Format, Pause, Result, sizing};

/// Crowds make a table at most this many times as large as its entries need. It bounds the memory
/// that chosen hashes can take. A feed of `n` sorted keys is quadratic in its first `n / this`.
const CROWD_MULTIPLE: usize = 256;

/// What the size of a table follows. Its *room* is the weight that it takes before it grows.
pub trait Growth {
    /// How many entries the contents may have before they pause.
    fn limit(config: &Config) -> usize;

    /// The same, where something other than the maximum sets the `quota` of entries.
    fn limit_within(config: &Config, quota: usize) -> usize;

    /// The room of a table of `slots`.
    fn room(config: &Config, slots: usize) -> usize;

    /// The room to take when a weight of `needed` does not fit. It passes `ceiling` only if it must.
    fn next_room(config: &Config, needed: usize, ceiling: usize) -> usize;

    /// Notes that the table now has this room.
    fn note_room(config: &mut Config, room: usize);

    /// The most entries that so many keys can make.
    fn most_entries(config: &Config, keys: usize) -> usize;

    /// The fewest.
    fn least_entries(keys: usize) -> usize;

    /// The most room that could be of use to a table of `len` entries with this `weight`, if each new
    /// one weighs `each`.
    fn most_room(config: &Config, len: usize, weight: usize, each: usize) -> usize;
}

/// For copies. Each key takes one slot, so the room is the capacity.
pub enum ByKeys {}

impl Growth for ByKeys {
    #[inline]
    fn limit(config: &Config) -> usize {
        config.capacity
    }

    #[inline]
    fn limit_within(config: &Config, quota: usize) -> usize {
        config.capacity.min(quota)
    }

    #[inline]
    fn room(config: &Config, _: usize) -> usize {
        config.capacity
    }

    fn next_room(config: &Config, needed: usize, ceiling: usize) -> usize {
        // A shard's maximum is only its likely share of the keys, and may be passed.
        let ceiling = if needed <= ceiling { ceiling } else { needed + needed / 4 };
        stepped(config, config.capacity, needed).min(ceiling)
    }

    fn note_room(config: &mut Config, room: usize) {
        *config = config.holding(room);
    }

    fn most_entries(_: &Config, keys: usize) -> usize {
        keys
    }

    fn least_entries(keys: usize) -> usize {
        keys
    }

    fn most_room(config: &Config, _: usize, _: usize, _: usize) -> usize {
        config.max_capacity
    }
}

/// For counts. Nobody knows the slots that their counters will need, so the table grows whenever it
/// is loaded, and only the maximum limits the keys.
pub enum ByWeight {}

impl Growth for ByWeight {
    #[inline]
    fn limit(config: &Config) -> usize {
        config.max_capacity
    }

    #[inline]
    fn limit_within(_: &Config, quota: usize) -> usize {
        quota
    }

    fn room(_: &Config, slots: usize) -> usize {
        sizing::load_limit(slots)
    }

    fn next_room(_: &Config, needed: usize, _: usize) -> usize {
        needed
    }

    fn note_room(_: &mut Config, _: usize) {}

    fn most_entries(config: &Config, keys: usize) -> usize {
        (keys as u128).min(1 << config.fingerprint_bits) as usize
    }

    fn least_entries(_: usize) -> usize {
        0
    }

    fn most_room(config: &Config, len: usize, weight: usize, each: usize) -> usize {
        let keys = Self::most_entries(config, config.max_capacity).max(len) as u128;
        let when_full = (keys * weight as u128 / len.max(1) as u128).max(keys * each as u128);
        // An estimate that fell just short would cost one more rewrite.
        (when_full + when_full / 8).try_into().unwrap_or(usize::MAX)
    }
}

/// `room` after as many steps of growth as `needed` takes, so that batching makes no difference.
fn stepped(config: &Config, mut room: usize, needed: usize) -> usize {
    while room < needed {
        room = room.saturating_add(room / config.format.growth).max(sizing::load_limit(64));
    }
    room
}

/// The settings and the size of a plain filter that has grown from these to hold a shared one's `len`
/// entries, whose weight in the shards is `weight`.
#[cfg(feature = "std")]
pub fn grown_to_hold<'a, C: Contents<'a>>(
    (mut config, slots): (Config, usize),
    len: usize,
    weight: usize,
) -> Result<(Config, usize)> {
    // Counters have other lengths in a shard. If they alone may not fit, only writing them tells.
    if len <= C::Growth::room(&config, slots) {
        return Ok((config, slots));
    }
    let room = C::Growth::next_room(&config, weight, config.max_capacity);
    C::Growth::note_room(&mut config, room);
    Ok((config, C::slots_for(room, &config)?.max(slots)))
}

impl<'a, C: Contents<'a>> Store<C> {
    /// The weight that the table takes before it grows.
    pub(crate) fn room(&self) -> usize {
        C::Growth::room(&self.config, self.size())
    }

    /// Clears the way for a change, in a filter that may have `quota` entries. Returns the old
    /// contents, if it replaced them.
    #[cold]
    pub(super) fn help(&mut self, pause: Pause, quota: usize) -> Result<Option<C>> {
        match pause {
            Pause::Limit => self.grow_for(self.len() + 1, quota),
            Pause::Weight(weight) => {
                self.move_to(stepped(&self.config, weight, weight.saturating_add(1)))
            }
            Pause::Tail => {
                let longer = self.contents.with_longer_tail(&self.config)?;
                Ok(Some(core::mem::replace(&mut self.contents, longer)))
            }
            // Neighbouring keys get neighbouring fingerprints there, and no growth would spread those.
            Pause::Crowd(_) if self.config.format == Format::SHORT_RANGE => Ok(None),
            // This is only for speed, so its failure is not the caller's.
            Pause::Crowd(each) => Ok(self.ease_crowd(each).unwrap_or(None)),
            Pause::Failed(error) => Err(error),
        }
    }

    /// Grows to take a weight of `needed`, if it must, in a filter that may have `quota` entries.
    pub(super) fn grow_for(&mut self, needed: usize, quota: usize) -> Result<Option<C>> {
        if needed <= self.room() {
            return Ok(None);
        }
        // A shard's quota is for one call, so it says nothing of the room that will be needed.
        let ceiling = if self.config.is_shard { self.config.max_capacity } else { quota };
        self.move_to(C::Growth::next_room(&self.config, needed, ceiling))
    }

    /// Makes room for `additional` new entries, with a step of growth at least if it needs any.
    pub(crate) fn reserve(&mut self, additional: usize) -> Result<()> {
        let (keys, room, max) =
            (self.len().saturating_add(additional), self.room(), self.config.max_capacity);
        if keys > max {
            return Err(self.config.full());
        }
        let new = C::Growth::most_entries(&self.config, keys).saturating_sub(self.len());
        let needed = self.contents.weight() + new;
        if needed > room {
            let step = stepped(&self.config, room, room + 1);
            let most = C::Growth::most_room(&self.config, self.len(), self.contents.weight(), 1);
            self.move_to(step.min(most).max(needed))?;
        }
        self.config = self.config.holding(keys);
        Ok(())
    }

    /// Doubles a table that inserts find crowded, unless no keys that may come could fill it.
    fn ease_crowd(&mut self, each: usize) -> Result<Option<C>> {
        let (room, weight) = (self.room(), self.contents.weight());
        let (next, most) =
            (room.saturating_mul(2), C::Growth::most_room(&self.config, self.len(), weight, each));
        if room >= most || next / CROWD_MULTIPLE > weight {
            return Ok(None);
        }
        self.move_to(next.min(most))
    }

    /// Takes this room, which is more than it has.
    fn move_to(&mut self, room: usize) -> Result<Option<C>> {
        let (slots, mut old) = (C::slots_for(room, &self.config)?, None);
        if slots > self.size() {
            let moved = write::moved(&self.contents, &self.config, slots)?;
            old = Some(core::mem::replace(&mut self.contents, moved));
        }
        C::Growth::note_room(&mut self.config, room);
        Ok(old)
    }
}

//! A shared filter as a whole: made from a plain one, seen at one moment, and joined again.

use super::{Alone, MAX_SHARDS, Shard, Shards, Split, unpoisoned};
use crate::contents::{self, Blank, Contents, Entries, Owned};
use crate::{Error, Filter, Outline, Store, Terms};
use alloc::vec::Vec;
use core::iter;
use rsqf_kernel::arch::Token;
use rsqf_kernel::{BLOCK_SLOTS, Chunked, Source, try_reserve};
use std::sync::{Mutex, RwLock};

/// The shards of a filter that would be `whole`, with what `entries` gives each time.
pub(super) fn divide<C: Owned, E: Iterator<Item = C::Item>>(
    whole: Outline,
    split: Split,
    entries: impl Fn() -> E,
) -> impl Iterator<Item = Result<Filter<C>, Error>> {
    let (lens, mut entries) = (split.census(entries()), entries());
    let blank =
        Blank { shard: true, ..whole.blank.with_bits(whole.blank.fingerprint_bits - split.0) };
    lens.into_iter().take(split.shards()).map(move |len| {
        let [capacity, max_capacity] =
            [whole.room::<C>(), whole.terms.max_capacity].map(|keys| split.share(keys).max(len));
        let source = Chunked(entries.by_ref().take(len).map(|entry| split.local(entry)));
        let contents =
            contents::write(blank, C::slots_for(capacity, blank.fingerprint_bits)?, source)?;
        Ok(Store::new(contents, Terms { capacity, max_capacity, ..whole.terms }))
    })
}

/// The plain filter that has grown from `whole` to hold `parts`.
pub(super) fn grown_to_hold<C: Owned>(
    mut whole: Outline,
    parts: &[Option<&Filter<C>>],
) -> Result<Outline, Error> {
    let sum = |size: fn(&C) -> usize| parts.iter().flatten().map(|part| size(&part.contents)).sum();
    let room = whole.room::<C>();
    // Counters have other lengths in a shard. If they alone may not fit, only writing them tells.
    let mut needed = if sum(C::len) > room { sum(C::weight) } else { room };
    if C::COPIES {
        needed = whole.terms.kind.grown(room, needed).min(whole.terms.max_capacity);
        whole.terms.capacity = needed;
    }
    if needed > room {
        whole.slots = C::slots_for(needed, whole.blank.fingerprint_bits)?;
    }
    Ok(whole)
}

#[allow(clippy::len_without_is_empty)]
impl<C: Owned> Shards<Filter<C>> {
    pub fn empty(whole: Outline) -> Result<Self, Error> {
        Self::new(whole, iter::empty)
    }

    pub fn empty_like(&self) -> Result<Self, Error> {
        Self::empty(self.whole().smallest::<C>()?)
    }

    /// A shared copy of a filter, or of a verified view.
    pub fn of<'a, V: Contents<'a, Owned = C, Item = C::Item>>(
        plain: &Store<'a, V>,
    ) -> Result<Self, Error> {
        Self::new(plain.outline(), || plain.entries().items())
    }

    fn new<E: Iterator<Item = C::Item>>(
        whole: Outline,
        entries: impl Fn() -> E,
    ) -> Result<Self, Error> {
        // Asking for it all first refuses an impossible size before any shard has touched its pages.
        let bytes =
            (whole.slots / BLOCK_SLOTS) as u64 * whole.blank.geometry(whole.slots).block_bytes();
        let mut probe = Vec::<u8>::new();
        try_reserve(&mut probe, bytes.try_into().unwrap_or(usize::MAX))?;
        drop(core::hint::black_box(probe));

        let split = Split::of(&whole);
        Self::of_parts(whole, split, divide::<C, _>(whole, split, entries))
    }

    fn of_parts(
        whole: Outline,
        split: Split,
        parts: impl Iterator<Item = Result<Filter<C>, Error>>,
    ) -> Result<Self, Error> {
        let (mut shards, mut pool) = (Vec::new(), whole.terms.max_capacity);
        try_reserve(&mut shards, split.shards())?;
        for part in parts {
            let part = part?;
            pool -= part.len();
            shards.push(Alone(RwLock::new(Shard { quota: part.len(), part })));
        }
        let (seed, fingerprint_bits) = (whole.terms.seed, whole.blank.fingerprint_bits.into());
        let (pool, whole) = (Alone(Mutex::new(pool)), Mutex::new(whole));
        Ok(Shards { seed, split, shards, pool, whole, fingerprint_bits })
    }

    pub fn try_clone(&self) -> Result<Self, Error> {
        self.snapshot(|parts| {
            let copies = parts.iter().flatten().map(|part| part.try_clone());
            Self::of_parts(self.whole(), self.split, copies)
        })
    }

    /// Looks at the shards as they all are at one moment.
    pub(super) fn snapshot<R>(&self, look: impl FnOnce(&[Option<&Filter<C>>]) -> R) -> R {
        let guards: [_; MAX_SHARDS] =
            core::array::from_fn(|i| self.shards.get(i).map(|shard| unpoisoned(shard.0.read())));
        look(&guards.each_ref().map(|guard| guard.as_ref().map(|shard| &shard.part)))
    }

    /// The entries of `parts`, ascending, as the whole knows them.
    pub(super) fn entries_of<'p>(
        &self,
        parts: &'p [Option<&Filter<C>>],
    ) -> impl Iterator<Item = C::Item> + use<'p, C> {
        let split = self.split;
        let global = move |(n, part): (usize, &&'p Filter<C>)| {
            part.entries().items().map(move |entry| split.global(n, entry))
        };
        parts.iter().flatten().enumerate().flat_map(global)
    }

    pub(super) fn join(&self, parts: &[Option<&Filter<C>>]) -> Result<Filter<C>, Error> {
        let Outline { terms, blank, slots } = grown_to_hold(self.whole(), parts)?;
        Ok(Store::new(contents::write(blank, slots, Chunked(self.entries_of(parts)))?, terms))
    }

    pub fn to_plain(&self) -> Result<Filter<C>, Error> {
        self.snapshot(|parts| self.join(parts))
    }

    /// The entries, ascending. Each shard is freed once it has been read.
    pub fn into_entries(self) -> impl Iterator<Item = C::Item> {
        let split = self.split;
        self.shards.into_iter().enumerate().flat_map(move |(n, shard)| {
            let entries = Entries::new(unpoisoned(shard.0.into_inner()).part.contents);
            entries.items().map(move |entry| split.global(n, entry))
        })
    }

    /// The sum of `measure` over the shards, at one moment.
    pub fn sum<N: iter::Sum>(&self, measure: impl Fn(&C) -> N) -> N {
        self.snapshot(|parts| parts.iter().flatten().map(|part| measure(&part.contents)).sum())
    }

    pub fn len(&self) -> usize {
        self.sum(C::len)
    }

    pub fn capacity(&self) -> usize {
        let (len, Terms { kind, capacity, max_capacity, .. }) = (self.len(), self.whole().terms);
        if C::COPIES { kind.grown(capacity, len).min(max_capacity) } else { capacity.max(len) }
    }

    pub fn rate(&self) -> f64 {
        C::rate(self.len(), self.fingerprint_bits())
    }

    pub fn memory_bytes(&self) -> usize {
        self.sum(C::memory_bytes) + size_of_val(&self.shards[..])
    }

    pub fn validate(&self) -> Result<(), Error> {
        self.snapshot(|parts| parts.iter().flatten().try_for_each(|part| part.validate()))
    }

    pub fn clear(&self) {
        self.lock_all().iter_mut().flatten().for_each(|shard| shard.part.contents.clear());
    }

    pub fn set_token(&self, token: Token) {
        let mut guards = self.lock_all();
        guards.iter_mut().flatten().for_each(|shard| shard.part.contents.set_token(token));
        unpoisoned(self.whole.lock()).blank.token = token;
    }
}

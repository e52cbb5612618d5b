//! Groups of neighbouring keys, each coded from the end of its own shared prefix.
//!
//! A code has 64 bits, so keys deep in a directory would use them all up on its name. A group gets
//! an equal part of all codes, and a separator: a string above every earlier key, at most its first
//! key, and starting with its prefix. An entry stores only what its separator adds to the one before.

use super::coder::{Coder, Codes};
use super::shared_len;
use crate::math::BIT;
use crate::{Result, vectors};
use alloc::vec::Vec;
use rsqf_core::error::corrupt;
use rsqf_core::error::require;
use rsqf_kernel::arch::{Plane, Reuse};

/// Every so many entries, one is stored whole, for the binary search.
const RESTART: usize = 16;
const HEAD_BYTES: usize = 8;
/// Lengths are stored in 16 bits.
const MAX_DEPTH: usize = u16::MAX as usize - 1;
/// How much of a code may go on telling a neighbourhood from the rest of its group. The other bits
/// number the group and resolve the keys.
const MAX_SPREAD: u64 = 30 * BIT;

#[derive(Clone, Copy)]
struct Entry<'a> {
    /// The bytes that the separator shares with the one before; 0 at a restart.
    kept: usize,
    added: &'a [u8],
    prefix_len: usize,
    /// The coder's state after the prefix.
    state: u16,
}

impl<'a> Entry<'a> {
    #[inline(always)]
    fn take(bytes: &mut &'a [u8]) -> Option<Entry<'a>> {
        let head = bytes.split_off(..HEAD_BYTES)?.as_chunks().0;
        let [kept, added, prefix_len, state] = [0, 1, 2, 3].map(|i| u16::from_le_bytes(head[i]));
        let added = bytes.split_off(..usize::from(added))?;
        Some(Entry { kept: kept.into(), added, prefix_len: prefix_len.into(), state })
    }
}

/// With no entries, all keys form one group with an empty prefix.
pub struct Groups<'a> {
    pub entries: Plane<'a>,
    /// Where each whole entry starts, in 4 bytes. It is not stored.
    restarts: Plane<'a>,
    /// The number of codes that each group has.
    stride: u64,
}

impl<'a> Groups<'a> {
    /// Groups for strictly ascending `keys`, in at most `room` bytes.
    pub fn fit(keys: &[&[u8]], coder: &Coder, room: u64) -> Result<Self> {
        let depths = depths(keys, coder)?;
        let mut neighbourhood = 8;
        // Each of these is the least of `neighbourhood` consecutive depths.
        let mut least = vectors::try_collect(depths.iter().copied())?;
        (0..3).for_each(|step| widen(&mut least, 1 << step));
        while neighbourhood < keys.len() {
            if let Some(entries) = write(keys, coder, &cuts(keys, &depths, &least)?, room)? {
                return Groups::new(Plane::owned(&entries)?);
            }
            widen(&mut least, neighbourhood);
            neighbourhood *= 2;
        }
        Groups::new(Plane::owned(&[])?)
    }

    /// Indexes stored entries, and checks only that they are whole.
    pub fn new(entries: Plane<'a>) -> Result<Self> {
        let (mut restarts, mut rest, mut count) = (Vec::new(), entries.bytes(), 0);
        while !rest.is_empty() {
            if count % RESTART == 0 {
                let at = (entries.bytes().len() - rest.len()) as u32;
                vectors::push(&mut restarts, at.to_le_bytes())?;
            }
            Entry::take(&mut rest).ok_or(corrupt("a group is cut short"))?;
            count += 1;
        }
        let restarts = Plane::owned(restarts.as_flattened())?;
        Ok(Groups { entries, restarts, stride: u64::MAX / count.max(1) as u64 })
    }

    pub fn validate(&self, coder: &Coder) -> Result<()> {
        let (mut rest, mut separator) = (self.entries.bytes(), Vec::new());
        for (count, entry) in core::iter::from_fn(|| Entry::take(&mut rest)).enumerate() {
            let restart = count % RESTART == 0;
            let ascends = match separator.get(entry.kept..) {
                Some(dropped) if restart => {
                    entry.kept == 0 && (count == 0 || entry.added > dropped)
                }
                Some(dropped) => entry.added.first() > dropped.first(),
                None => false,
            };
            require(ascends, "the groups are out of order")?;
            separator.truncate(entry.kept);
            vectors::extend(&mut separator, entry.added)?;
            let sound = entry.prefix_len <= separator.len() && coder.has_state(entry.state);
            require(sound, "a group's prefix or state is out of range")?;
        }
        Ok(())
    }

    pub fn copy<'s, 'b>(&'s self, reuse: Reuse<'s, 'a, 'b>) -> Result<Groups<'b>> {
        let (entries, restarts) = (self.entries.copy(reuse)?, self.restarts.copy(reuse)?);
        Ok(Groups { entries, restarts, stride: self.stride })
    }

    pub fn memory_bytes(&self) -> usize {
        self.entries.allocated() + self.restarts.allocated()
    }

    /// The codes of `text`, for bounds. Its `high` holds only within the group of `text` itself.
    pub fn encode(&self, coder: &Coder, text: &[u8]) -> Codes {
        // The first and last code of each group are left to strings outside its prefix.
        let within = |number: u64, state, text| {
            coder.encode(state, text, number * self.stride + 1, self.stride - 2)
        };
        if self.entries.bytes().is_empty() {
            return within(0, 0, text);
        }
        match self.find::<false>(text) {
            None => Codes::point(0),
            Some((number, entry, matched)) if matched >= entry.prefix_len => {
                within(number, entry.state, &text[entry.prefix_len..])
            }
            Some((number, ..)) => Codes::point((number + 1) * self.stride),
        }
    }

    /// Whether a separator above `prefix` starts with it. Then a key does too.
    pub fn extends(&self, prefix: &[u8]) -> bool {
        let number = |found: Option<(u64, Entry, usize)>| found.map(|(number, ..)| number);
        number(self.find::<true>(prefix)) != number(self.find::<false>(prefix))
    }

    /// The last group whose separator is at most `text`, or with `EXTENDED`, starts with it: its
    /// number, its entry, and how many bytes the two share.
    fn find<const EXTENDED: bool>(&self, text: &[u8]) -> Option<(u64, Entry<'_>, usize)> {
        // How many bytes `added` shares with `rest`, unless it is above.
        let matches = |added: &[u8], rest: &[u8]| {
            let same = shared_len(added, rest);
            (added.get(same) <= rest.get(same) || EXTENDED && same == rest.len()).then_some(same)
        };
        let restarts = self.restarts.bytes().as_chunks().0;
        let from = |at| &self.entries.bytes()[u32::from_le_bytes(at) as usize..];
        let passed = |at| Entry::take(&mut from(at)).and_then(|entry| matches(entry.added, text));
        let block = restarts.partition_point(|&at| passed(at).is_some()).checked_sub(1)?;
        let (mut rest, mut matched, mut found) = (from(restarts[block]), 0, None);
        for number in block * RESTART..(block + 1) * RESTART {
            let Some(entry) = Entry::take(&mut rest).filter(|entry| entry.kept >= matched) else {
                break;
            };
            // A separator that keeps more than matched differs from `text` as the last one did.
            if entry.kept == matched {
                let Some(more) = matches(entry.added, &text[matched..]) else { break };
                matched += more;
            }
            found = Some((number as u64, entry, matched));
        }
        found
    }
}

/// For each key but the last, the precision used up by the prefix that it shares with the next.
fn depths(keys: &[&[u8]], coder: &Coder) -> Result<Vec<u64>> {
    let (mut depths, mut path) = (vectors::with_room(keys.len())?, vectors::try_collect([(0, 0)])?);
    for pair in keys.windows(2) {
        let shared = shared_len(pair[0], pair[1]).min(MAX_DEPTH);
        path.truncate(shared + 1);
        for &byte in &pair[0][path.len() - 1..shared] {
            let (state, depth) = path[path.len() - 1];
            let (state, cost) = coder.advance(state, byte);
            vectors::push(&mut path, (state, depth + cost))?;
        }
        depths.push(path[shared].1);
    }
    Ok(depths)
}

/// Turns the minima of windows of `len` into those of windows twice as long.
fn widen(least: &mut [u64], len: usize) {
    for i in 0..least.len() {
        least[i] = least[i].min(least.get(i + len).copied().unwrap_or(0));
    }
}

/// The first key of each group. A group ends where it would come to hold a neighbourhood that lies
/// more than [`MAX_SPREAD`] below its prefix.
fn cuts(keys: &[&[u8]], depths: &[u64], least: &[u64]) -> Result<Vec<usize>> {
    let mut starts = vectors::try_collect([0])?;
    let (mut shallowest, mut deepest) = (u64::MAX, least[0]);
    for (i, &depth) in depths.iter().enumerate() {
        let ahead = least.get(i + 1).copied().unwrap_or(0);
        (shallowest, deepest) = (shallowest.min(depth), deepest.max(ahead));
        if deepest > shallowest + MAX_SPREAD && shared_len(keys[i], keys[i + 1]) < MAX_DEPTH {
            vectors::push(&mut starts, i + 1)?;
            (shallowest, deepest) = (u64::MAX, ahead);
        }
    }
    Ok(starts)
}

/// The entries of the groups that begin at `starts`, unless they need more than `room`.
fn write(keys: &[&[u8]], coder: &Coder, starts: &[usize], room: u64) -> Result<Option<Vec<u8>>> {
    let (mut entries, mut previous) = (Vec::new(), &[][..]);
    let room = room.min(u32::MAX.into());
    let index_bytes = size_of::<u32>() * starts.len().div_ceil(RESTART);
    for (number, &start) in starts.iter().enumerate() {
        let (first, end) = (keys[start], starts.get(number + 1).copied().unwrap_or(keys.len()));
        let distinct = start.checked_sub(1).map_or(0, |i| shared_len(keys[i], first) + 1);
        // A key alone needs no more of itself stored than sets it apart.
        let longest = if end - start == 1 { distinct } else { MAX_DEPTH };
        let prefix_len = shared_len(first, keys[end - 1]).min(longest);
        let separator = &first[..prefix_len.max(distinct)];
        let kept = if number % RESTART == 0 { 0 } else { shared_len(previous, separator) };
        let state = first[..prefix_len].iter().fold(0, |state, &byte| coder.advance(state, byte).0);
        let head = [kept as u16, (separator.len() - kept) as u16, prefix_len as u16, state];
        vectors::extend(&mut entries, head.map(u16::to_le_bytes).as_flattened())?;
        vectors::extend(&mut entries, &separator[kept..])?;
        if (entries.len() + index_bytes) as u64 > room {
            return Ok(None);
        }
        previous = separator;
    }
    Ok(Some(entries))
}

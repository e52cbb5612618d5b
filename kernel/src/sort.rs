//! Sorting hashes: in linear time if they are well mixed, and otherwise in `n log n`.
//!
//! A *digit* is a few bits of a hash. Too many items for the cache are first split into buckets by
//! their top digit. Each bucket is then sorted by its next two digits alone. That leaves well-mixed
//! hashes nearly in order, and an insertion sort finishes them. If it finds too much to do, a
//! comparison sort takes over.
//!
//! A bulk build writes each group as soon as it is sorted. A second copy of the hashes would take longer to
//! fault in than they take to sort.

use crate::arch::{Token, enter, with_family};
use crate::{CHUNK, Item, OutOfMemory, Source, try_reserve, with_room};
use alloc::vec::Vec;
use core::ops::Range;

/// Below this, a comparison sort is faster.
const SMALL: usize = 256;
/// The most items to finish in one go: they and their copy should fit the L2 or L3 cache.
const CACHED: usize = 1 << 17;
/// The widest digit. More buckets than this would thrash the L1 cache and the TLB.
const DIGIT_BITS: u32 = 10;
/// How many items [`InOrder`] groups at once: a *stripe*.
const STRIPE: usize = 1 << 18;

/// Sorts by hash, with as much memory again if that is to be had.
pub fn sort_hashes<T: Item>(items: &mut [T]) {
    if items.is_sorted_by_key(|item| item.hash()) {
        return;
    }
    let Some(Ok(mut scratch)) = (items.len() >= SMALL).then(|| with_room(items.len())) else {
        return items.sort_unstable_by_key(|item| item.hash());
    };
    scratch.resize(items.len(), T::default());
    sort_below(items, &mut scratch, 0, false);
}

/// Some items in ascending order, which are sorted as they are asked for.
///
/// Unlike [`sort_hashes`] it needs little more memory, unless many hashes begin alike. Each stripe is
/// grouped by its first digit while it is in cache; then each digit's groups are joined and sorted.
pub struct InOrder<T> {
    stripes: Vec<T>,
    /// Where each digit's group ends in each stripe.
    ends: Vec<[u32; 1 << DIGIT_BITS]>,
    /// The digits that are still to be sorted.
    digits: Range<usize>,
    /// The items of the latest digit, of which those from `next` on are still to come.
    sorted: Vec<T>,
    next: usize,
    scratch: Vec<T>,
}

impl<T: Item> InOrder<T> {
    /// Takes all the memory that it will need.
    pub fn new(mut items: Vec<T>) -> Result<Self, OutOfMemory> {
        let (stripes, ends, sorted, scratch) = Default::default();
        let mut this = InOrder { stripes, ends, digits: 0..0, sorted, next: 0, scratch };
        if items.len() <= STRIPE || items.is_sorted_by_key(|item| item.hash()) {
            sort_hashes(&mut items);
            return Ok(InOrder { sorted: items, ..this });
        }
        (this.scratch, this.ends) = (with_room(STRIPE)?, with_room(items.len().div_ceil(STRIPE))?);
        for stripe in items.chunks_mut(STRIPE) {
            this.scratch.clear();
            this.scratch.extend_from_slice(stripe);
            this.ends.push(scatter(&this.scratch, stripe, 0, DIGIT_BITS).map(|end| end as u32));
        }
        (this.stripes, this.digits) = (items, 0..1 << DIGIT_BITS);
        let len = |digit| groups(&this.stripes, &this.ends, digit).map(<[T]>::len).sum();
        let longest = this.digits.clone().map(len).max().unwrap_or(0);
        this.scratch.clear();
        try_reserve(&mut this.scratch, longest)?;
        this.scratch.resize(longest, T::default());
        try_reserve(&mut this.sorted, longest).map(|()| this)
    }
}

/// The group of `digit` in each stripe.
fn groups<'s, T>(
    stripes: &'s [T],
    ends: &[[u32; 1 << DIGIT_BITS]],
    digit: usize,
) -> impl Iterator<Item = &'s [T]> {
    stripes.chunks(STRIPE).zip(ends).map(move |(stripe, ends)| {
        let start = digit.checked_sub(1).map_or(0, |before| ends[before]);
        &stripe[start as usize..ends[digit] as usize]
    })
}

impl<T: Item> Source for InOrder<T> {
    type Item = T;

    fn fill(&mut self, chunk: &mut [T; CHUNK]) -> usize {
        let InOrder { stripes, ends, digits, sorted, next, scratch } = self;
        while *next == sorted.len()
            && let Some(digit) = digits.next()
        {
            sorted.clear();
            groups(stripes, ends, digit).for_each(|group| sorted.extend_from_slice(group));
            let scratch = &mut scratch[..sorted.len()];
            sort_below(sorted, scratch, DIGIT_BITS, false);
            *next = 0;
        }
        let len = CHUNK.min(sorted.len() - *next);
        chunk[..len].copy_from_slice(&sorted[*next..][..len]);
        *next += len;
        len
    }
}

/// The first of `items` whose bits under `mask` are below those of the one before, if any is.
pub fn first_descent<T: Item>(token: Token, items: &[T], mask: u64) -> Option<usize> {
    let falls = move |(before, item): (&T, &T)| before.hash() & mask > item.hash() & mask;
    let pairs = move || items.iter().zip(items.get(1..).unwrap_or_default());
    // Without an early exit, the test runs on vectors.
    let any =
        with_family!(token, |cpu| enter!(cpu, pairs().fold(false, |any, pair| any | falls(pair))));
    any.then(|| 1 + pairs().take_while(|&pair| !falls(pair)).count())
}

/// Sorts `items`, whose top `equal_bits` are equal, in place or into `other`.
fn sort_below<T: Item>(items: &mut [T], other: &mut [T], equal_bits: u32, into_other: bool) {
    if items.len() > CACHED && equal_bits + DIGIT_BITS <= 64 {
        let mut start = 0;
        for end in scatter(items, other, equal_bits, DIGIT_BITS) {
            // The bucket now lies in `other`, so the two slices swap roles.
            let (bucket, spare) = (&mut other[start..end], &mut items[start..end]);
            sort_below(bucket, spare, equal_bits + DIGIT_BITS, !into_other);
            start = end;
        }
        return;
    }
    // Two digits give many more buckets than items, so few are left out of order.
    let digit = (items.len().max(1).ilog2() / 2 + 3).min(DIGIT_BITS);
    let spread = items.len() >= SMALL && equal_bits + 2 * digit <= 64;
    if spread {
        // The lower digit first, since the second pass keeps the order within its buckets.
        scatter(items, other, equal_bits + digit, digit);
        scatter(other, items, equal_bits, digit);
    }
    if !(spread && finish_by_insertion(items)) {
        items.sort_unstable_by_key(|item| item.hash());
    }
    if into_other {
        other.copy_from_slice(items);
    }
}

/// A stable counting sort on the `bits` after the top `skip`. Returns where each bucket ends.
fn scatter<T: Item>(from: &[T], to: &mut [T], skip: u32, bits: u32) -> [usize; 1 << DIGIT_BITS] {
    let digit = |item: &T| (item.hash() << skip >> (64 - bits)) as usize % (1 << DIGIT_BITS);
    let mut next = [0; 1 << DIGIT_BITS];
    from.iter().for_each(|item| next[digit(item)] += 1);
    // Each bucket's count becomes its start.
    next.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
    for item in from {
        let slot = &mut next[digit(item)];
        to[*slot] = *item;
        *slot += 1;
    }
    next
}

/// An insertion sort that gives up once it has moved more items than there are.
fn finish_by_insertion<T: Item>(items: &mut [T]) -> bool {
    let mut moves = 0;
    for next in 1..items.len() {
        let mut at = next;
        while at > 0 && items[at - 1].hash() > items[at].hash() {
            items.swap(at - 1, at);
            at -= 1;
        }
        moves += next - at;
        if moves > items.len() {
            return false;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_mixed_and_skewed_hashes_of_every_size() {
        for len in [0, 1, SMALL - 1, SMALL, 5000, CACHED + 1, 2 * STRIPE + 1] {
            for mask in [u64::MAX, 0xff, 0xff << 56, 0xffff_ffff, 1 << 63 | 1] {
                let mix = |i: u64| (i * i).wrapping_mul(0x9e37_79b9_7f4a_7c15) & mask;
                let mut hashes: Vec<u64> = (0..len as u64).map(mix).collect();
                let mut expected = hashes.clone();
                expected.sort_unstable();
                let visited: Vec<_> = InOrder::new(hashes.clone()).unwrap().items().collect();
                sort_hashes(&mut hashes);
                assert!(hashes == expected && visited == expected, "{len} hashes under {mask:#x}");
            }
        }
    }
}

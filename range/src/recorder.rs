//! Keeping a store's recent ranges, and telling what kind they are.

use crate::{Result, vectors};
use alloc::collections::VecDeque;
use core::ops::{RangeBounds, RangeInclusive};
use rsqf_core::error::invalid;
use rsqf_core::ranges::ends;

/// The fewest classed ranges that say anything, and so the shortest window.
const ENOUGH: usize = 32;
/// A workload is mixed when the rarer kind is at least one in this many.
const MIXED_FROM: usize = 8;

/// Where a store's recent ranges fell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Workload {
    /// Fewer than 32 ranges in the window were of either kind.
    Unknown,
    /// Nearly all fell in gaps. One prefix length serves them.
    InGaps,
    /// Nearly all fell at the keys. One prefix length serves them.
    AtKeys,
    /// Each kind is at least an eighth of the two. On clustered keys, a pair of lengths pays.
    Mixed,
}

#[derive(Clone, Copy, Debug)]
enum Class {
    InGap,
    AtKeys,
    Neither,
}

/// A window of recent ranges, classed by what their scans found.
///
/// A range fell in a gap if no level of the store held a key in it, and at the keys if every level
/// did. The window is also a sample for [`PrefixBuilder::tune`](crate::PrefixBuilder::tune).
///
/// ```
/// use rsqf_range::{Recorder, Workload};
///
/// let mut recorder = Recorder::new(100)?;
/// (0..100).for_each(|i| recorder.record(i..i + 10, 0, 4));
/// assert_eq!(recorder.workload(), Workload::InGaps);
/// (0..30).for_each(|i| recorder.record(i..i + 10, 4, 4));
/// assert_eq!(recorder.workload(), Workload::Mixed);
/// # Ok::<(), rsqf_range::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recorder {
    recent: VecDeque<(u64, u64, Class)>,
    window: usize,
    /// How many of the recent ranges are in each class.
    counts: [usize; 3],
}

impl Recorder {
    /// A recorder of the last `window` ranges, at 24 bytes each. Fails if that is under 32, or
    /// memory runs out.
    pub fn new(window: usize) -> Result<Recorder> {
        if window < ENOUGH {
            return Err(invalid("window", window, format_args!("at least {ENOUGH}")));
        }
        Ok(Recorder { recent: vectors::with_room(window)?.into(), window, counts: [0; 3] })
    }

    /// Notes that a scan of `range` found keys in `levels_with_keys` of the store's `levels`, in
    /// constant time. An empty or reversed range is ignored.
    pub fn record(&mut self, range: impl RangeBounds<u64>, levels_with_keys: usize, levels: usize) {
        let Some((first, last)) = ends(&range) else { return };
        if self.recent.len() == self.window
            && let Some((.., oldest)) = self.recent.pop_front()
        {
            self.counts[oldest as usize] -= 1;
        }
        let class = match levels_with_keys {
            0 => Class::InGap,
            some if some < levels => Class::Neither,
            _ => Class::AtKeys,
        };
        self.counts[class as usize] += 1;
        self.recent.push_back((first, last, class));
    }

    /// How many ranges in the window fell in a gap.
    pub fn in_gaps(&self) -> usize {
        self.counts[Class::InGap as usize]
    }

    /// How many ranges in the window fell at the keys.
    pub fn at_keys(&self) -> usize {
        self.counts[Class::AtKeys as usize]
    }

    /// What the window says, in constant time.
    pub fn workload(&self) -> Workload {
        let (gaps, keys) = (self.in_gaps(), self.at_keys());
        match gaps + keys {
            ..ENOUGH => Workload::Unknown,
            both if gaps.min(keys) * MIXED_FROM >= both => Workload::Mixed,
            _ if gaps > keys => Workload::InGaps,
            _ => Workload::AtKeys,
        }
    }

    /// The ranges in the window, oldest first.
    pub fn sample(&self) -> impl Iterator<Item = RangeInclusive<u64>> {
        self.recent.iter().map(|&(first, last, _)| first..=last)
    }
}

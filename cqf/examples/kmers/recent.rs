//! Sums the repeats of recent k-mers before they reach the table.
//!
//! Reads cover a genome many times, so most k-mers are repeats. Here one costs a few instructions
//! and no branch; in the table it would move a counter, and now and then the slots behind it.

use std::hint::select_unpredictable as select;

/// A megabyte of sets, which fits a second-level cache.
const SETS: usize = 1 << 15;

/// A k-mer, and how often it came since it was last passed on. A count of 0 is a free place.
pub type Tally = (u64, u64);

pub struct Recent {
    /// Each set has two places, the later used first, so one rare k-mer evicts no frequent one.
    sets: Vec<[Tally; 2]>,
    evicted: Vec<Tally>,
}

impl Recent {
    pub fn new() -> Self {
        Recent { sets: vec![[(0, 0); 2]; SETS], evicted: Vec::new() }
    }

    /// Takes in `kmers`, and gives the tallies that had to make way for them.
    pub fn add(&mut self, kmers: &[u64]) -> &[Tally] {
        self.evicted.resize(self.evicted.len().max(kmers.len()), (0, 0));
        let (sets, evicted) = (&mut self.sets[..SETS], &mut self.evicted[..kmers.len()]);
        for (&kmer, evicted) in kmers.iter().zip(&mut *evicted) {
            // Fibonacci hashing: the top bits of the product depend on every base.
            let number = kmer.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SETS.ilog2());
            let set = &mut sets[number as usize];
            let [later, earlier] = *set;
            let (is_later, is_earlier) = (later.0 == kmer, earlier.0 == kmer);
            let before = select(is_later, later.1, select(is_earlier, earlier.1, 0));
            *set = [(kmer, before + 1), select(is_later, earlier, later)];
            *evicted = (earlier.0, select(is_later | is_earlier, 0, earlier.1));
        }
        // A pass of its own: above, a store whose address waited for one set would hold up the
        // load of the next.
        let mut len = 0;
        for i in 0..evicted.len() {
            let tally = evicted[i];
            evicted[len] = tally;
            len += usize::from(tally.1 > 0);
        }
        &evicted[..len]
    }

    /// The tallies that were never evicted.
    pub fn finish(self) -> Vec<Tally> {
        let mut rest = self.sets.into_flattened();
        rest.retain(|&(_, count)| count > 0);
        rest
    }
}

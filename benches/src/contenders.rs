//! Every filter behind one trait. A call covers many keys, so each loop is compiled for its filter.

use crate::bloom::BatchedBloom;
use crate::keys::{many, one};
use cqf::Cqf;
use fastbloom_rs::{CountingBloomFilter, Deletable, FilterBuilder, Membership};
use hashbrown::HashMap;
use rsqf::{Backend, BlockedRsqf, Rsqf};
use rsqf_arch::{Plane, prefetch};
use std::hash::{BuildHasherDefault, Hasher};
use xorf::{BinaryFuse8, Filter as _};

pub trait Contender {
    /// Empties it, which also makes sure that no page is first touched while timing.
    fn clear(&mut self);
    fn insert(&mut self, hashes: &[u64]);
    /// Ends a fill.
    fn seal(&mut self) {}
    /// How many of the keys it finds.
    fn lookup(&mut self, hashes: &[u64]) -> usize;
    /// How many it removed, if it can remove.
    fn remove(&mut self, _: &[u64]) -> Option<usize> {
        None
    }
    fn bytes(&self) -> usize;
    /// Whether its answers mean anything.
    fn is_filter(&self) -> bool {
        true
    }
}

fn hits(hashes: &[u64], mut test: impl FnMut(u64) -> bool) -> usize {
    hashes.iter().map(|&hash| usize::from(test(hash))).sum()
}

/// A filter that is used through its batch calls.
pub struct Batched<F>(pub F);

/// The keys in each batch of lookups.
const BATCH: usize = 4096;

/// How many of the keys `ask` finds, a batch at a time.
fn batch_hits(hashes: &[u64], ask: impl Fn(&[u64], &mut [bool])) -> usize {
    let mut found = [false; BATCH];
    let batch = |hashes: &[u64]| {
        let found = &mut found[..hashes.len()];
        ask(hashes, found);
        usize::from(found.iter().map(|&found| u16::from(found)).sum::<u16>())
    };
    hashes.chunks(BATCH).map(batch).sum()
}

pub fn on(backend: Backend, filter: Result<Rsqf, rsqf::Error>) -> Rsqf {
    let mut filter = filter.unwrap();
    filter.set_backend(backend).unwrap();
    filter
}

macro_rules! membership {
    ($($type:ty),*) => {$(
        impl Contender for $type {
            fn clear(&mut self) {
                self.clear();
            }
            fn insert(&mut self, hashes: &[u64]) {
                hashes.iter().for_each(|&hash| self.insert(one(hash)).unwrap());
            }
            fn lookup(&mut self, hashes: &[u64]) -> usize {
                hits(hashes, |hash| self.contains(one(hash)))
            }
            fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
                Some(hits(hashes, |hash| self.remove(one(hash))))
            }
            fn bytes(&self) -> usize {
                self.memory_bytes()
            }
        }

        impl Contender for Batched<$type> {
            fn clear(&mut self) {
                self.0.clear();
            }
            fn insert(&mut self, hashes: &[u64]) {
                self.0.insert_many(many(hashes)).unwrap();
            }
            fn lookup(&mut self, hashes: &[u64]) -> usize {
                batch_hits(hashes, |hashes, found| self.0.contains_many(many(hashes), found))
            }
            fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
                Some(self.0.remove_many(many(hashes)))
            }
            fn bytes(&self) -> usize {
                self.0.memory_bytes()
            }
        }
    )*};
}

membership!(Rsqf, BlockedRsqf);

impl Contender for Cqf {
    fn clear(&mut self) {
        self.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| _ = self.add(one(hash), 1).unwrap());
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.count(one(hash)) > 0)
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        let before = self.total();
        hashes.iter().for_each(|&hash| _ = self.remove(one(hash), 1));
        Some((before - self.total()) as usize)
    }
    fn bytes(&self) -> usize {
        self.memory_bytes()
    }
}

impl Contender for Batched<Cqf> {
    fn clear(&mut self) {
        self.0.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        self.0.add_many(many(hashes)).unwrap();
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        let mut counts = [0; BATCH];
        let batch = |hashes: &[u64]| {
            self.0.count_many(many(hashes), &mut counts[..hashes.len()]);
            hits(&counts[..hashes.len()], |count| count > 0)
        };
        hashes.chunks(BATCH).map(batch).sum()
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        let before = self.0.total();
        self.0.remove_many(many(hashes));
        Some((before - self.0.total()) as usize)
    }
    fn bytes(&self) -> usize {
        self.0.memory_bytes()
    }
}

/// A qfilter with 2^`log` slots.
pub fn qfilter_with(log: u32, remainder_bits: u32) -> qfilter::Filter {
    let filter =
        qfilter::Filter::with_fingerprint_size(9 * (1 << log) / 10, (log + remainder_bits) as u8);
    let filter = filter.unwrap();
    assert_eq!(filter.capacity().next_power_of_two(), 1 << log);
    filter
}

impl Contender for qfilter::Filter {
    fn clear(&mut self) {
        self.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| _ = self.insert_fingerprint(true, hash).unwrap());
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.contains_fingerprint(hash))
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        Some(hits(hashes, |hash| self.remove_fingerprint(hash)))
    }
    fn bytes(&self) -> usize {
        self.memory_usage()
    }
}

impl Contender for sbbf_rs_safe::Filter {
    fn clear(&mut self) {
        self.reset();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| _ = self.insert_hash(hash));
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.contains_hash(hash))
    }
    fn bytes(&self) -> usize {
        self.as_bytes().len()
    }
}

impl Contender for BatchedBloom {
    fn clear(&mut self) {
        self.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        self.insert_many(hashes);
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        batch_hits(hashes, |hashes, found| self.contains_many(hashes, found))
    }
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

impl Contender for fastbloom::BloomFilter {
    fn clear(&mut self) {
        self.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| _ = self.insert_hash(hash));
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.contains_hash(hash))
    }
    fn bytes(&self) -> usize {
        self.num_bits() / 8
    }
}

/// A Bloom filter of 4-bit counters, which can delete. It takes only bytes, so it hashes each hash.
pub struct CountingBloom(CountingBloomFilter);

impl CountingBloom {
    pub fn new(len: usize, rate: f64) -> Self {
        CountingBloom(FilterBuilder::new(len as u64, rate).build_counting_bloom_filter())
    }
}

impl Contender for CountingBloom {
    fn clear(&mut self) {
        self.0.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|hash| self.0.add(&hash.to_le_bytes()));
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.0.contains(&hash.to_le_bytes()))
    }
    /// It does not say whether it found a key.
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        hashes.iter().for_each(|hash| self.0.remove(&hash.to_le_bytes()));
        Some(hashes.len())
    }
    fn bytes(&self) -> usize {
        self.0.get_u8_array().len()
    }
}

/// Passes a hashed key through. The cuckoo filter also hashes its fingerprints, which it mixes.
#[derive(Default)]
pub struct Identity(u64);

impl Hasher for Identity {
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
    fn write(&mut self, bytes: &[u8]) {
        let word = bytes.iter().fold(self.0, |word, &byte| word.rotate_left(8) ^ u64::from(byte));
        self.0 = word.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32);
    }
    fn finish(&self) -> u64 {
        self.0
    }
}

/// A cuckoo filter and its capacity, since it can be emptied only by making it anew.
pub struct Cuckoo(cuckoofilter::CuckooFilter<Identity>, usize);

impl Cuckoo {
    pub fn new(capacity: usize) -> Self {
        Cuckoo(cuckoofilter::CuckooFilter::with_capacity(capacity), capacity)
    }
}

impl Contender for Cuckoo {
    fn clear(&mut self) {
        *self = Cuckoo::new(self.1);
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|hash| self.0.add(hash).unwrap());
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.0.contains(&hash))
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        Some(hits(hashes, |hash| self.0.delete(&hash)))
    }
    fn bytes(&self) -> usize {
        self.0.memory_usage()
    }
}

pub type Autoscale = autoscale_cuckoo_filter::CuckooFilter<u64>;

impl Contender for Autoscale {
    /// Its own `clear` takes fresh pages, so some keys come and go to touch them.
    fn clear(&mut self) {
        self.clear();
        let passing = crate::keys::hashes(0..self.bytes() / 256);
        self.insert(&passing);
        Contender::remove(self, &passing);
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| self.add_hash(hash));
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.contains_hash(hash))
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        Some(hits(hashes, |hash| self.remove_hash(hash)))
    }
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

/// A static filter, built when all its keys are there.
#[derive(Default)]
pub struct Fuse(Vec<u64>, Option<BinaryFuse8>);

impl Contender for Fuse {
    fn clear(&mut self) {
        self.1 = None;
    }
    fn insert(&mut self, hashes: &[u64]) {
        self.0.extend(hashes);
    }
    fn seal(&mut self) {
        self.1 = Some(BinaryFuse8::try_from(std::mem::take(&mut self.0)).unwrap());
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        let filter = self.1.as_ref().unwrap();
        hits(hashes, |hash| filter.contains(&hash))
    }
    fn bytes(&self) -> usize {
        self.1.as_ref().unwrap().fingerprints.len()
    }
}

pub type Exact<V> = HashMap<u64, V, BuildHasherDefault<Identity>>;

impl Contender for Exact<()> {
    fn clear(&mut self) {
        self.clear();
    }
    fn insert(&mut self, hashes: &[u64]) {
        hashes.iter().for_each(|&hash| _ = self.insert(hash, ()));
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        hits(hashes, |hash| self.contains_key(&hash))
    }
    fn remove(&mut self, hashes: &[u64]) -> Option<usize> {
        Some(hits(hashes, |hash| self.remove(&hash).is_some()))
    }
    fn bytes(&self) -> usize {
        self.allocation_size()
    }
}

/// What memory allows: one prefetched cache line a key, on the same kind of pages as rsqf's.
pub struct OneLine(Plane<'static>);

impl OneLine {
    pub fn new(bytes: usize) -> Self {
        OneLine(Plane::new(&[], bytes as u64).unwrap())
    }

    fn visit(&mut self, hashes: &[u64], mut touch: impl FnMut(&mut u8)) {
        let bytes = self.0.bytes_mut();
        let len = bytes.len() as u128;
        let place = |hash: u64| ((u128::from(hash) * len) >> 64) as usize;
        for (i, &hash) in hashes.iter().enumerate() {
            if let Some(&later) = hashes.get(i + 64) {
                prefetch(bytes, place(later));
            }
            touch(&mut bytes[place(hash)]);
        }
    }
}

impl Contender for OneLine {
    fn clear(&mut self) {}
    fn insert(&mut self, hashes: &[u64]) {
        self.visit(hashes, |byte| *byte |= 1);
    }
    fn lookup(&mut self, hashes: &[u64]) -> usize {
        let mut sum = 0;
        self.visit(hashes, |byte| sum += usize::from(*byte));
        sum
    }
    fn bytes(&self) -> usize {
        self.0.allocated()
    }
    fn is_filter(&self) -> bool {
        false
    }
}

//! Programs for two maps. Steps change the first; the second is their other operand.

use super::files::{self, Flip};
use super::map_reference::Pairs;
use super::{Refusal, Way, aim, on_each_backend};
use crate::filter::Hashed;
use crate::keys::{Keys, Random};
use arbitrary::Arbitrary;
use rsqf::{Error, RsqfMap};

#[derive(Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Program {
    pub value_bits: u8,
    pub shapes: [Shape; 2],
    pub ops: Vec<Op>,
}

/// How a map starts. Its rate is 2 to the power of minus `precision`, as far as 64 bits allow.
#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Shape {
    pub capacity: u8,
    pub precision: u8,
    pub grows: bool,
}

/// Which values go with the keys.
#[derive(Arbitrary, Clone, Copy, Debug)]
pub enum Values {
    /// Any that fit.
    Any,
    /// The least and the largest, which lie next to other keys' pairs.
    Extremes,
    /// Each one less than the last.
    Falling,
    /// Now and then one that does not fit.
    SomeTooWide,
}

#[derive(Arbitrary, Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Op {
    Insert(Keys, Values, Way),
    InsertIfAbsent(Keys, Values, Way),
    /// So many of the pairs that were added, picked by a seed.
    RemoveAdded(u8, u8, Way),
    Remove(Keys, Values, Way),
    Replace(u8, Values),
    Look(Keys),
    /// A factor for the values, and one of every so many to drop.
    MapValues(u8, u8),
    Retain(u8),
    Resize(u8),
    ShrinkToRate(u8),
    Merge,
    Swap,
    Reload(Flip),
}

/// One map on every back end, and what it must hold.
struct Side {
    maps: Vec<RsqfMap>,
    reference: Pairs,
    /// The whole hash of each pair that must still be found.
    added: Vec<(u64, u64)>,
}

/// Runs `program`, and checks everything after each step.
pub fn run(program: &Program) {
    let value_bits = u32::from(program.value_bits % 32) + 1;
    let [mut first, mut second] = program.shapes.map(|shape| Side::new(shape, value_bits));
    for &op in &program.ops {
        match op {
            Op::Swap => std::mem::swap(&mut first, &mut second),
            Op::Merge => first.merge(&second),
            op => first.step(op),
        }
        first.check();
    }
}

impl Side {
    fn new(Shape { capacity, precision, grows }: Shape, value_bits: u32) -> Side {
        let max = 8 * usize::from(capacity);
        let precision = if precision < 128 { precision % 8 } else { precision % 64 };
        let rate = 0.5f64.powi((2 + i32::from(precision)).min(53 - value_bits as i32));
        let builder = RsqfMap::builder(if grows { 0 } else { max }, rate, value_bits);
        let map = builder.grow_to(max).build().unwrap();
        let maps = on_each_backend(&map, RsqfMap::set_backend);
        Side { maps, reference: Pairs::of(&map), added: Vec::new() }
    }

    fn hashes(&self, keys: Keys) -> Vec<u64> {
        let (map, present) = (&self.maps[0], self.reference.sorted.iter().map(|pair| pair.0));
        aim(keys, present, map.fingerprint_bits(), map.slots(), map.max_capacity() - map.len())
    }

    fn value(&self, values: Values, i: usize, random: &mut Random) -> u64 {
        let largest = (1 << self.reference.value_bits) - 1;
        match values {
            Values::Extremes => [0, largest][random.below(2)],
            Values::Falling => !(i as u64) & largest,
            Values::SomeTooWide if random.below(16) == 0 => (largest + 1) << random.below(32),
            Values::Any | Values::SomeTooWide => random.word() & largest,
        }
    }

    fn pairs(&self, keys: Keys, values: Values) -> Vec<(u64, u64)> {
        let (random, hashes) = (&mut Random(!u64::from(keys.seed)), self.hashes(keys));
        hashes
            .into_iter()
            .enumerate()
            .map(|(i, hash)| (hash, self.value(values, i, random)))
            .collect()
    }

    /// What `call` gives, which must be the same on every back end. A failure must change nothing.
    fn each<T: PartialEq>(
        &mut self,
        call: impl Fn(&mut RsqfMap) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let state = |map: &RsqfMap| (map.capacity(), map.max_capacity(), map.memory_bytes());
        let before = state(&self.maps[0]);
        let mut outcomes = self.maps.iter_mut().map(call).collect::<Vec<_>>();
        assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
        assert!(outcomes[0].is_ok() || state(&self.maps[0]) == before);
        outcomes.swap_remove(0)
    }

    fn insert(&mut self, pairs: &[(u64, u64)], if_absent: bool, way: Way) {
        let (mut after, max) = (self.reference.clone(), self.maps[0].max_capacity());
        // A batch with several faults may name any.
        let (mut new, mut refusals) = (Vec::new(), Vec::new());
        for &(hash, value) in pairs {
            if !(if_absent && after.get(hash).contains(&value)) {
                refusals.extend(after.insert(hash, value, max).err());
                new.push((hash, value));
            }
        }
        let too_long = self.reference.sorted.len() + new.len() > max;
        let keyed: Vec<_> = pairs.iter().map(|&(hash, value)| (Hashed(hash), value)).collect();
        let all = |()| pairs.len();
        match self.each(|map| match (if_absent, way) {
            (true, Way::Hashes) => map.insert_hashes_if_absent(pairs),
            (true, _) => map.insert_many_if_absent(&keyed),
            (_, Way::Keys) => map.insert_many(&keyed).map(all),
            (_, Way::Stream) => {
                map.try_extend(keyed.iter().map(|(key, value)| (key, *value))).map(all)
            }
            _ => map.insert_hashes(pairs).map(all),
        }) {
            Ok(count) => {
                assert_eq!((count, refusals), (new.len(), vec![]));
                self.reference = after;
                self.added.extend(new);
            }
            Err(Error::Full { .. }) => assert!(too_long),
            Err(error) => assert!(refusals.contains(&error.into())),
        }
    }

    fn insert_one(&mut self, (hash, value): (u64, u64), if_absent: bool) {
        let is_skipped = if_absent && self.reference.get(hash).contains(&value);
        let max = self.maps[0].max_capacity();
        let expected = if is_skipped {
            Ok(false)
        } else {
            self.reference.insert(hash, value, max).map(|()| true)
        };
        let outcome = self.each(|map| match if_absent {
            true => map.insert_hash_if_absent(hash, value),
            false => map.insert_hash(hash, value).map(|()| true),
        });
        assert_eq!(outcome.map_err(Refusal::from), expected);
        self.added.extend((expected == Ok(true)).then_some((hash, value)));
    }

    fn remove(&mut self, pairs: &[(u64, u64)], way: Way) -> usize {
        let expected = pairs.iter().filter(|&&(h, v)| self.reference.remove(h, v)).count();
        let keyed: Vec<_> = pairs.iter().map(|&(hash, value)| (Hashed(hash), value)).collect();
        let removed = self.each(|map| match way {
            Way::Singly => Ok(pairs.iter().filter(|&&(h, v)| map.remove_hash(h, v)).count()),
            Way::Hashes => Ok(map.remove_hashes(pairs)),
            Way::Keys | Way::Stream => Ok(map.remove_many(&keyed)),
        });
        assert_eq!(removed, Ok(expected));
        expected
    }

    fn replace(&mut self, index: usize, new: u64) {
        let (hash, old) = self.added[index];
        let outcome = self.each(|map| map.replace_hash(hash, old, new)).map_err(Refusal::from);
        if !self.reference.fits(new) {
            return assert_eq!(outcome, Err(Refusal::TooWide));
        }
        assert!(outcome == Ok(true) && self.reference.remove(hash, old));
        self.reference.put(hash, new);
        self.added[index].1 = new;
        if !self.reference.get(hash).contains(&old) {
            assert_eq!(self.each(|map| map.replace_hash(hash, old, new)), Ok(false));
        }
    }

    /// Checks a call that gives each pair the value that `new` makes of it.
    fn rewrite(
        &mut self,
        new: impl Fn(u64, u64) -> Option<u64>,
        call: impl Fn(&mut RsqfMap) -> Result<(), Error>,
    ) {
        let bits = self.reference.bits;
        let apply = |pairs: &[(u64, u64)]| -> Vec<_> {
            pairs.iter().filter_map(|&(h, v)| Some((h, new(super::cut(h, bits), v)?))).collect()
        };
        let after =
            Pairs { sorted: apply(&self.reference.sorted), ..self.reference }.with(&[], bits);
        if after.sorted.iter().all(|pair| after.fits(pair.1)) {
            self.each(call).unwrap();
            (self.reference, self.added) = (after, apply(&self.added));
        } else {
            assert_eq!(self.each(call).map_err(Refusal::from), Err(Refusal::TooWide));
        }
    }

    fn step(&mut self, op: Op) {
        match op {
            Op::Insert(keys, values, Way::Singly)
            | Op::InsertIfAbsent(keys, values, Way::Singly) => {
                let if_absent = matches!(op, Op::InsertIfAbsent(..));
                self.pairs(keys, values)
                    .into_iter()
                    .for_each(|pair| self.insert_one(pair, if_absent));
            }
            Op::Insert(keys, values, way) => self.insert(&self.pairs(keys, values), false, way),
            Op::InsertIfAbsent(keys, values, way) => {
                self.insert(&self.pairs(keys, values), true, way)
            }
            Op::RemoveAdded(count, seed, way) => {
                Random(seed.into()).shuffle(&mut self.added);
                let pairs = self.added.split_off(self.added.len().saturating_sub(count.into()));
                assert_eq!(self.remove(&pairs, way), pairs.len());
            }
            Op::Remove(keys, values, way) => {
                // A pair that was not added may take another's place.
                if self.remove(&self.pairs(keys, values), way) > 0 {
                    self.added.clear();
                }
            }
            Op::Replace(seed, values) => {
                let random = &mut Random(seed.into());
                for i in 0..self.added.len().min(20) {
                    self.replace(random.below(self.added.len()), self.value(values, i, random));
                }
            }
            Op::Look(keys) => {
                let hashes = self.hashes(keys);
                self.maps.iter().for_each(|map| self.reference.check(&map.as_view(), &hashes));
            }
            Op::MapValues(factor, one_in) => {
                // An even factor is not brought back into range.
                let mask = (1 << (self.reference.value_bits + u32::from(factor % 2 == 0))) - 1;
                let new = |value: u64| {
                    (value % (2 + u64::from(one_in)) != 1)
                        .then(|| (!value).wrapping_mul(factor.into()) & mask)
                };
                self.rewrite(|_, value| new(value), |map| map.map_values(new));
            }
            Op::Retain(seed) => {
                // It looks at no bit that a later merge could cut, so `added` can follow.
                let keep =
                    |hash: u64, value: u64| ((hash >> 56) ^ value ^ u64::from(seed)) & 3 != 0;
                self.rewrite(|h, v| keep(h, v).then_some(v), |map| map.retain(keep));
            }
            Op::Resize(0) => self.each(RsqfMap::shrink_to_fit).unwrap(),
            Op::Resize(more) => {
                let capacity = self.maps[0].len() + 4 * usize::from(more);
                match self.each(|map| map.resize(capacity)) {
                    Ok(()) => assert_eq!(self.maps[0].capacity(), capacity),
                    Err(error) => self.check_too_high(error, capacity, self.reference.bits),
                }
            }
            Op::ShrinkToRate(precision) => {
                let (rate, len) = (0.5f64.powi(2 + i32::from(precision % 16)), self.maps[0].len());
                let needed = (len.max(1) as f64 / rate).log2().ceil() as u32;
                match self.each(|map| map.shrink_to_rate(rate)) {
                    Ok(()) => {
                        self.reference =
                            self.reference.with(&[], needed.max(8).min(self.reference.bits));
                    }
                    Err(error) => assert!(needed > self.reference.bits, "{error}"),
                }
            }
            Op::Reload(flip) => {
                let file = self.maps[0].to_bytes();
                self.maps = on_each_backend(&files::try_map(&file).unwrap(), RsqfMap::set_backend);
                files::try_map(&flip.apply(file));
            }
            Op::Merge | Op::Swap => unreachable!("they need both sides"),
        }
    }

    fn check_too_high(&self, error: Error, pairs: usize, bits: u32) {
        assert!(matches!(error, Error::RateTooHigh { .. }), "{error}");
        assert!(pairs as f64 > 0.25 * 2f64.powi(bits as i32), "{error}");
    }

    fn merge(&mut self, other: &Side) {
        let both = [&self.reference, &other.reference];
        let len = both.iter().map(|side| side.sorted.len()).sum();
        let bits = match both.map(|side| side.sorted.is_empty()) {
            [_, true] => both[0].bits,
            [true, _] => both[1].bits,
            _ => both[0].bits.min(both[1].bits),
        };
        // Each merge may double the pairs.
        if len > 6000 {
            return;
        }
        match self.each(|map| map.merge(&other.maps[0])) {
            Ok(()) => {
                self.reference = self.reference.with(&other.reference.sorted, bits);
                self.added.extend(&other.added);
            }
            Err(error) => self.check_too_high(error, len, bits),
        }
    }

    fn check(&self) {
        let (map, file) = (&self.maps[0], self.maps[0].to_bytes());
        map.validate().unwrap();
        assert_eq!(Pairs::of(map), self.reference);
        assert_eq!(map.len(), self.reference.sorted.len());
        assert!(self.added.iter().all(|&(hash, value)| map.contains_pair_hash(hash, value)));
        let step = self.added.len() / 16 + 1;
        let some: Vec<u64> = self.added.iter().step_by(step).map(|pair| pair.0).collect();
        for map in &self.maps {
            assert!(map.to_bytes() == file, "{map:?}");
            self.reference.check(&map.as_view(), &some);
        }
    }
}

//! Building each design on each level of a store, and charging it for each workload.

use crate::common::study::{self, ELEVEN, FIFTEEN, Store, prefix_builder};
use fastrand::Rng;
use rsqf_range::{PrefixFilter, RangeFilter};
use std::collections::HashMap;
use std::ops::RangeInclusive;

pub type Ranges = Vec<RangeInclusive<u64>>;

/// How many ranges in ten are centred on a stored key. The others start anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mix {
    Anywhere = 0,
    Half = 5,
    NineToOne = 9,
    AtKeys = 10,
}

/// The ranges that a design's lengths are chosen on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sample {
    Scored,
    Separate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Design {
    /// The best of fifteen lengths, each of them built and tried.
    One(Sample),
    /// The tuner's single length, on a separate sample.
    OneTuned,
    /// A prefix of the finest length gets this many halves of any other's memory.
    Eleven(u32),
    /// The tuner's length or pair, with the finest weighted in the same way.
    Two(Sample, u32),
    Ordered,
}

/// The weight, in halves, at which every prefix gets the same memory.
pub const EQUAL: u32 = 2;
pub const ONE: Design = Design::One(Sample::Scored);
pub const ALL_ELEVEN: Design = Design::Eleven(EQUAL);
pub const TWO: Design = Design::Two(Sample::Separate, EQUAL);

/// One level's filters, each built at most once.
pub struct Level<'a> {
    keys: &'a [u64],
    bits: f64,
    built: HashMap<(Vec<u32>, u32), PrefixFilter>,
}

impl<'a> Level<'a> {
    pub fn new(keys: &'a [u64], bits: f64) -> Self {
        Level { keys, bits, built: HashMap::new() }
    }

    pub fn filter(&mut self, lengths: &[u32], halves: u32) -> &PrefixFilter {
        self.built.entry((lengths.to_vec(), halves)).or_insert_with(|| {
            let mut weighted: Vec<_> = lengths.iter().map(|&length| (length, 2.0)).collect();
            weighted[lengths.len() - 1].1 = halves.into();
            prefix_builder(self.bits).weighted_lengths(&weighted).build(self.keys).unwrap()
        })
    }

    fn wasted(&mut self, lengths: &[u32], halves: u32, ranges: &Ranges) -> f64 {
        let (keys, filter) = (self.keys, self.filter(lengths, halves));
        study::wasted(keys, ranges, |range| filter.may_contain(range))
    }

    pub fn best_length(&mut self, ranges: &Ranges) -> u32 {
        let costs = FIFTEEN.map(|length| (self.wasted(&[length], EQUAL, ranges), length));
        costs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    }

    fn tuned(&self, ranges: &Ranges, pairs: bool) -> Vec<u32> {
        let (builder, sample) = (prefix_builder(self.bits), ranges.iter().cloned());
        let tuned = match pairs {
            true => builder.tune(self.keys, sample),
            false => builder.tune_single(self.keys, sample),
        };
        // A filter of no keys shows the lengths, and costs nothing to build.
        tuned.unwrap().build(&[]).unwrap().lengths().collect()
    }

    /// Transfers a query above the oracle.
    fn charge(&mut self, design: Design, [scored, separate]: &[Ranges; 2]) -> f64 {
        let ranges = |sample| if sample == Sample::Scored { scored } else { separate };
        let (lengths, halves) = match design {
            Design::One(sample) => (vec![self.best_length(ranges(sample))], EQUAL),
            Design::OneTuned => (self.tuned(separate, false), EQUAL),
            Design::Eleven(halves) => (ELEVEN.to_vec(), halves),
            Design::Two(sample, halves) => (self.tuned(ranges(sample), true), halves),
            Design::Ordered => {
                let filter = RangeFilter::from_keys(self.keys, self.bits).unwrap();
                return study::wasted(self.keys, scored, |range| filter.may_contain(range));
            }
        };
        self.wasted(&lengths, halves, scored)
    }
}

/// A store's keys under one seed.
pub struct Trial {
    pub levels: [Vec<u64>; 4],
    seed: u64,
}

impl Trial {
    pub fn new(store: Store, seed: u64) -> Trial {
        Trial { levels: store.levels(&mut Rng::with_seed(seed)), seed }
    }

    /// The ranges to score on, and a separate sample like them.
    pub fn ranges(&self, mix: Mix) -> [Ranges; 2] {
        let mut rng = Rng::with_seed(self.seed).fork();
        [(); 2].map(|()| study::workload(&self.levels, mix as usize, &mut rng))
    }
}

/// Runs `trial` for seeds 1 to `seeds`, on all cores.
pub fn each_seed<T: Send>(seeds: u64, trial: impl Fn(u64) -> T + Sync + Send) -> Vec<T> {
    use rayon::prelude::*;
    (1..=seeds).into_par_iter().map(trial).collect()
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

/// A whole number of bits a key, a workload and a design.
pub type Case = (u32, Mix, Design);

/// For each seed, each case's transfers a query above the oracle, summed over the levels.
pub struct Costs(Vec<HashMap<Case, f64>>);

impl Costs {
    /// Cases of one budget share their filters if they are side by side.
    pub fn measure(store: Store, seeds: u64, cases: &[Case]) -> Costs {
        Costs(each_seed(seeds, |seed| {
            let (trial, mut ranges, mut costs) =
                (Trial::new(store, seed), HashMap::new(), HashMap::new());
            for cases in cases.chunk_by(|a, b| a.0 == b.0) {
                for keys in &trial.levels {
                    let mut level = Level::new(keys, cases[0].0.into());
                    for &case @ (_, mix, design) in cases {
                        let ranges = ranges.entry(mix).or_insert_with(|| trial.ranges(mix));
                        *costs.entry(case).or_default() += level.charge(design, ranges);
                    }
                }
            }
            costs
        }))
    }

    pub fn mean(&self, case: Case) -> f64 {
        mean(self.0.iter().map(|costs| costs[&case]))
    }

    pub fn worst(&self, case: Case) -> f64 {
        self.0.iter().map(|costs| costs[&case]).fold(0.0, f64::max)
    }

    /// One length's cost less eleven lengths': its mean, and its standard deviation over the seeds.
    pub fn margin(&self, bits: u32, mix: Mix) -> (f64, f64) {
        let margins = self.0.iter().map(|of| of[&(bits, mix, ONE)] - of[&(bits, mix, ALL_ELEVEN)]);
        let middle = mean(margins.clone());
        let squares: f64 = margins.map(|margin| (margin - middle).powi(2)).sum();
        (middle, (squares / (self.0.len() - 1).max(1) as f64).sqrt())
    }
}

//! Filling, asking and emptying several filters in turn, on the same keys.

use crate::contenders::Contender;
use crate::keys;
use crate::report::{Report, nanos};
use crate::timing::{rounds_for, time};
use std::fmt::Display;

/// The keys in each timed pass of lookups: too many for a branch predictor to learn.
const LOOKUPS: usize = 1 << 19;
const ROUNDS: usize = 9;
/// A table up to this size is given an untimed pass first, to bring it back into cache.
const CACHED: usize = 64 << 20;
/// Filters of up to so many keys are also emptied key by key.
const DRAINED: usize = 1 << 20;

/// One filter's nanoseconds a key, and what it gives for them.
#[derive(Clone, Copy)]
pub struct Profile {
    /// The mean over the fill.
    pub insert: f64,
    pub present: f64,
    pub absent: f64,
    /// Half of the keys are present, at random.
    pub mixed: f64,
    /// At the final load, as is `reinsert`.
    pub remove: f64,
    pub reinsert: f64,
    /// The mean of removes from full to empty, in cache only.
    pub drain: f64,
    pub bits_per_key: f64,
    pub rate: f64,
}

/// Named filters that are measured together.
#[derive(Default)]
pub struct Field(Vec<(String, Box<dyn Contender>)>);

pub struct Profiles(pub Vec<(String, Profile)>);

fn keep_best(best: &mut f64, time: f64) {
    *best = best.min(time);
}

impl Field {
    pub fn with(mut self, name: impl Display, filter: impl Contender + 'static) -> Self {
        self.0.push((name.to_string(), Box::new(filter)));
        self
    }

    /// Fills each filter with `len` keys, and times everything.
    pub fn measure(mut self, len: usize) -> Profiles {
        let mut profiles = self.unmeasured();
        for _ in 0..rounds_for(len) {
            for (profile, time) in profiles.iter_mut().zip(self.fill(len)) {
                keep_best(&mut profile.insert, time);
            }
        }
        self.ask(len, true, &mut profiles);
        self.churn(len, &mut profiles);
        self.drain(len, &mut profiles);
        self.named(profiles)
    }

    /// Times only lookups of absent keys, in filters that already hold `len` keys.
    pub fn measure_filled(mut self, len: usize) -> Profiles {
        let mut profiles = self.unmeasured();
        self.ask(len, false, &mut profiles);
        self.named(profiles)
    }

    fn unmeasured(&self) -> Vec<Profile> {
        let [insert, present, absent, mixed, remove, reinsert, drain] = [f64::INFINITY; 7];
        let (bits_per_key, rate) = (0.0, 0.0);
        let profile =
            Profile { insert, present, absent, mixed, remove, reinsert, drain, bits_per_key, rate };
        vec![profile; self.0.len()]
    }

    fn named(self, profiles: Vec<Profile>) -> Profiles {
        Profiles(self.0.into_iter().map(|(name, _)| name).zip(profiles).collect())
    }

    fn fill(&mut self, len: usize) -> Vec<f64> {
        let mut times = vec![0.0; self.0.len()];
        for (number, chunk) in keys::in_chunks(len).enumerate() {
            for (sum, (_, filter)) in times.iter_mut().zip(&mut self.0) {
                if number == 0 {
                    filter.clear();
                }
                *sum += time(len, || filter.insert(&chunk));
            }
        }
        for (sum, (_, filter)) in times.iter_mut().zip(&mut self.0) {
            *sum += time(len, || filter.seal());
        }
        times
    }

    fn ask(&mut self, len: usize, present_too: bool, profiles: &mut [Profile]) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..ROUNDS {
            let present = keys::present(len, LOOKUPS, &mut random);
            let absent = keys::absent(LOOKUPS, &mut random);
            let mut mixed = keys::present(len, LOOKUPS / 2, &mut random);
            mixed.extend(keys::absent(LOOKUPS / 2, &mut random));
            random.shuffle(&mut mixed);
            for (profile, (name, filter)) in profiles.iter_mut().zip(&mut self.0) {
                warm(&mut **filter, &present);
                let mut found = 0;
                if present_too {
                    let lookups = || found = filter.lookup(&present);
                    keep_best(&mut profile.present, time(LOOKUPS, lookups));
                    assert_eq!(found, LOOKUPS, "{name} lost keys");
                    keep_best(&mut profile.mixed, time(LOOKUPS, || filter.lookup(&mixed)));
                }
                keep_best(&mut profile.absent, time(LOOKUPS, || found = filter.lookup(&absent)));
                let rate = if filter.is_filter() { found as f64 } else { f64::NAN };
                profile.rate += rate / (LOOKUPS * ROUNDS) as f64;
                profile.bits_per_key = 8.0 * filter.bytes() as f64 / len as f64;
            }
        }
    }

    /// Removes 1% of the keys at a time and puts them back, so that the load stays.
    fn churn(&mut self, len: usize, profiles: &mut [Profile]) {
        let step = (len / 100).clamp(1, 1 << 18);
        for round in 0..ROUNDS {
            let hashes = keys::hashes(round * step..(round + 1) * step);
            let others = keys::absent(LOOKUPS / 4, &mut fastrand::Rng::with_seed(2));
            for (profile, (name, filter)) in profiles.iter_mut().zip(&mut self.0) {
                warm(&mut **filter, &others);
                let mut removed = None;
                let taken = time(step, || removed = filter.remove(&hashes));
                if let Some(removed) = removed {
                    assert_eq!(removed, step, "{name} lost keys");
                    keep_best(&mut profile.remove, taken);
                    keep_best(&mut profile.reinsert, time(step, || filter.insert(&hashes)));
                }
            }
        }
    }

    fn drain(&mut self, len: usize, profiles: &mut [Profile]) {
        if len > DRAINED {
            return;
        }
        let hashes = keys::hashes(0..len);
        for _ in 0..5 {
            for (profile, (_, filter)) in profiles.iter_mut().zip(&mut self.0) {
                if profile.remove.is_finite() {
                    warm(&mut **filter, &hashes);
                    keep_best(&mut profile.drain, time(len, || filter.remove(&hashes)));
                    filter.insert(&hashes);
                }
            }
        }
    }
}

fn warm(filter: &mut dyn Contender, hashes: &[u64]) {
    if filter.bytes() <= CACHED {
        std::hint::black_box(filter.lookup(hashes));
    }
}

impl Profiles {
    pub fn of(&self, name: impl Display) -> Profile {
        let name = name.to_string();
        self.0.iter().find(|named| named.0 == name).expect("it was measured").1
    }

    pub fn print(&self, title: impl Display, report: &mut Report) {
        let times = ["Insert", "Present", "Absent", "Half present", "Remove", "Drain"];
        report.table(title, &[&["Filter"], &times[..], &["Bits a key", "Rate"]].concat());
        for (name, profile) in &self.0 {
            let Profile { insert, present, absent, mixed, remove, drain, rate, .. } = *profile;
            let times = [insert, present, absent, mixed, remove, drain].map(nanos);
            let rate = if rate.is_nan() { "–".into() } else { format!("{:.3}%", 100.0 * rate) };
            let sizes = [format!("{:.2}", profile.bits_per_key), rate];
            report.row(&[std::slice::from_ref(name), &times, &sizes].concat());
        }
    }
}

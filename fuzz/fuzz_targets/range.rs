//! The range filters: none denies a range that holds a key, and their loaders survive any bytes and
//! damaged files whose checksum was made right again.
#![no_main]

#[path = "../../range/tests/range/checks/mod.rs"]
mod checks;

use checks::files::{Edit, damaged, try_file};
use checks::prefixes::{self, Settings};
use checks::{numbers, short, strings};
use libfuzzer_sys::arbitrary::{self, Arbitrary};

/// Keys that the fuzzer spells out, and two longer runs of them.
#[derive(Arbitrary, Debug)]
struct Numbers([(u64, u8, u8, u8, u8); 2], Vec<u64>);

#[derive(Arbitrary, Debug)]
enum Filter {
    Range(u8, Numbers),
    /// The budget, the shape of a tree of keys, and more keys.
    Bytes(u8, [u8; 4], Vec<Vec<u8>>),
    Prefix((u8, u8, Vec<u8>, u8, bool), Numbers),
    Short((u16, u8, u8), Numbers),
    /// The budget, and the seed and number of keys whose prefixes will be hashed.
    Hashed(u8, u8, u8),
    /// A kind of file, and all that follows the envelope's fields.
    Raw(u8, Vec<u8>),
}

impl Numbers {
    fn keys(self) -> Vec<u64> {
        let runs = self.0.into_iter().flat_map(|(first, len, scale, shape, seed)| {
            numbers::run_of_keys((first, 2 * usize::from(len), scale.into(), shape, seed.into()))
        });
        runs.chain(self.1).collect()
    }
}

libfuzzer_sys::fuzz_target!(|input: ([Option<Edit>; 4], Filter)| {
    let budget = |quarters: u8| 5.0 + f64::from(quarters) / 4.0;
    let (mut keys, mut texts) = (vec![0], vec![b"key".to_vec()]);
    let file = match input.1 {
        Filter::Range(bits, given) => {
            keys = given.keys();
            numbers::check(&keys, budget(bits)).to_bytes()
        }
        Filter::Bytes(bits, [seed, len, stem, name], given) => {
            texts =
                [strings::tree(seed.into(), len.into(), stem.into(), name.into()), given].concat();
            strings::check(&texts, budget(bits)).to_bytes()
        }
        Filter::Prefix(settings, given) => {
            let (mut settings, given) = (Settings::new(settings), given.keys());
            prefixes::check(&given, settings.clone());
            keys = settings.shorten(&given);
            settings.build(&keys).to_bytes()
        }
        Filter::Short(settings, given) => {
            keys = given.keys();
            short::check(&keys, settings).to_bytes()
        }
        Filter::Hashed(bits, seed, len) => {
            texts = strings::deep(seed.into(), 2 * usize::from(len));
            strings::check(&texts, budget(bits)).to_bytes()
        }
        Filter::Raw(kind, rest) => {
            let kinds = [(56, 4, 3), (56, 5, 3), (44, 6, 1), (64, 10, 1), (56, 11, 3)];
            let (version, ending) = if kind < 128 { (1, 0) } else { (2, 16) };
            let (header_len, kind, hash) = kinds[usize::from(kind) % kinds.len()];
            let start = [version, 0, header_len + ending, 0];
            [b"RSQF", &start[..], &[0; 16], &[kind, hash, 0, 0], &rest].concat()
        }
    };
    let edits: Vec<Edit> = input.0.into_iter().flatten().collect();
    try_file(&damaged(file, &edits), &keys, &texts);
});

//! Every variant of `Error`, from a call that gives it, and `Backend`.

use crate::common::*;
use cqf::{Cqf, ExactCqf};
use rsqf::{Backend, Error, Rsqf, SyncRsqf};
use std::collections::HashSet;
use std::io::ErrorKind;

/// `$result` is that variant, its fields have those types, and `$holds` of them.
macro_rules! fails {
    ($result:expr, $variant:ident { $($field:ident: $type:ty),* }, $holds:expr) => {{
        let error: Error = $result.err().expect("an error");
        assert!(!error.to_string().is_empty() && error == error.clone());
        let Error::$variant { $($field,)* .. } = error else { panic!("{error:?}") };
        $(let $field: $type = $field;)*
        assert!($holds, "{:?}", ($($field,)*));
    }};
}

const BACKENDS: [&str; 6] = ["portable", "popcnt", "avx2", "avx2-bmi2", "avx512", "neon"];

fn backend(name: &str) -> Backend {
    ok::<Backend>(<Backend as std::str::FromStr>::from_str(name))
}

#[test]
fn back_ends() {
    for name in BACKENDS {
        assert_eq!(backend(name).to_string(), name);
        assert_eq!(backend(&name.to_uppercase()), backend(name));
        assert!(!format!("{:?}", backend(name)).is_empty());
    }
    let available: HashSet<Backend> = items::<Backend>(Backend::available()).into_iter().collect();
    assert!(available.contains(&portable()) && available.contains(&Backend::default()));
    // No CPU has them all.
    let lacking = BACKENDS.map(backend).into_iter().find(|one| !available.contains(one)).unwrap();
    let result = Rsqf::new(10, RATE).unwrap().set_backend(lacking);
    fails!(result, UnsupportedBackend { backend: Backend }, backend == lacking);
    fails!("z80".parse::<Backend>(), InvalidParameter { name: &'static str }, name == "backend");
}

#[test]
fn of_settings() {
    fails!(
        Rsqf::new(10, 2.5),
        InvalidParameter { name: &'static str, value: String, expected: String },
        name == "false_positive_rate" && value == "2.5" && !expected.is_empty()
    );
    fails!(
        Rsqf::with_slots(64, 4).unwrap().resize(1024),
        RateTooHigh { keys: usize, fingerprint_bits: u32, rate: f64 },
        keys == 1024 && fingerprint_bits == 10 && rate > 0.25
    );
    let window = usize::MAX / 2;
    fails!(rsqf_range::Recorder::new(window), OutOfMemory { bytes: u64 }, bytes >= window as u64);
}

#[test]
fn of_changes() {
    fails!(Rsqf::new(2, RATE).unwrap().insert_many(&[1u64, 2, 3]), Full { capacity: usize }, {
        capacity == 2
    });
    let mut filter = Rsqf::new(100_000, RATE).unwrap();
    let result = (0..100_000).try_for_each(|_| filter.insert(1u64));
    fails!(result, TooManyCopies { limit: usize }, limit == filter.len());

    let mut counts = Cqf::new(10, RATE).unwrap();
    counts.add(1u64, u64::MAX).unwrap();
    fails!(counts.add(1u64, 1), CountOverflow { count: u128 }, count == 1 << 64);

    let shared = SyncRsqf::new(2, RATE).unwrap();
    fails!(
        shared.insert_many(&[1u64, 2, 3]),
        PartialBatch { applied: Vec<bool>, cause: Box<Error> },
        applied == [1u64, 2, 3].map(|key| shared.contains(key))
            && matches!(*cause, Error::Full { capacity: 2, .. })
    );
}

#[test]
fn of_combining() {
    let [a, b] = [1, 2].map(|seed| Rsqf::builder(10, RATE).seed(seed).build().unwrap());
    fails!(a.union(&b), DifferentSeeds {}, a != b);
    let [a, b] = [20, 30].map(|bits| ExactCqf::from_keys(bits, [1]).unwrap());
    fails!(
        a.union(&b),
        Incompatible { name: &'static str, left: u64, right: u64 },
        (name, left, right) == ("key_bits", 20, 30)
    );
}

#[test]
fn of_files() {
    let file = Rsqf::from_keys([1u64, 2], RATE).unwrap().to_bytes();
    let with = |at: usize, byte: u8| {
        let mut bytes = file.clone();
        bytes[at] = byte;
        Rsqf::from_bytes(&bytes)
    };
    let (last, len) = (file.len() - 1, file.len() as u64);
    fails!(with(0, b'X'), NotAFilter {}, file[0] != b'X');
    fails!(
        with(4, 255),
        UnsupportedFormat { name: &'static str, value: u64 },
        !name.is_empty() && value == 255
    );
    fails!(
        Cqf::from_bytes(&file),
        WrongKind { expected: &'static str, found: &'static str },
        (expected, found) == ("Cqf", "Rsqf")
    );
    fails!(
        Rsqf::from_bytes(&file[..last]),
        WrongLength { expected: u64, found: u64 },
        (expected, found) == (len, len - 1)
    );
    fails!(
        with(last, !file[last]),
        ChecksumMismatch { stored: u64, computed: u64 },
        stored ^ computed == 0xff << 56
    );
    // Byte 28 is the length of a fingerprint.
    fails!(
        with(28, 200),
        Corrupt { what: &'static str, slot: Option<usize> },
        !what.is_empty() && slot.is_none()
    );
}

#[test]
fn as_other_errors() {
    let error = Rsqf::new(10, 2.5).unwrap_err();
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.clone().into();
    assert_eq!(boxed.downcast_ref(), Some(&error));

    let file = Rsqf::new(10, RATE).unwrap().to_bytes();
    for (error, kind) in [
        (error, ErrorKind::InvalidInput),
        (Rsqf::from_bytes(&file[..file.len() - 1]).unwrap_err(), ErrorKind::UnexpectedEof),
        (Rsqf::from_bytes(&file[1..]).unwrap_err(), ErrorKind::InvalidData),
        (rsqf_range::Recorder::new(usize::MAX / 2).unwrap_err(), ErrorKind::OutOfMemory),
    ] {
        let converted = <std::io::Error as From<Error>>::from(error.clone());
        assert_eq!(converted.kind(), kind);
        assert_eq!(converted.get_ref().unwrap().downcast_ref(), Some(&error));
    }
}

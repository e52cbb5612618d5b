//! Files that are cut short, changed, or of another kind.

use crate::checks::files::{damaged, reseal, try_file};
use crate::checks::numbers::run_of_keys;
use crate::checks::strings::deep;
use crate::seeded;
use proptest::prelude::*;
use rsqf_range::{
    BytesRangeFilter, Error, Membership, PrefixFilter, RangeFilter, ShortRangeFilter,
};
use std::sync::LazyLock;

static NUMBERS: LazyLock<Vec<u64>> = LazyLock::new(|| run_of_keys((9, 90, 40, 3, 0)).collect());

static STRINGS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let folder = |i: u64| xxhash_rust::xxh3::xxh3_64(&[(i / 10) as u8]);
    (0..200).map(|i| format!("/srv/{}/{}", folder(i), i * 7 % 100).into_bytes()).collect()
});

static FILES: LazyLock<[Vec<u8>; 6]> = LazyLock::new(|| {
    let prefixes = |bits| PrefixFilter::builder(bits).lengths(&[24, 60, 64]);
    let strings = BytesRangeFilter::from_keys(&STRINGS, 100.0).unwrap();
    assert!(!format!("{strings:?}").contains("bytes: 0"), "{strings:?} lacks a part to damage");
    [
        RangeFilter::from_keys(&NUMBERS, 12.0).unwrap().to_bytes(),
        strings.to_bytes(),
        prefixes(8.0).build(&NUMBERS).unwrap().to_bytes(),
        prefixes(40.0).membership(Membership::Quotient).build(&NUMBERS).unwrap().to_bytes(),
        ShortRangeFilter::from_keys(&NUMBERS, 32, 0.01).unwrap().to_bytes(),
        BytesRangeFilter::from_keys(&deep(0, 200), 12.0).unwrap().to_bytes(),
    ]
});

fn opens(file: &[u8]) -> bool {
    try_file(file, &NUMBERS, &STRINGS)
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    for file in FILES.iter() {
        assert!(opens(file) && !opens(&[&file[..], &[0]].concat()));
        for at in 0..file.len() {
            let (mut cut, mut flipped) = (file[..at].to_vec(), file.clone());
            flipped[at] ^= 1 << (at % 8);
            assert!(!opens(&cut) && !opens(&flipped), "at {at}");
            reseal(&mut cut);
            assert!(!opens(&cut), "cut at {at}, with a new length and checksum");
        }
    }
}

#[test]
fn every_byte_may_be_changed_under_a_right_checksum() {
    for file in FILES.iter() {
        let edits =
            (0..file.len() as u16).flat_map(|at| [(0, at, at as u8), (3, at, 0), (5, at, 255)]);
        let opened: Vec<bool> = edits.map(|edit| opens(&damaged(file.clone(), &[edit]))).collect();
        assert!(opened.contains(&true) && opened.contains(&false));
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn several_changes_are_refused_or_harmless(
        file in 0..6usize,
        edits in prop::collection::vec((any::<u8>(), prop_oneof![28..120u16, any::<u16>()], any::<u8>()), 1..5),
    ) {
        opens(&damaged(FILES[file].clone(), &edits));
    }
}

#[test]
fn each_broken_invariant_is_named() {
    let refusal = |file: usize, at: u16, value: u8| {
        let bytes = damaged(FILES[file].clone(), &[(3, at, value)]);
        match file {
            0 => RangeFilter::from_bytes(&bytes).unwrap_err(),
            4 => ShortRangeFilter::from_bytes(&bytes).unwrap_err(),
            1 | 5 => BytesRangeFilter::from_bytes(&bytes).unwrap_err(),
            _ => PrefixFilter::from_bytes(&bytes).unwrap_err(),
        }
    };
    for (file, at, value, expected) in [
        (0, 16, 1, "reserved"),
        (0, 28, 32, "remainder width"),
        (0, 29, 5, "field widths"),
        (0, 32, 1, "slot count"),
        (0, 39, 255, "more bytes than the body has"),
        (0, 40, 0, "keys, segments and used slots"),
        (0, 56, 1, "promises no rate"),
        (0, 72, 1, "first or last record"),
        (1, 72, 0, "keys and codes"),
        (1, 80, 0, "stem"),
        (2, 28, 63, "lengths"),
        (2, 29, 3, "structure"),
        (2, 35, 1, "probe limit"),
        (2, 68, 0, "number of hashes"),
        (4, 56, 0, "longest range"),
        (4, 58, 1, "longest range"),
        (4, 60, 6, "lump"),
        (4, 63, 1, "reserved"),
        (5, 72, 0, "hashed length"),
        (5, 74, 64, "shift"),
        (5, 83, 0, "number of hashes"),
    ] {
        let message = refusal(file, at, value).to_string();
        assert!(message.contains(expected), "byte {at} of file {file}: {message}");
    }
}

#[test]
fn another_kind_is_named() {
    let errors = [
        (RangeFilter::from_bytes(&FILES[1]).unwrap_err(), "BytesRangeFilter"),
        (BytesRangeFilter::from_bytes(&FILES[2]).unwrap_err(), "PrefixFilter"),
        (PrefixFilter::from_bytes(&FILES[0]).unwrap_err(), "RangeFilter"),
        (RangeFilter::from_bytes(&FILES[4]).unwrap_err(), "ShortRangeFilter"),
        (ShortRangeFilter::from_bytes(&FILES[5]).unwrap_err(), "BytesRangeFilter"),
    ];
    for (error, kind) in errors {
        assert!(matches!(error, Error::WrongKind { found, .. } if found == kind), "{error}");
    }
}

//! What never changes: stored files, key hashes and the exact mixer.
//!
//! A failure here means that a release would lose users' keys. Never change a file or a number in
//! this module to make it pass.

use cqf::{Cqf, ExactCqf};
use rsqf::{BlockedRsqf, Key, Rsqf, Sequence};
use rsqf_tests::filter::{Filter, Hashed};
use rsqf_tests::interpreter::Lockstep;
use rsqf_tests::mixer::Mixer;
use rsqf_tests::program::{Route, Via};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

const SEED: u64 = 0x0123_4567_89ab_cdef;

/// Text, integers and a tuple, and a crowd of hashes that runs into the tail.
fn keys() -> Vec<Box<dyn Key>> {
    let mut keys: Vec<Box<dyn Key>> = vec![Box::new(u128::MAX), Box::new(("tenant", 7))];
    keys.extend(["", "apple", "naïve", "Ångström", "日本語", "🦀"].map(|k| Box::new(k) as _));
    keys.extend((-50..100).map(|k| Box::new(k) as _));
    keys.extend((0..12).map(|i| Box::new(Hashed(u64::MAX - (i << 50))) as _));
    keys
}

/// Each form of counter, up to the largest.
fn count(index: usize) -> u64 {
    *[u64::MAX, 1 << 40, 70_000, 259, 4, 3].get(index).unwrap_or(&(1 + index as u64 % 2))
}

fn membership() -> Rsqf {
    let mut filter = Rsqf::builder(180, 0.001).seed(SEED).grow_to(500).build().unwrap();
    filter.insert_many(&keys()).unwrap();
    filter.insert("apple").unwrap();
    filter
}

fn counting() -> Cqf {
    let mut filter = Cqf::builder(250, 0.001).seed(SEED).build().unwrap();
    keys().iter().enumerate().for_each(|(i, key)| _ = filter.add(key, count(i)).unwrap());
    filter
}

fn exact() -> ExactCqf {
    let mut map = ExactCqf::builder(42, 250).seed(SEED).build().unwrap();
    (0..150).for_each(|i| _ = map.add((i as u64).pow(5), count(i)).unwrap());
    map
}

/// The file must hold what `made` does, answer so on every back end, and be written back the same.
fn assert_opens<F: Filter>(file: &[u8], made: F) {
    let entries = made.entries();
    for route in Route::ALL {
        assert_eq!(F::load(file, route).unwrap(), made);
    }
    let mut loaded = Lockstep::new(F::load(file, Route::Slice).unwrap());
    loaded.look(&entries.iter().map(|entry| entry.0).collect::<Vec<_>>(), Via::Hashes);
    for (filter, backend) in loaded.filters.iter_mut().zip(rsqf_tests::backends()) {
        for &(hash, _) in &entries {
            filter.remove_one(hash, 1);
            filter.add_one(hash, 1).unwrap();
        }
        assert!(filter.bytes() == file, "{backend}");
    }
}

#[test]
fn membership_file() {
    assert_opens(include_bytes!("../golden/rsqf-v1.bin"), membership());
}

/// Lines of bytes and of wider slots, each with a crowd in its spill.
#[test]
fn blocked_files() {
    for (file, rate) in [
        (&include_bytes!("../golden/blocked-bytes-v1.bin")[..], 0.01),
        (include_bytes!("../golden/blocked-wide-v1.bin"), 0.0001),
    ] {
        let mut made = BlockedRsqf::builder(250, rate).seed(SEED).grow_to(500).build().unwrap();
        made.insert_many(&keys()).unwrap();
        (0..60).for_each(|i| made.insert_hash((i / 2) << 52).unwrap());
        assert_opens(file, made);
    }
}

#[test]
fn counting_file() {
    assert_opens(include_bytes!("../golden/cqf-v1.bin"), counting());
}

#[test]
fn exact_file() {
    assert_opens(include_bytes!("../golden/exact-cqf-v1.bin"), exact());
}

/// The numbers come from the C xxHash library, through its Python binding.
#[test]
fn key_hashes() {
    let vectors: [(&dyn Key, [u64; 2]); _] = [
        (&"", [0x2d06_8005_38d3_94c2, 0xcc1c_a35a_1b08_9c5c]),
        (&"naïve 日本語", [0x3bab_a2b3_55df_79e7, 0xf16c_69c7_b20f_3420]),
        (&[7u8; 300], [0x8aec_4a54_14da_d453, 0xcd5e_6ba4_6faa_6e78]),
        (&0u8, [0xc77b_3abb_6f87_acd9, 0x84c4_077b_5ba8_8a78]),
        (&5i32, [0x8e03_e9aa_39aa_a78c, 0x1be9_44fc_238e_1f8d]),
        (&u64::MAX, [0x5111_c7e4_7d78_4413, 0x1c90_f36d_5470_02f0]),
        (&-1i8, [0x3192_ebce_d8da_1530, 0xeba8_1797_b493_cefa]),
        (&u128::MAX, [0x5027_26c7_aab4_8ec9, 0x09d3_8a03_4c2e_bcc0]),
        (&i128::MIN, [0xed5e_57d0_bbc8_9c69, 0xcf69_124c_da14_29c6]),
        (&Ipv4Addr::new(192, 0, 2, 1), [0x2c1c_901e_ed9a_dc4a, 0xa513_e5b3_e55d_cbf8]),
        (&Ipv6Addr::LOCALHOST, [0x4152_418f_75dd_93bb, 0x1d0d_cc4e_72ad_f294]),
        (&("ab", 3), [0xa7bd_bbae_8f39_7d74, 0xc23f_361c_89f5_0535]),
    ];
    for (i, (key, hashes)) in vectors.into_iter().enumerate() {
        assert_eq!([0, SEED].map(|seed| key.hash_key(seed)), hashes, "vector {i}");
        assert_eq!(Rsqf::new(1, 0.1).unwrap().hash(key), hashes[0], "the default seed");
    }
}

/// From the same library, given the bytes that docs/format.md states.
#[test]
fn hashes_of_values_and_sequences() {
    let vectors: [(&dyn Key, [u64; 2]); _] = [
        (&true, [0x2fbc_5935_64db_792e, 0x62da_9b4e_cf9e_94bc]),
        (&'é', [0xf794_0a00_6cf1_0cb3, 0xc318_3389_273d_4dfa]),
        (&0.5f32, [0xe47f_3d83_361a_3b37, 0x920f_0e26_817b_651f]),
        (&-3.0, [0x739c_9adc_3665_2c99, 0x47e7_de6d_224c_2694]),
        (&1e30, [0x4543_82af_f56a_41be, 0x5f83_52df_4ec0_10a5]),
        (&1e300, [0xba1e_8d20_671c_7432, 0xa8fe_095d_aa8e_0181]),
        (&f64::NEG_INFINITY, [0x7118_2757_3c71_4748, 0xc23a_0851_08c0_bcd0]),
        (&f64::NAN, [0xc142_f6f2_3759_c231, 0x6d11_2196_c5e5_24fd]),
        (&None::<u8>, [0xd2f9_7ffa_c72c_6b3d, 0x33e3_5ca5_e4f7_63a3]),
        (&SocketAddr::from(([192, 0, 2, 1], 443)), [0xd97a_cbce_24e4_63d7, 0xbad2_ac48_b18d_96cf]),
        (&Sequence(0..0), [0x2d06_8005_38d3_94c2, 0xcc1c_a35a_1b08_9c5c]),
        (&Sequence(0..100), [0x7273_0061_f5f0_b0ac, 0xe362_ea4e_fd52_6691]),
        (&uuid::Uuid::from_u128(0x0102), [0xe552_ee1a_89a4_c88e, 0xd043_5605_cefd_6475]),
    ];
    for (i, (key, hashes)) in vectors.into_iter().enumerate() {
        assert_eq!([0, SEED].map(|seed| key.hash_key(seed)), hashes, "vector {i}");
    }
}

#[test]
fn exact_mixer() {
    let vectors: [(u32, u64, u64, u64); _] = [
        (1, 0, 0x1, 0x1),
        (1, SEED, 0x1, 0x0),
        (7, 0, 0x64, 0x58),
        (16, SEED, 0xbeef, 0xb341),
        (42, 0, 0x1, 0x2289fe947b5),
        (42, SEED, 0x3ffffffffff, 0x307e600a878),
        (63, SEED, 0x3039, 0x19d2b238bef4ddf3),
        (64, 0, 0x1, 0x9364959128e9190d),
        (64, SEED, 0xffffffffffffffff, 0xcbddb36883e5ca7f),
    ];
    for (bits, seed, key, fingerprint) in vectors {
        assert_eq!(Mixer { bits, seed }.hash(key), fingerprint << (64 - bits));
        // The mixer is private, and shows only in where a key lands: compare with a hashed table.
        let map = ExactCqf::builder(bits, 1).seed(seed).build_from_counts([(key, 1)]).unwrap();
        let width = map.remainder_bits();
        let mut twin = Rsqf::with_slots(64, width).unwrap();
        twin.insert_hash(fingerprint << (64 - bits)).unwrap();
        let [exact, hashed] = [map.to_bytes(), twin.to_bytes()];
        let body = rsqf_tests::damage::body;
        assert_eq!(exact[body(&exact)], hashed[body(&hashed)], "{bits} bits");
    }
}

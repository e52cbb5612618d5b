//! What never changes: stored files, key hashes and the exact mixer.
//!
//! A failure here means that a release would lose users' keys. Never change a file or a number in
//! this module to make it pass.

use cqf::{Cqf, ExactCqf};
use rsqf::{
    BlockedRsqf, BlockedRsqfSet, Key, Rsqf, RsqfMap, ScalableRsqf, ScalableRsqfSet, Sequence,
};
use rsqf_tests::damage::try_file;
use rsqf_tests::files::as_version_1;
use rsqf_tests::filter::{Call, Filter, Hashed, Kind, Make, Reading, Type, uniform};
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

/// Lines of bytes or of wider slots, with a crowd in the spill.
fn blocked(rate: f64) -> BlockedRsqf {
    let mut filter = BlockedRsqf::builder(250, rate).seed(SEED).grow_to(500).build().unwrap();
    filter.insert_many(&keys()).unwrap();
    (0..60).for_each(|i| filter.insert(uniform((i / 2) << 52)).unwrap());
    filter
}

fn map() -> RsqfMap {
    let mut map = RsqfMap::builder(180, 0.02, 11).seed(SEED).grow_to(300).build().unwrap();
    map.insert_many(&[("", 0), ("apple", 2047), ("apple", 5), ("apple", 5), ("日本語", 1)])
        .unwrap();
    map.try_extend((0..150).map(|key| (key, key * key % 2048))).unwrap();
    // These run into the tail.
    (0..12).for_each(|i| map.insert(uniform(u64::MAX - (i << 50)), i).unwrap());
    map
}

/// Keys of its own, and two merged tables. Version 1 let the first of those pass the rate.
fn scalable() -> ScalableRsqf {
    let mut filter = ScalableRsqf::builder(0.001).seed(SEED).build().unwrap();
    filter.insert_many(&["", "apple", "apple", "日本語"]).unwrap();
    filter.try_extend(0..100).and_then(|()| filter.set_rate(0.01)).unwrap();
    for (keys, rate) in [(100..130, 0.01), (130..200, 1e-9)] {
        let mut builder = Rsqf::builder(0, rate).seed(SEED).bulk();
        keys.for_each(|key| builder.push(key).unwrap());
        filter.merge_rsqf(builder.build().unwrap()).unwrap();
    }
    filter
}

fn part() -> ScalableRsqfSet {
    let mut part =
        ScalableRsqfSet::builder(0.001).seed(SEED).build().unwrap().empty_like().unwrap();
    part.insert_many(&keys()).map(|_| part).unwrap()
}

/// The file must hold what `made` does, owned and in place, and answer so on every back end.
#[track_caller]
fn assert_opens(name: &str, file: &[u8], made: &dyn Filter) -> Box<dyn Filter> {
    let (of, hashes) =
        (made.type_of(), Vec::from_iter(made.entries().into_iter().map(|entry| entry.0)));
    for route in Route::ALL {
        assert_eq!(&*of.load(file, route).unwrap(), made, "{name}");
    }
    assert!(of.view(file, false).unwrap().tables() == made.tables(), "{name}");
    let loaded = try_file(of, file).unwrap();
    let mut all = Lockstep::new(&*loaded);
    all.check(0);
    all.look(&hashes, Via::Hashes);
    // Taking each key out and putting it back leaves the same bytes, unless it changes tables.
    for filter in all.filters.iter_mut().filter(|_| of.kind() != Kind::Set && !of.is_scalable()) {
        for &hash in &hashes {
            filter.call(&Call::Remove(hash, 1)).and_then(|_| filter.add_one(hash, 1)).unwrap();
        }
        assert!(as_version_1(&filter.bytes()) == as_version_1(file), "{name}: {filter:?}");
    }
    loaded
}

/// Its promise is the rate that it would have when full, and it opens as a set too.
#[track_caller]
fn assert_version_1(name: &str, file: &[u8], made: &dyn Filter, promised: f64) {
    let facts = assert_opens(name, file, made).facts();
    assert!((facts.promised - promised).abs() <= 1e-6 * promised, "{name}: {facts:?}");
    if made.type_of().kind() == Kind::Copies {
        let set = made.make(&Make::IntoSet).unwrap();
        Route::ALL
            .into_iter()
            .for_each(|route| assert_eq!(&set.type_of().load(file, route).unwrap(), &set));
    }
}

macro_rules! golden {
    ($name:literal) => {
        ($name, &include_bytes!(concat!("../golden/", $name, ".bin"))[..])
    };
}

#[test]
fn files_of_version_1() {
    let share = |keys: u32, bits| f64::from(keys) / 2f64.powi(bits);
    let files: [(_, &dyn Filter, f64); _] = [
        (golden!("rsqf-v1"), &membership(), share(500, 19)),
        (golden!("blocked-bytes-v1"), &blocked(0.01), share(500, 16)),
        (golden!("blocked-wide-v1"), &blocked(0.0001), share(500, 23)),
        (golden!("cqf-v1"), &counting(), share(250, 18)),
        (golden!("exact-cqf-v1"), &exact(), 0.0),
        (golden!("map-v1"), &map(), share(300, 14)),
        (golden!("scalable-v1"), &scalable(), 0.001 + share(30, 12)),
    ];
    files
        .into_iter()
        .for_each(|((name, file), made, promised)| assert_version_1(name, file, made, promised));
}

#[test]
fn files_of_version_2() {
    let files: [(_, &dyn Filter); _] = [
        (golden!("rsqf-v2"), &membership()),
        (golden!("rsqf-set-v2"), &membership().into_set().unwrap()),
        (golden!("blocked-v2"), &blocked(0.0001)),
        (golden!("blocked-set-v2"), &BlockedRsqfSet::from_rsqf(blocked(0.01)).unwrap()),
        (golden!("cqf-v2"), &counting()),
        (golden!("exact-cqf-v2"), &exact()),
        (golden!("map-v2"), &map()),
        (golden!("scalable-v2"), &scalable()),
        (golden!("scalable-set-part-v2"), &part()),
    ];
    for ((name, file), made) in files {
        let loaded = assert_opens(name, file, made);
        assert!(
            loaded.bytes() == file && loaded.facts().promised == made.facts().promised,
            "{name}"
        );
    }
    assert!(Type::Rsqf.load(golden!("rsqf-set-v2").1, Route::Slice).is_err());
}

/// Version 1 had no limit on the copies that a bulk build or a merge made, nor on the rate.
#[test]
fn a_file_of_version_1_with_5000_copies_of_a_key() {
    let (_, file) = golden!("rsqf-copies-v1");
    let mut filter = Rsqf::from_bytes(file).unwrap();
    assert_eq!((filter.count("hot"), filter.promised_rate()), (5000, 1.0));
    assert!(
        filter.shrink_to_fit().is_ok() && filter.remove("hot") && filter.insert("hot").is_err()
    );
    assert_eq!(BlockedRsqf::from_rsqf(&filter).unwrap().entries(), filter.entries());
    assert_eq!(filter.into_set().unwrap().len(), 1);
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
        assert_eq!(Rsqf::new(1, 0.1).unwrap().hash(key).to_bits(), hashes[0], "the default seed");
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
        (&std::path::Path::new("naïve 日本語"), [0x3bab_a2b3_55df_79e7, 0xf16c_69c7_b20f_3420]),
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
        let width = map.as_view().remainder_bits();
        let mut twin = Rsqf::with_slots(64, width).unwrap();
        twin.insert(uniform(fingerprint << (64 - bits))).unwrap();
        let [exact, hashed] = [map.to_bytes(), twin.to_bytes()];
        let body = rsqf_tests::files::body;
        assert_eq!(exact[body(&exact)], hashed[body(&hashed)], "{bits} bits");
    }
}

//! Every implementation of `Key`. Stored filters depend on the hashes, so each is worked out here.

use crate::common::SEED;
use rsqf::Key;
use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[track_caller]
fn hashes_as<K: Key + ?Sized>(key: &K, bytes: &[u8]) {
    let hash: u64 = K::hash_key(key, SEED);
    assert_eq!(hash, xxh3_64_with_seed(bytes, SEED));
}

#[test]
fn bytes_and_text() {
    hashes_as::<[u8]>(b"key", b"key");
    hashes_as::<[u8; 3]>(b"key", b"key");
    hashes_as::<[u8; 0]>(&[], b"");
    hashes_as::<Vec<u8>>(&b"key".to_vec(), b"key");
    hashes_as::<str>("key", b"key");
    hashes_as::<String>(&"key".to_owned(), b"key");
    // Only bytes make a list a key, so these need no suffix.
    hashes_as(&[1, 2, 3], &[1, 2, 3]);
    hashes_as(&[1, 2, 3][..], &[1, 2, 3]);
    hashes_as(&vec![1, 2, 3], &[1, 2, 3]);
}

#[test]
fn addresses() {
    let (short, long) = ([192, 0, 2, 1], *b"sixteen bytes...");
    hashes_as(&Ipv4Addr::from(short), &short);
    hashes_as(&IpAddr::from(short), &short);
    hashes_as(&Ipv6Addr::from(long), &long);
    hashes_as(&IpAddr::from(long), &long);
}

#[test]
fn integers() {
    macro_rules! each {
        ($value:literal as $($type:ty),* => $bytes:expr) => {$(hashes_as::<$type>(&$value, &$bytes);)*};
    }
    let wide = |sign: u8, bits: [u8; 16]| [&[sign][..], &bits].concat();
    each!(100 as u8, u16, u32, u64, u128, usize => 100u64.to_le_bytes());
    each!(100 as i8, i16, i32, i64, i128, isize => 100u64.to_le_bytes());
    each!(-100 as i8, i16, i32, i64, i128, isize => wide(1, (-100i128).to_le_bytes()));
    hashes_as(&u128::MAX, &wide(0, [255; 16]));
}

#[test]
fn pointers() {
    hashes_as::<&str>(&"key", b"key");
    hashes_as::<&mut str>(&"key".to_owned().as_mut_str(), b"key");
    hashes_as::<Box<str>>(&"key".into(), b"key");
    hashes_as::<Rc<str>>(&"key".into(), b"key");
    hashes_as::<Arc<str>>(&"key".into(), b"key");
    hashes_as::<Cow<str>>(&"key".into(), b"key");
    hashes_as::<Box<dyn Key>>(&(Box::new("key") as Box<dyn Key>), b"key");
}

#[test]
fn tuples_of_one_to_twelve() {
    macro_rules! each {
        () => {};
        ($first:literal $($rest:literal)*) => {
            let fields = [$first.hash_key(SEED) $(, $rest.hash_key(SEED))*];
            hashes_as(&($first, $($rest,)*), &fields.map(u64::to_le_bytes).concat());
            each!($($rest)*);
        };
    }
    each!(1u8 "b" 3u16 "d" 5u32 "f" 7u64 "h" 9i8 "j" 11i64 "l");
}

#[test]
fn a_type_of_the_callers() {
    struct Name(&'static str);

    impl Key for Name {
        fn hash_key(&self, seed: u64) -> u64 {
            self.0.hash_key(seed)
        }
    }

    let mut filter = rsqf::Rsqf::new(10, 1e-6).unwrap();
    filter.insert(Name("key")).unwrap();
    assert!(filter.contains("key") && !filter.contains(&Name("other")));
    // `cqf` has the same trait.
    assert_eq!(cqf::Key::hash_key(&Name("key"), 0), filter.hash("key"));
}

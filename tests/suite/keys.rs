//! Which values are one key, and which are not.

use rsqf::{Hashed, Key, Rsqf, Sequence};
use std::borrow::Cow;
use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4};
use std::{rc::Rc, sync::Arc};

fn distinct<const N: usize>(keys: [&dyn Key; N]) -> usize {
    HashSet::from(keys.map(|key| key.hash_key(9))).len()
}

#[test]
fn a_key_is_its_value_whatever_its_type() {
    let (text, address) = (String::from("é"), Ipv4Addr::LOCALHOST);
    let (boxed, cow) = (Box::<str>::from("é"), Cow::Borrowed("é"));
    let (rc, arc) = (Rc::<str>::from("é"), Arc::<[u8]>::from(text.as_bytes()));
    let bytes = text.clone().into_bytes();
    assert_eq!(distinct([&text, &"é", &bytes, b"\xc3\xa9", &boxed, &cow, &rc, &arc]), 1);
    assert_eq!(distinct([&5u64, &5i32, &5u8, &5i128, &5usize, &5isize, &&mut 5u16]), 1);
    assert_eq!(distinct([&-5i8, &-5i64, &-5i128, &-5isize]), 1);
    assert_eq!(distinct([&address, &IpAddr::V4(address)]), 1);
    assert_eq!(distinct([&-1, &u32::MAX, &u64::MAX, &u128::MAX, &(1u128 << 64), &0]), 6);
    assert_eq!(distinct([&("ab", "c"), &("a", "bc"), &"abc", &("abc",), &("c", "ab")]), 5);

    let filter = Rsqf::from_keys([&text as &dyn Key, &5u64], 1e-9).unwrap();
    assert!(filter.contains(text.as_bytes()) && filter.contains(5i32) && !filter.contains(6));
}

#[test]
fn a_whole_float_is_its_integer() {
    assert_eq!(distinct([&1, &1.0, &1f32, &true, &Some(1.0)]), 1);
    assert_eq!(distinct([&0, &0.0, &-0.0, &false]), 1);
    for power in 0..127 {
        for whole in [1i128 << power, -1 << power, (3 << power.min(125)) >> 1] {
            assert_eq!(distinct([&whole, &(whole as f64), &(whole as f32)]), 1, "{whole}");
        }
    }
    assert_eq!(distinct([&i128::MIN, &(i128::MIN as f64)]), 1);
    // The casts that saturate must not make these one.
    assert_eq!(
        distinct([&i64::MAX, &2f64.powi(63), &i128::MAX, &2f64.powi(127), &f64::INFINITY]),
        5
    );
    assert_eq!(distinct([&f64::NAN, &-f64::NAN, &f32::NAN, &f64::from_bits(u64::MAX)]), 1);
    assert_eq!(
        distinct([&0, &f64::NAN, &0.5, &0.5f64.to_bits(), &0.1, &0.1f32, &f64::MIN_POSITIVE]),
        7
    );
}

#[test]
fn wrappers_keep_their_meaning() {
    let (socket, text) = (SocketAddrV4::new(Ipv4Addr::LOCALHOST, 80), bytes::Bytes::from("é"));
    assert_eq!(distinct([&'é', &"é", &text, &bytes::BytesMut::from("é"), &Some(Some("é"))]), 1);
    assert_eq!(distinct([&None::<u8>, &None::<&str>, &Some(None::<f32>)]), 1);
    assert_eq!(distinct([&None::<u8>, &"", &0, &Sequence([None::<u8>])]), 4);
    assert_eq!(distinct([&socket, &SocketAddr::V4(socket), &(Ipv4Addr::LOCALHOST, 80)]), 1);
    assert_eq!(distinct([&uuid::Uuid::from_bytes([7; 16]), &[7u8; 16]]), 1);
    assert_eq!(distinct([&Sequence([1, 2, 3]), &(1, 2.0, 3u8), &Sequence(&vec![1u64, 2, 3])]), 1);
    let lengths: HashSet<_> = (0..100).map(|len| Sequence(vec![0; len]).hash_key(9)).collect();
    assert_eq!(lengths.len(), 100);
    assert_eq!(
        distinct([&Hashed(("ab", "c")), &Hashed(("a", "bc")), &Hashed(()), &Hashed([1])]),
        4
    );
    assert_ne!(Hashed(()).hash_key(1), Hashed(()).hash_key(2));
}

#[test]
fn paths_that_are_equal_are_one_key() {
    use std::ffi::OsStr;
    use std::path::{Path, PathBuf};
    let (tidy, owned) = (Path::new("a/b"), PathBuf::from("a").join("b"));
    assert_eq!(distinct([&"a/b", &OsStr::new("a/b"), &tidy, &owned, &Path::new("a//./b/")]), 1);
    let others = ["/a/b", "./a/b", "a/b/..", "ab", "", "/"].map(Path::new);
    assert_eq!(distinct(others.each_ref().map(|path| path as &dyn Key)), 6);
    assert_eq!(distinct([&"/", &Path::new("//"), &Path::new("/.")]), 1);
    assert_eq!(distinct([&tidy, &OsStr::new("a//b")]), 2);
}

//! Checks that name the type of a result, and the calls that several filters share.

use rsqf::Error;
use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};

pub const CAPACITY: usize = 1000;
pub const MAX_CAPACITY: usize = 4000;
/// Low enough that no absent key of these tests is taken for a present one.
pub const RATE: f64 = 1e-6;
pub const SEED: u64 = 7;

#[track_caller]
pub fn is<T: PartialEq + Debug>(found: T, expected: T) {
    assert_eq!(found, expected);
}

#[track_caller]
pub fn ok<T>(result: Result<T, Error>) -> T {
    result.unwrap()
}

pub trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

pub fn items<T>(iterator: impl Iterator<Item = T> + AutoTraits) -> Vec<T> {
    iterator.collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

/// The answers of a batch call that is given `N` keys.
pub fn answers<T: Copy + Default, const N: usize>(ask: impl FnOnce(&mut [T])) -> [T; N] {
    let mut answers = [T::default(); N];
    ask(&mut answers);
    answers
}

/// A hash as a filter with fingerprints of `bits` gives it back.
pub fn cut(hash: u64, bits: u32) -> u64 {
    hash & u64::MAX << (64 - bits)
}

pub fn portable() -> rsqf::Backend {
    "portable".parse().unwrap()
}

/// For any filter or view with a few keys, made with `CAPACITY`, `MAX_CAPACITY` and `SEED`.
macro_rules! settings {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        is::<bool>($type::is_empty(filter), false);
        is::<usize>($type::capacity(filter), CAPACITY);
        is::<usize>($type::max_capacity(filter), MAX_CAPACITY);
        is::<u64>($type::seed(filter), SEED);
        // 4,000 keys at `RATE` need 32 bits, and exact maps are given as many.
        is::<u32>($type::fingerprint_bits(filter), 32);
        let bytes: usize = $type::memory_bytes(filter);
        assert!(bytes < 1 << 24);
        is::<rsqf::Backend>($type::backend(filter), rsqf::Backend::default());
        ok::<()>($type::validate(filter));
        assert!(!format!("{filter:?}").is_empty());
    }};
}

/// The same for `$type`, which is `$owned` or `$view`, with the calls that shared filters lack.
macro_rules! table_calls {
    ($type:ident, $owned:ident, $view:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        settings!($type, filter);
        let slots: usize = $type::slots(filter);
        let remainder_bits: u32 = $type::remainder_bits(filter);
        assert!(slots >= CAPACITY && (slots as u64) << remainder_bits >= 1 << 32);

        let bytes: Vec<u8> = $type::to_bytes(filter);
        is::<usize>($type::stored_len(filter), bytes.len());
        assert_eq!(ok::<Vec<u8>>($type::try_to_bytes(filter)), bytes);
        let mut written = Vec::new();
        let result: std::io::Result<()> = $type::write_to(filter, &mut written);
        assert!(result.is_ok() && written == bytes);

        let owned = ok::<$owned>($owned::from_bytes(&bytes[..]));
        let read: std::io::Result<$owned> = $owned::read_from(&bytes[..]);
        let parsed: $owned = serde_json::from_str(&serde_json::to_string(filter).unwrap()).unwrap();
        assert!(*filter == owned && *filter == read.unwrap() && *filter == parsed);
        assert!(*filter == ok::<$view>($view::new(&bytes[..])));
        assert!(*filter == ok::<$view>($view::new_unverified(&bytes[..])));
        let views: [$view; 2] = [$type::as_view(filter), <$view as From<&$type>>::from(filter)];
        assert!(views.iter().all(|view| *view == owned));

        let mut copy: $type = <$type as Clone>::clone(filter);
        ok::<()>($type::set_backend(&mut copy, portable()));
        assert!(copy.backend() == portable() && copy == *filter);
    }};
}

/// For an owned filter made like those above, where `$size` gives its number of keys.
macro_rules! owner_calls {
    ($type:ident, $size:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        assert!(filter.memory_bytes() > 0);
        let mut copy = ok::<$type>($type::try_clone(filter));
        ok::<()>($type::resize(&mut copy, 2 * CAPACITY));
        assert!(copy.capacity() == 2 * CAPACITY && copy == *filter);
        ok::<()>($type::shrink_to_fit(&mut copy));
        assert!(copy.capacity() == filter.$size() && copy == *filter);
        is::<()>($type::clear(&mut copy), ());
        assert!(copy.is_empty() && copy != *filter);
    }};
}

/// For a shared filter made like those above. It is left empty.
macro_rules! shared_calls {
    ($type:ident, $filter:expr) => {{
        let filter: &$type = $filter;
        settings!($type, filter);
        // With no `Clone` on the filter, this copies the reference.
        let again: &$type = filter.clone();
        assert!(std::ptr::eq(again, filter));
        ok::<()>($type::set_backend(filter, portable()));
        assert_eq!(filter.backend(), portable());
        is::<()>($type::clear(filter), ());
        assert!(filter.is_empty());
    }};
}

/// Every way to merge `$left` and `$right` gives `$sum`.
macro_rules! merges {
    ($type:ident, $view:ident, $left:expr, $right:expr, $sum:expr) => {{
        let (left, right, sum): (&$type, &$type, &$type) = ($left, $right, $sum);
        let view: $view = right.as_view();
        let mut all: [$type; 5] = std::array::from_fn(|_| left.clone());
        ok::<()>($type::merge(&mut all[0], right));
        // The argument is a plain reference, so whatever points to a filter will do.
        ok::<()>($type::merge(&mut all[1], &Box::new(right.clone())));
        ok::<()>($type::merge_all(&mut all[2], [right]));
        ok::<()>($type::merge_all(&mut all[3], [&view]));
        ok::<()>($type::merge_all(&mut all[4], vec![view.clone()]));
        assert!(all.iter().all(|merged| merged == sum));
        assert_eq!(ok::<$type>($type::merged([left, right])), *sum);
        assert_eq!(ok::<$type>($type::merged(&[left.as_view(), view.clone()])), *sum);
        assert_eq!(ok::<$type>($type::merged(vec![left.as_view(), view])), *sum);
    }};
}

/// `$call` gives `$result`, with a filter or a view on each side.
macro_rules! pairings {
    ($type:ident, $view:ident, $call:ident($left:expr, $right:expr) -> $output:ty = $result:expr) => {{
        let (left, right): (&$type, &$type) = ($left, $right);
        let results: [Result<$output, rsqf::Error>; 6] = [
            $type::$call(left, right),
            $type::$call(left, right.as_view()),
            $type::$call(left, &right.as_view()),
            $view::$call(&left.as_view(), right),
            $view::$call(&left.as_view(), right.as_view()),
            $view::$call(&left.as_view(), &right.as_view()),
        ];
        for result in results {
            assert_eq!(result.unwrap(), $result);
        }
    }};
}

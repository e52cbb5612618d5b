//! What other threads may do while a shared filter is written out, and what the file then holds.

use crate::support::batch;
use cqf::{SyncCqf, SyncExactCqf};
use rsqf::{SyncBlockedRsqf, SyncRsqf};
use std::{io, thread};

/// A file that calls `during` before it takes each piece.
struct Interrupted<F>(Vec<u8>, F);

impl<F: FnMut()> io::Write for Interrupted<F> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.1();
        self.0.write(piece)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

const KEYS: u64 = 60_000;

/// `$n` is what a counting filter adds and removes.
macro_rules! check {
    ($module:ident, $filter:expr, $add_many:ident, $add:ident $(, $n:literal)?) => {
        mod $module {
            use super::*;

            /// If the other thread had to wait for the file, this would never end.
            #[test]
            fn threads_work_on_and_the_file_is_of_its_first_moment() {
                let (filter, mut oldest) = ($filter.unwrap(), 0);
                filter.$add_many(&batch(0..KEYS)).unwrap();
                let before = filter.to_bytes();
                let turn_over = |keys: std::ops::Range<u64>| {
                    filter.remove_many(&batch(keys.start + 1..keys.end));
                    filter.remove(keys.start $(, $n)?);
                    filter.$add(keys.start + KEYS $(, $n)?).unwrap();
                    filter.$add_many(&batch(keys.start + KEYS + 1..keys.end + KEYS)).unwrap();
                    assert!(filter.contains(keys.end + KEYS - 1) && !filter.is_empty());
                };
                let mut file = Interrupted(Vec::new(), || {
                    // At first only a few parts of the table change, so that some are read in place.
                    let keys = oldest..oldest + if oldest < 16 { 1 } else { 700 };
                    oldest = keys.end;
                    thread::scope(|scope| _ = scope.spawn(|| turn_over(keys)));
                });
                filter.write_to(&mut file).unwrap();
                assert!(file.0 == before && filter.to_bytes() != before);
                assert!((oldest..oldest + KEYS).all(|key| filter.contains(key)));
                filter.validate().unwrap();
            }

            #[test]
            fn a_file_that_fails_or_panics_leaves_the_filter_free() {
                let filter = $filter.unwrap();
                filter.$add(1 $(, $n)?).unwrap();
                assert!(filter.write_to(&mut [0; 500][..]).is_err());
                let panics = || filter.write_to(Interrupted(Vec::new(), || panic!("a broken file")));
                assert!(thread::scope(|scope| scope.spawn(panics).join()).is_err());
                let memory = filter.memory_bytes();
                let changes = allocation_counter::measure(|| _ = filter.$add(2 $(, $n)?));
                assert_eq!((changes.count_total, filter.memory_bytes()), (0, memory));
                filter.clear();
                assert!(filter.is_empty() && filter.validate().is_ok());
            }

            #[test]
            fn a_filter_that_nobody_changes_is_not_copied() {
                let filter = $filter.unwrap();
                filter.$add_many(&batch(0..KEYS)).unwrap();
                let heap = allocation_counter::measure(|| filter.write_to(io::sink()).unwrap());
                assert!(heap.bytes_max < filter.memory_bytes() as u64 / 8, "{heap:?}");
            }
        }
    };
}

check!(blocked, SyncBlockedRsqf::new(KEYS as usize, 0.01), insert_many, insert);
check!(compact, SyncRsqf::new(KEYS as usize, 0.01), insert_many, insert);
check!(counts, SyncCqf::new(KEYS as usize, 0.01), add_many, add, 1);
check!(exact, SyncExactCqf::new(40, KEYS as usize), add_many, add, 1);

/// A full filter that a thread turns over: a file of more than one moment would pass its capacity, or
/// lack a key between two that it has.
#[test]
fn racing_snapshots_each_hold_one_moment() {
    const LEN: u64 = 2000;
    macro_rules! race {
        ($shared:ident, $to_plain:ident) => {
            let filter = $shared::new(LEN as usize, 1e-9).unwrap();
            filter.insert_many(&batch(0..LEN)).unwrap();
            thread::scope(|scope| {
                let writer = scope.spawn(|| {
                    for key in 0..20 * LEN {
                        assert!(filter.remove(key) && filter.insert(key + LEN).is_ok());
                    }
                });
                for turn in 0.. {
                    let is_last = writer.is_finished();
                    let plain = match turn % 3 {
                        0 => filter.$to_plain(),
                        1 => filter.try_clone().and_then(|copy| copy.$to_plain()),
                        _ => $shared::from_bytes(&filter.to_bytes())
                            .and_then(|copy| copy.$to_plain()),
                    };
                    let plain = plain.unwrap();
                    let first = (0..).find(|&key| plain.contains(key)).unwrap();
                    assert!((first..first + plain.len() as u64).all(|key| plain.contains(key)));
                    assert!((LEN - 1..=LEN).contains(&(plain.len() as u64)));
                    assert!((LEN - 1..=LEN).contains(&(filter.len() as u64)));
                    filter.retain(|_| true).unwrap();
                    if is_last {
                        break;
                    }
                }
            });
        };
    }
    race!(SyncBlockedRsqf, to_blocked_rsqf);
    race!(SyncRsqf, to_rsqf);
}

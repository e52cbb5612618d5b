//! The counter encoding, against the published table written out plainly.

use cqf::encoding::{MAX_LEN, decode, encode, encoded_len, entry_len};

/// The slots for `count` copies of remainder `x`.
pub fn published(x: u64, count: u64, bits: u32) -> Vec<u64> {
    let digits = |mut value: u64, base: u64| {
        let mut digits = vec![value % base];
        while value >= base {
            value /= base;
            digits.insert(0, value % base);
        }
        digits.into_iter().map(|digit| digit + 1 + u64::from(x > 0 && digit + 1 >= x)).collect()
    };
    match (x, count) {
        (_, 0..=2) | (0, 3) => vec![x; count as usize],
        (_, 3) => vec![x, 0, x],
        (0, _) => [vec![0], digits(count - 4, (1 << bits) - 1), vec![0, 0]].concat(),
        _ => {
            let digits: Vec<u64> = digits(count - 3, (1 << bits) - 2);
            [vec![x], vec![0; usize::from(digits[0] > x)], digits, vec![x]].concat()
        }
    }
}

/// Encodes a run of `(remainder, count)`, with remainders ascending and counts above 0, and reads
/// it back.
pub fn check_run(entries: &[(u64, u64)], bits: u32) {
    let mut run = Vec::new();
    for &(remainder, count) in entries {
        let start = run.len();
        encode(remainder, count, bits, |slot| run.push(slot));
        assert_eq!(run[start..], published(remainder, count, bits), "{entries:?} at {bits} bits");
        let len = run.len() - start;
        assert_eq!(encoded_len(remainder, count, bits), len);
        assert!(len <= MAX_LEN);
        // Otherwise a remove could need room, and fail.
        assert!(encoded_len(remainder, count - 1, bits) <= len, "{remainder} {count} {bits}");
    }
    assert_eq!(read(&run, bits), entries, "{run:?} at {bits} bits");
}

/// The entries in any slots at all. Every step must advance, and stay inside them.
pub fn read(mut run: &[u64], bits: u32) -> Vec<(u64, u64)> {
    let mut entries = Vec::new();
    while !run.is_empty() {
        let len = entry_len(|i| run[i], run.len());
        assert!((1..=MAX_LEN).contains(&len));
        let (entry, rest) = run.split_at(len);
        entries.push((entry[0], decode(|i| entry[i], len, bits)));
        run = rest;
    }
    entries
}

/// Any width, any entries, and any slots.
#[derive(arbitrary::Arbitrary, Clone, Debug)]
#[allow(missing_docs)]
pub struct Run {
    pub width: u8,
    /// A remainder and a count, each with a shift that makes small ones likely.
    pub entries: Vec<[(u64, u8); 2]>,
}

impl Run {
    /// The entries must come back, and the same numbers read as slots must not panic.
    pub fn check(&self) {
        let bits = 2 + u32::from(self.width) % 57;
        let number = |(value, shift): (u64, u8)| value >> (shift % 64);
        let slot = |pair| number(pair) % (1 << bits);
        let mut entries: Vec<_> =
            self.entries.iter().map(|&[x, count]| (slot(x), number(count).max(1))).collect();
        entries.sort_unstable();
        entries.dedup_by_key(|entry| entry.0);
        check_run(&entries, bits);
        read(&self.entries.iter().flatten().copied().map(slot).collect::<Vec<_>>(), bits);
    }
}

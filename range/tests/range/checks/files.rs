//! Damaged files: a loader refuses them, or gets a filter on which every call ends.

use super::numbers::ranges;
use super::strings::near;
use fastrand::Rng;
use rsqf_range::{Backend, BytesRangeFilter, Membership, PrefixFilter, RangeFilter};

/// Makes the body's length and the checksum right again.
pub fn reseal(file: &mut [u8]) {
    let Some((covered, checksum)) = file.split_last_chunk_mut::<8>() else { return };
    if let Some(&[.., low, high]) = covered.first_chunk::<8>()
        && let Some(body_len) = covered.len().checked_sub(u16::from_le_bytes([low, high]).into())
        && let Some(field) = covered.get_mut(8..16)
    {
        field.copy_from_slice(&(body_len as u64).to_le_bytes());
    }
    *checksum = xxhash_rust::xxh3::xxh3_64(covered).to_le_bytes();
}

/// A kind of change, an offset that wraps round, and a value.
pub type Edit = (u8, u16, u8);

/// `file` after the edits, with a checksum that hides them.
pub fn damaged(mut file: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for &(kind, at, value) in edits {
        let at = usize::from(at) % file.len();
        match kind % 8 {
            0..3 => file[at] ^= 1 << (value % 8),
            3 | 4 => file[at] = value,
            5 => file[at..].iter_mut().take(8).for_each(|byte| *byte = value),
            6 => file.insert(at, value),
            _ => _ = file.remove(at),
        }
    }
    reseal(&mut file);
    file
}

/// Opens any bytes as each kind, and says whether one accepted them. An accepted file must be the
/// one that its filter writes. Queries start from `numbers` and `strings`.
pub fn try_file(file: &[u8], numbers: &[u64], strings: &[Vec<u8>]) -> bool {
    let mut written = Vec::new();
    if let Ok(mut filter) = RangeFilter::from_bytes(file) {
        let ranges = ranges(numbers, 100);
        let answers = Backend::available().map(|backend| {
            filter.set_backend(backend).unwrap();
            ranges.iter().map(|&range| filter.may_contain(range)).collect::<Vec<_>>()
        });
        assert!(answers.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
        written.push(filter.clone().to_bytes());
    }
    if let Ok(filter) = BytesRangeFilter::from_bytes(file) {
        let mut rng = Rng::with_seed(0);
        for key in strings.iter().step_by(1 + strings.len() / 50) {
            let (a, b) = (near(&mut rng, key), near(&mut rng, key));
            filter.may_contain_prefix(&a);
            filter.may_contain::<&Vec<u8>>(&a..&b);
            filter.may_contain::<&Vec<u8>>(..=&b);
        }
        written.push(filter.clone().to_bytes());
    }
    if let Ok(mut filter) = PrefixFilter::from_bytes(file) {
        ranges(numbers, 20).into_iter().for_each(|range| _ = filter.may_contain(range));
        let counted = filter.membership() == Membership::Quotient;
        // 32-bit targets lower a counting filter's maximum to one that they can reach.
        written.push(if counted && usize::BITS < 64 { file.to_vec() } else { filter.to_bytes() });
        numbers.iter().take(50).for_each(|&key| assert_eq!(filter.remove(key).is_ok(), counted));
        assert_eq!(PrefixFilter::from_bytes(&filter.to_bytes()).unwrap(), filter);
    }
    assert!(written.is_empty() || written == [file], "the file has a second form");
    !written.is_empty()
}

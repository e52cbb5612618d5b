//! Damaged files: a loader refuses them, or gets a filter on which every call ends.

use super::numbers::ranges;
use super::strings::near;
use fastrand::Rng;
use rsqf_range::{Backend, BytesRangeFilter, BytesRangeFilterView, Membership};
use rsqf_range::{PrefixFilter, PrefixFilterView, RangeFilter, RangeFilterView};
use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};
use std::cell::LazyCell;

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

/// The filter in `file`, if there is one. Every loader must agree on that, and `ask` must end on an
/// unverified view whatever it holds, and give the filter's answers if it is whole.
macro_rules! open {
    ($file:ident, $type:ident, $view:ident, $to_owned:ident, |$filter:ident| $ask:expr) => {{
        let loaded = $type::from_bytes($file).ok();
        assert!($view::new($file).ok() == loaded.as_ref().map($view::from));
        let mut rest = $file;
        assert!($type::read_from(&mut rest).ok().filter(|_| rest.is_empty()) == loaded);
        if let Ok($filter) = $view::new_unverified($file) {
            assert_eq!($filter.validate().is_ok(), loaded.is_some());
            assert!($filter.$to_owned().ok() == loaded && $filter.clone().to_bytes() == $file);
            let answers = $ask;
            assert!(loaded.as_ref().is_none_or(|$filter| $ask == answers), "{:?}", $filter);
        } else {
            assert!(loaded.is_none());
        }
        loaded
    }};
}

/// The answers of a filter of numbers, which must be the same in a batch.
macro_rules! answers {
    ($filter:ident, $ranges:expr) => {{
        let mut found = vec![false; $ranges.len()];
        $filter.may_contain_many(&$ranges, &mut found);
        assert!($ranges.iter().map(|&range| $filter.may_contain(range)).eq(found.clone()));
        found
    }};
}

/// The seed, the kind, its fields and the body of a valid file. Both versions have those alike.
fn essence(file: &[u8]) -> [&[u8]; 2] {
    let (body, ending) = (usize::from(file[6]), if file[4] == 2 { 16 } else { 0 });
    [&file[8..body - ending], &file[body..file.len() - 8]]
}

/// Opens any bytes as each kind, and says whether one accepted them. An accepted file must be the
/// one that its filter writes. Queries start from `numbers` and `strings`.
pub fn try_file(file: &[u8], numbers: &[u64], strings: &[Vec<u8>]) -> bool {
    let (mut written, ranges) = (Vec::new(), LazyCell::new(|| ranges(numbers, 60)));
    let ordered = open!(file, RangeFilter, RangeFilterView, to_range_filter, |filter| {
        answers!(filter, ranges[..])
    });
    if let Some(mut filter) = ordered {
        let answers = Backend::available().map(|backend| {
            filter.set_backend(backend).unwrap();
            answers!(filter, ranges[..])
        });
        assert!(answers.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
        written.push(filter.clone().to_bytes());
    }
    let texts =
        open!(file, BytesRangeFilter, BytesRangeFilterView, to_bytes_range_filter, |filter| {
            let mut rng = Rng::with_seed(0);
            let ask = |key: &Vec<u8>| {
                let (a, b) = (near(&mut rng, key), near(&mut rng, key));
                let below = filter.may_contain::<&Vec<u8>>(..=&b);
                [filter.may_contain_prefix(&a), filter.may_contain::<&Vec<u8>>(&a..&b), below]
            };
            strings.iter().step_by(1 + strings.len() / 20).map(ask).collect::<Vec<_>>()
        });
    written.extend(texts.map(|filter| filter.clone().to_bytes()));
    // 32-bit targets lower a maximum capacity to one that they can reach.
    let own_form = |bytes| if usize::BITS < 64 { file.to_vec() } else { bytes };
    let prefixes = open!(file, PrefixFilter, PrefixFilterView, to_prefix_filter, |filter| {
        answers!(filter, ranges[..20])
    });
    if let Some(mut filter) = prefixes {
        let counted = filter.membership() == Membership::Quotient;
        written.push(own_form(filter.to_bytes()));
        numbers.iter().take(50).for_each(|&key| assert_eq!(filter.remove(key).is_ok(), counted));
        assert_eq!(PrefixFilter::from_bytes(&filter.to_bytes()).unwrap(), filter);
    }
    let short =
        open!(file, ShortRangeFilter, ShortRangeFilterView, to_short_range_filter, |filter| {
            let near = numbers.iter().take(30).map(|&key| key.saturating_sub(9)..=key);
            let near: Vec<bool> = near.map(|range| filter.may_contain(range)).collect();
            (near, answers!(filter, ranges[..20]))
        });
    if let Some(mut filter) = short {
        written.push(own_form(filter.to_bytes()));
        for &key in numbers.iter().take(20) {
            filter.remove(key);
            assert!(filter.insert(!key).is_err() || filter.may_contain(!key..=!key));
        }
        filter.validate().unwrap();
    }
    let is_same = |written: &Vec<u8>| essence(written) == essence(file);
    assert!(written.len() <= 1 && written.iter().all(is_same), "the file has a second form");
    !written.is_empty()
}

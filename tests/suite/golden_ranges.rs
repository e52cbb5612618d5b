//! What never changes: stored range filters, and the answers that they give.
//!
//! A failure here means that a release would lose users' keys. Never change a file or a number in
//! this module to make it pass. A builder may come to fit keys differently, so none is compared.

use rsqf_range::{Backend, BytesRangeFilter, PrefixFilter, RangeFilter};

/// Both ends of the span, a dense stretch, bursts, and keys that thin out.
fn numbers() -> Vec<u64> {
    let bursts = (0..300).map(|i| (1 << 40) + ((i / 30) << 30) + i * i);
    let thinning = (1..200u64).map(|i| i.pow(8));
    [0, u64::MAX].into_iter().chain(1000..1100).chain(bursts).chain(thinning).collect()
}

/// One stem, two deep folders, and names that are not ASCII.
fn paths() -> Vec<String> {
    let folders = ["", "naïve/Ångström/2031/quarterly-reports/", "日本語/🦀/a-much-longer-name/x/"];
    let path = |i: usize| format!("/srv/{}{:05}", folders[i % 3], i * i % 99_991);
    (0..1500).map(path).collect()
}

/// Every key must be found. Returns how many ranges at growing distances from them get a yes.
fn ask_numbers(may_contain: impl Fn(u64, u64) -> bool) -> usize {
    let ask = |key: u64| {
        assert!(may_contain(key, key), "{key} was lost");
        let starts = (0..60).step_by(3).filter_map(move |bits| key.checked_add(1 << bits));
        starts.filter(|&start| may_contain(start, start.saturating_add(5))).count()
    };
    numbers().into_iter().map(ask).sum()
}

#[test]
fn range_file() {
    let file = include_bytes!("../golden/range-v1.bin");
    let mut filter = RangeFilter::from_bytes(file).unwrap();
    for backend in Backend::available() {
        filter.set_backend(backend).unwrap();
        assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 5864);
    }
    assert_eq!(filter.to_bytes(), file);
}

#[test]
fn bytes_range_file() {
    let file = include_bytes!("../golden/bytes-range-v1.bin");
    let filter = BytesRangeFilter::from_bytes(file).unwrap();
    let mut maybe = 0;
    for path in paths() {
        assert!(filter.may_contain(path.as_str()..=path.as_str()), "{path} was lost");
        let mut bytes = path.into_bytes();
        while let Some(last) = bytes.pop() {
            assert!(filter.may_contain_prefix(&bytes));
            maybe += usize::from(filter.may_contain_prefix([&bytes[..], &[last + 1]].concat()));
        }
    }
    assert_eq!(maybe, 3322);
    assert_eq!(filter.to_bytes(), file);
}

#[test]
fn prefix_file_on_bloom() {
    let file = include_bytes!("../golden/prefix-bloom-v1.bin");
    let filter = PrefixFilter::from_bytes(file).unwrap();
    assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 1224);
    assert_eq!(filter.to_bytes(), file);
}

#[test]
fn prefix_file_on_counts() {
    let file = include_bytes!("../golden/prefix-quotient-v1.bin");
    let mut filter = PrefixFilter::from_bytes(file).unwrap();
    assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 1224);
    assert_eq!(filter.to_bytes(), file);
    assert!(numbers().into_iter().all(|key| filter.remove(key).unwrap()));
    assert_eq!(numbers().into_iter().filter(|&key| filter.may_contain(key..=key)).count(), 0);
}

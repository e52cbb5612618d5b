//! What never changes: stored range filters, and the answers that they give.
//!
//! A failure here means that a release would lose users' keys. Never change a file or a number in
//! this module to make it pass. A builder may come to fit keys differently, so none is compared.

use rsqf_range::{BytesRangeFilter, PrefixFilter, RangeFilter};
use rsqf_range::{BytesRangeFilterView, PrefixFilterView, RangeFilterView};
use rsqf_range::{ShortRangeFilter, ShortRangeFilterView, f64_key, i64_key};
use rsqf_tests::files::as_version_1;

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
    for backend in rsqf_tests::backends() {
        filter.set_backend(backend).unwrap();
        assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 5864);
    }
    assert_eq!(as_version_1(&filter.to_bytes()), file);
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
    assert_eq!(as_version_1(&filter.to_bytes()), file);
}

#[test]
fn prefix_file_on_bloom() {
    let file = include_bytes!("../golden/prefix-bloom-v1.bin");
    let filter = PrefixFilter::from_bytes(file).unwrap();
    assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 1224);
    assert_eq!(as_version_1(&filter.to_bytes()), file);
}

#[test]
fn prefix_file_on_counts() {
    let file = include_bytes!("../golden/prefix-quotient-v1.bin");
    let mut filter = PrefixFilter::from_bytes(file).unwrap();
    assert_eq!(ask_numbers(|first, last| filter.may_contain(first..=last)), 1224);
    assert_eq!(as_version_1(&filter.to_bytes()), file);
    assert!(numbers().into_iter().all(|key| filter.remove(key).unwrap()));
    assert_eq!(numbers().into_iter().filter(|&key| filter.may_contain(key..=key)).count(), 0);
}

/// Few keys in each of many folders with long names.
fn deep_paths() -> Vec<String> {
    let folder = |i: u64| (i % 150 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 16;
    (0..900).map(|i| format!("/srv/{:012x}/{:05}", folder(i), i * i % 99_991)).collect()
}

/// Every key must be found. Returns how many of their prefixes get a yes with the last byte raised.
fn ask_prefixes(paths: Vec<String>, filter: BytesRangeFilterView<'_>) -> usize {
    let mut maybe = 0;
    for path in paths {
        assert!(filter.may_contain(path.as_str()..=path.as_str()), "{path} was lost");
        let mut bytes = path.into_bytes();
        while let Some(last) = bytes.pop() {
            assert!(filter.may_contain_prefix(&bytes));
            maybe += usize::from(filter.may_contain_prefix([&bytes[..], &[last + 1]].concat()));
        }
    }
    maybe
}

#[test]
fn released_files_open_as_views() {
    let view = RangeFilterView::new(include_bytes!("../golden/range-v1.bin")).unwrap();
    assert_eq!(ask_numbers(|first, last| view.may_contain(first..=last)), 5864);
    let view = BytesRangeFilterView::new(include_bytes!("../golden/bytes-range-v1.bin")).unwrap();
    assert_eq!(ask_prefixes(paths(), view), 3322);
    let bloom = include_bytes!("../golden/prefix-bloom-v1.bin");
    for file in [&bloom[..], include_bytes!("../golden/prefix-quotient-v1.bin")] {
        let view = PrefixFilterView::from_owner(file).unwrap();
        assert_eq!(ask_numbers(|first, last| view.may_contain(first..=last)), 1224);
    }
}

#[test]
fn bytes_range_file_with_hashed_prefixes() {
    let file = include_bytes!("../golden/bytes-range-hashed-v1.bin");
    let filter = BytesRangeFilter::from_bytes(file).unwrap();
    assert_eq!((file[24], ask_prefixes(deep_paths(), filter.as_view())), (11, 13491));
    assert_eq!(as_version_1(&filter.to_bytes()), file);
}

#[test]
fn short_range_file() {
    let file = include_bytes!("../golden/short-range-v1.bin");
    let mut view = ShortRangeFilterView::new(file).unwrap();
    for backend in rsqf_tests::backends() {
        view.set_backend(backend).unwrap();
        assert_eq!(ask_numbers(|first, last| view.may_contain(first..=last)), 357);
    }
    let mut filter = ShortRangeFilter::from_bytes(file).unwrap();
    assert_eq!((filter.max_range_len(), filter.seed(), filter.max_capacity()), (100, 7, 1000));
    assert_eq!(as_version_1(&filter.to_bytes()), file);
    assert!(numbers().into_iter().all(|key| filter.remove(key)) && filter.is_empty());
    filter.insert_many(&numbers()).unwrap();
    assert_eq!(as_version_1(&filter.to_bytes()), file);
}

/// These are the files of version 1, as this version writes them.
#[test]
fn files_of_version_2() {
    macro_rules! check {
        ($type:ident, $view:ident, $name:literal) => {{
            let old =
                $type::from_bytes(include_bytes!(concat!("../golden/", $name, "-v1.bin"))).unwrap();
            let file = include_bytes!(concat!("../golden/", $name, "-v2.bin"));
            assert!(
                $type::from_bytes(file).unwrap().to_bytes() == file
                    && $view::new(file).unwrap() == old
            );
        }};
    }
    check!(RangeFilter, RangeFilterView, "range");
    check!(BytesRangeFilter, BytesRangeFilterView, "bytes-range");
    check!(BytesRangeFilter, BytesRangeFilterView, "bytes-range-hashed");
    check!(PrefixFilter, PrefixFilterView, "prefix-bloom");
    check!(PrefixFilter, PrefixFilterView, "prefix-quotient");
    check!(ShortRangeFilter, ShortRangeFilterView, "short-range");
}

#[test]
fn converted_keys() {
    assert_eq!([-2, 3].map(i64_key), [0x7fff_ffff_ffff_fffe, 0x8000_0000_0000_0003]);
    let keys = [0x4010_0000_0000_0000, 1 << 63, 0xbff0_0000_0000_0000, 0xfff0_0000_0000_0001];
    assert_eq!([-1.0, -0.0, 1.0, f64::NAN].map(f64_key), keys);
}

#[test]
fn serde_carries_the_files() {
    macro_rules! check {
        ($type:ident, $name:literal) => {
            let file = include_bytes!(concat!("../golden/", $name));
            let filter = $type::from_bytes(file).unwrap();
            let mut binary = postcard::to_allocvec(&filter.as_view()).unwrap();
            assert!(binary.ends_with(&filter.to_bytes()));
            assert_eq!(postcard::from_bytes::<$type>(&binary).unwrap(), filter);
            binary[100] ^= 1;
            assert!(postcard::from_bytes::<$type>(&binary).is_err());
            let json = serde_json::to_string(&filter).unwrap();
            assert_eq!(serde_json::from_str::<$type>(&json).unwrap(), filter);
        };
    }
    check!(RangeFilter, "range-v1.bin");
    check!(BytesRangeFilter, "bytes-range-hashed-v1.bin");
    check!(PrefixFilter, "prefix-quotient-v1.bin");
    check!(ShortRangeFilter, "short-range-v1.bin");
}

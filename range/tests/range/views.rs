//! Each filter's view, stream and length. `checks::files` holds their answers to the filter's.

use crate::checks::strings::deep;
use rsqf_range::{BytesRangeFilter, BytesRangeFilterView, Membership, PrefixFilter};
use rsqf_range::{PrefixFilterView, RangeFilter, RangeFilterView};
use rsqf_range::{ShortRangeFilter, ShortRangeFilterView};
use std::sync::Arc;

macro_rules! view_test {
    ($name:ident, $type:ident, $view:ident, $filter:expr) => {
        #[test]
        fn $name() {
            fn shorten<'short, 'long: 'short>(view: $view<'long>) -> $view<'short> {
                view
            }
            fn sendable<T: Send + Sync + 'static>(value: T) -> T {
                value
            }

            // A view may be dropped after its bytes.
            let view;
            let filter: $type = $filter.unwrap();
            let bytes = filter.to_bytes();
            let shifted = [&[0], &bytes[..]].concat();
            view = shorten($view::new(&shifted[1..]).unwrap());
            assert!(view == filter && view == filter.as_view() && view.to_bytes() == bytes);
            assert_eq!([filter.stored_len(), view.stored_len()], [bytes.len(); 2]);
            assert!(
                view.memory_bytes() <= bytes.len() / 100 && filter.as_view().memory_bytes() == 0
            );

            let owner: Arc<[u8]> = bytes.clone().into();
            let kept = sendable($view::from_owner(owner.clone()).unwrap()).clone();
            let unverified = $view::from_owner_unverified(owner.clone()).unwrap().clone();
            assert!(kept == filter && unverified == filter && Arc::strong_count(&owner) == 3);
            drop((kept, unverified));
            assert_eq!(Arc::strong_count(&owner), 1);
            assert!($view::from_owner(shifted.clone()).is_err());

            let mut stream = Vec::new();
            filter.write_to(&mut stream).and_then(|()| view.write_to(&mut stream)).unwrap();
            let mut rest = &stream[..stream.len() - 1];
            let read = $type::read_from(&mut rest).unwrap();
            assert!(read == filter && rest == &bytes[..bytes.len() - 1]);
            assert_eq!(read.memory_bytes(), $type::from_bytes(&bytes).unwrap().memory_bytes());
            let cut = $type::read_from(rest).unwrap_err();
            assert_eq!(cut.kind(), std::io::ErrorKind::UnexpectedEof);
        }
    };
}

fn keys() -> Vec<u64> {
    (0..3000u64).map(|i| i.pow(5)).collect()
}

fn prefixes(membership: Membership) -> Result<PrefixFilter, rsqf_range::Error> {
    PrefixFilter::builder(40.0).lengths(&[32, 60]).membership(membership).build(&keys())
}

view_test!(ordered, RangeFilter, RangeFilterView, RangeFilter::from_keys(&keys(), 12.0));
view_test!(
    short,
    ShortRangeFilter,
    ShortRangeFilterView,
    ShortRangeFilter::from_keys(&keys(), 32, 0.01)
);
view_test!(bloom, PrefixFilter, PrefixFilterView, prefixes(Membership::Bloom));
view_test!(counted, PrefixFilter, PrefixFilterView, prefixes(Membership::Quotient));
view_test!(
    strings,
    BytesRangeFilter,
    BytesRangeFilterView,
    BytesRangeFilter::from_keys(&deep(1, 900), 200.0)
);
view_test!(
    hashed,
    BytesRangeFilter,
    BytesRangeFilterView,
    BytesRangeFilter::from_keys(&deep(1, 900), 16.0)
);

#[test]
#[should_panic = "a batch of 2 keys needs a slice of the same length"]
fn a_batch_needs_a_place_for_each_answer() {
    RangeFilter::from_keys(&[], 10.0).unwrap().may_contain_many(&[1..2, 3..4], &mut [false]);
}

//! What the compiler lets callers do with each type: its traits, its variance and its dropping.

use crate::common::*;
use cqf::{Cqf, CqfView, ExactCqf, ExactCqfView, SyncCqf, SyncExactCqf};
use rsqf::{Backend, Error, Rsqf, RsqfView, SyncRsqf};
use rsqf_range::{Answer, BytesRangeFilter, Membership, PrefixBuilder, PrefixFilter};
use rsqf_range::{RangeFilter, Recorder, Workload};
use serde::{Serialize, de::DeserializeOwned};
use std::any::TypeId;
use std::fmt::{Debug, Display};
use std::hash::Hash;

/// Compiles only if each type has the auto traits, `Debug` and those bounds.
macro_rules! have {
    ([$($bounds:tt)*] $($type:ty),*) => {
        const _: () = {
            fn has<T: AutoTraits + Debug + $($bounds)*>() {}
            fn for_any_lifetime<'a>() {
                $(has::<$type>();)*
            }
        };
    };
}

have!([Clone + Eq + Serialize + DeserializeOwned + 'static] Rsqf, Cqf, ExactCqf);
have!([Clone + Eq + Serialize] RsqfView<'a>, CqfView<'a>, ExactCqfView<'a>);
have!(['static] SyncRsqf, SyncCqf, SyncExactCqf);
have!([Copy + 'static] rsqf::Builder, cqf::Builder, cqf::ExactBuilder);
have!([Clone + 'static] rsqf::BulkBuilder, cqf::BulkBuilder, PrefixBuilder, Recorder);
have!([Clone + Eq + 'static] RangeFilter, BytesRangeFilter, PrefixFilter);
have!([Copy + Eq + 'static] Answer);
have!([Copy + Eq + Hash + 'static] Workload);
have!([Copy + Eq + Hash + Default + 'static] Membership);
have!([Copy + Eq + Hash + Default + Display + std::str::FromStr<Err = Error> + 'static] Backend);
have!([Clone + PartialEq + std::error::Error + 'static] Error);

#[test]
fn the_crates_share_one_error_and_one_back_end() {
    assert_eq!(TypeId::of::<(cqf::Error, cqf::Backend)>(), TypeId::of::<(Error, Backend)>());
    assert_eq!(
        TypeId::of::<(rsqf_range::Error, rsqf_range::Backend)>(),
        TypeId::of::<(Error, Backend)>()
    );
}

/// A caller may implement its own trait for each type, so no two may become one.
trait Own {}

macro_rules! distinct {
    ($($type:ty),*) => {$(impl Own for $type {})*};
}

distinct!(Rsqf, Cqf, ExactCqf, RsqfView<'_>, CqfView<'_>, ExactCqfView<'_>);
distinct!(SyncRsqf, SyncCqf, SyncExactCqf, rsqf::BulkBuilder, cqf::BulkBuilder);
distinct!(rsqf::Builder, cqf::Builder, cqf::ExactBuilder);

macro_rules! view_test {
    ($name:ident, $view:ident, $filter:expr) => {
        #[test]
        fn $name() {
            fn shorten<'short, 'long: 'short>(view: $view<'long>) -> $view<'short> {
                view
            }
            fn copy<'a>(view: &$view<'a>) -> $view<'a> {
                view.clone()
            }
            fn equal<'a, 'b>(a: &$view<'a>, b: &$view<'b>) -> bool {
                a == b
            }

            // The views are dropped after the bytes, which a `Drop` over their lifetime would forbid.
            let (view, mut views);
            let filter = $filter.unwrap();
            let bytes = filter.to_bytes();
            view = $view::new(&bytes).unwrap();
            views = Vec::new();
            views.push(shorten(copy(&view)));
            assert!(equal(&view, &views[0]) && view == filter && filter == view);
        }
    };
}

view_test!(a_membership_view_borrows_lightly, RsqfView, Rsqf::from_keys([1u64], RATE));
view_test!(a_counting_view_borrows_lightly, CqfView, Cqf::from_keys([1u64], RATE));
view_test!(an_exact_view_borrows_lightly, ExactCqfView, ExactCqf::from_keys(20, [1]));

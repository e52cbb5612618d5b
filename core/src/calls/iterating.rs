//! Named iterators.

/// The traits of an iterator that wraps [`Items`](rsqf_kernel::Items) in its field `items`, and
/// `IntoIterator` for a filter, its view, and references to both.
///
/// `$start` makes one from a store, and `$convert` turns each entry into an item.
#[macro_export]
macro_rules! iterator_calls {
    ($iter:ident of $item:ty, $owned:ident, $view:ident, $start:expr, |$this:pat_param| $convert:expr) => {
        impl Iterator for $iter<'_> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                let $this = &*self;
                let convert = $convert;
                self.items.next().map(convert)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.items.size_hint()
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, start: B, step: F) -> B {
                let $this = &self;
                let convert = $convert;
                self.items.map(convert).fold(start, step)
            }
        }

        /// A damaged unverified view may give fewer.
        impl ExactSizeIterator for $iter<'_> {}

        impl ::core::iter::FusedIterator for $iter<'_> {}

        impl ::core::fmt::Debug for $iter<'_> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(stringify!($iter)).field("len", &self.len()).finish_non_exhaustive()
            }
        }

        impl IntoIterator for $owned {
            type Item = $item;
            type IntoIter = $iter<'static>;

            fn into_iter(self) -> $iter<'static> {
                $start(self.store)
            }
        }

        impl<'a> IntoIterator for $view<'a> {
            type Item = $item;
            type IntoIter = $iter<'a>;

            fn into_iter(self) -> $iter<'a> {
                $start(self.store)
            }
        }

        impl<'a> IntoIterator for &'a $owned {
            type Item = $item;
            type IntoIter = $iter<'a>;

            fn into_iter(self) -> $iter<'a> {
                self.as_view().into_iter()
            }
        }

        impl<'a> IntoIterator for &'a $view<'_> {
            type Item = $item;
            type IntoIter = $iter<'a>;

            fn into_iter(self) -> $iter<'a> {
                self.as_view().into_iter()
            }
        }
    };
}

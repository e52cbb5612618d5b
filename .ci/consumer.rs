//! A stranger's program. `.ci/package` builds it outside the checkout.

use cqf::{Cqf, ExactCqf};
use rsqf::{Backend, Error, Rsqf, RsqfView};
use rsqf_range::RangeFilter;

fn main() -> Result<(), Error> {
    let keys: Vec<u64> = (0..10_000).map(|i| i * 1_000_003).collect();
    let bytes = Rsqf::from_keys(&keys, 0.01)?.to_bytes();
    for backend in Backend::available() {
        let mut view = RsqfView::new(&bytes)?;
        view.set_backend(backend)?;
        assert!(keys.iter().all(|key| view.contains(key)));
    }

    let words = Cqf::from_keys("to be or not to be".split(' '), 0.001)?;
    assert_eq!(words.count("be"), 2);
    assert_eq!(ExactCqf::from_keys(8, [7, 7])?.iter().collect::<Vec<_>>(), [(7, 2)]);

    let ranges = RangeFilter::from_keys(&keys, 16.0)?;
    assert!(keys.iter().all(|&key| ranges.may_contain(key..key + 10)));

    println!("the program ran on {}", Backend::default());
    Ok(())
}

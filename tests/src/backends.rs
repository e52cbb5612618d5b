//! The back ends that the tests compare.

use rsqf::Backend;

/// All that this CPU can run. Emulators are slow, so `RSQF_TEST_BACKENDS` may name fewer, with
/// commas between them.
pub fn backends() -> impl Iterator<Item = Backend> {
    let named: Option<Vec<Backend>> = std::env::var("RSQF_TEST_BACKENDS")
        .map(|names| names.split(',').map(|name| name.parse().unwrap()).collect())
        .ok();
    named.unwrap_or_else(|| Backend::available().collect()).into_iter()
}

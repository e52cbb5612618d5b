//! The test suite. Each module opens with what it checks.
//!
//! No test reads a clock: costs are checked through allocations, and the slots that inserts walk.
#![forbid(unsafe_code)]

extern crate alloc;

mod arguments;
mod batches;
mod blocked;
mod combining;
mod counting;
mod differential;
mod encoding;
mod features;
mod files;
mod golden;
mod golden_ranges;
mod growth;
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod interleavings;
mod keys;
mod maps;
mod membership;
mod merging;
mod order;
mod promises;
mod scalable;
mod seeds;
mod sizes;
mod snapshots;
mod streams;
mod support;
mod threads;
mod threads_blocked;

use rsqf::{Backend, Rsqf};

/// CI names the back end that each emulated CPU must get.
#[test]
fn default_backend() {
    let chosen = Rsqf::new(1, 0.1).unwrap().backend();
    assert_eq!(chosen, Backend::default());
    if let Ok(expected) = std::env::var("RSQF_EXPECT_BACKEND") {
        assert_eq!(chosen.to_string(), expected);
    } else {
        let suits = |backend: &Backend| backend.to_string() != "avx2-bmi2" || fast_pdep();
        assert_eq!(Some(chosen), Backend::available().filter(suits).last());
    }
}

/// PDEP is microcoded on AMD before family 19h, and on Hygon.
fn fast_pdep() -> bool {
    #[cfg(target_arch = "x86_64")]
    {
        let cpu = raw_cpuid::CpuId::new();
        let (vendor, model) = (cpu.get_vendor_info().unwrap(), cpu.get_feature_info().unwrap());
        !matches!(vendor.as_str(), "AuthenticAMD" | "HygonGenuine")
            || model.base_family_id() + model.extended_family_id() >= 0x19
    }
    #[cfg(not(target_arch = "x86_64"))]
    false
}

//! The test suite. docs/testing.md says what each module is for.

mod differential;
mod support;

use rsqf::{Backend, Rsqf};

/// CI names the back end that each emulated CPU must get.
#[test]
fn default_backend() {
    let chosen = Rsqf::new(1, 0.1).unwrap().backend();
    assert_eq!(chosen, Backend::default());
    if let Ok(expected) = std::env::var("RSQF_EXPECT_BACKEND") {
        assert_eq!(chosen.to_string(), expected);
    } else {
        let usable = Backend::available().filter(|b| b.to_string() != "avx2-bmi2" || fast_pdep());
        assert_eq!(Some(chosen), usable.last());
    }
}

/// PDEP is microcoded on AMD before family 19h, and on Hygon.
#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe, reason = "CPUID is unsafe to call in older compilers")]
fn fast_pdep() -> bool {
    // SAFETY: every x86-64 CPU has CPUID, with these two leaves.
    let [vendor, model] = [0, 1].map(|leaf| unsafe { std::arch::x86_64::__cpuid(leaf) });
    let family = (model.eax >> 8 & 0xf) + (model.eax >> 20 & 0xff);
    !matches!(&vendor.ebx.to_le_bytes(), b"Auth" | b"Hygo") || family >= 0x19
}

#[cfg(not(target_arch = "x86_64"))]
fn fast_pdep() -> bool {
    false
}

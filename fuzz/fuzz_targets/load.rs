//! Loading and unverified views: any bytes, and damaged files whose checksum was made right again.
#![no_main]

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};
use rsqf_tests::damage::{Damage, try_file};
use rsqf_tests::layers::files::{reseal_all, try_map, try_scalable};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.starts_with(b"RSQF") {
        let mut file = input.to_vec();
        reseal_all(&mut file);
        try_file::<rsqf::Rsqf>(&file);
        try_file::<rsqf::BlockedRsqf>(&file);
        try_file::<cqf::Cqf>(&file);
        try_file::<cqf::ExactCqf>(&file);
        try_map(&file);
        try_scalable(&file);
    } else if let Ok(damage) = Damage::arbitrary_take_rest(Unstructured::new(input)) {
        damage.check();
    }
});

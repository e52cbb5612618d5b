//! Loading and unverified views: any bytes, and damaged files whose checksum was made right again.
#![no_main]

use libfuzzer_sys::arbitrary::{Arbitrary, Unstructured};
use rsqf_tests::damage::{Damage, try_file};
use rsqf_tests::files::reseal;
use rsqf_tests::filter::Type;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.starts_with(b"RSQF") {
        let mut file = input.to_vec();
        reseal(&mut file);
        Type::ALL.into_iter().for_each(|of| _ = try_file(of, &file));
    } else if let Ok(damage) = Damage::arbitrary_take_rest(Unstructured::new(input)) {
        damage.check();
    }
});

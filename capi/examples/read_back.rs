//! Opens the files that membership.c and counting.cpp wrote, and checks them against filters that
//! Rust builds from the same keys.
//!
//!     cargo run -p rsqf-capi --example read_back keys.rsqf words.rsqf lengths.rsqf text.txt

use cqf::{Cqf, ExactCqf};
use rsqf::Rsqf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let files = env::args_os().skip(1).map(fs::read).collect::<Result<Vec<_>, _>>()?;
    let [keys, words, lengths, text] = &files[..] else {
        return Err("usage: read_back KEYS_FILE WORDS_FILE LENGTHS_FILE TEXT".into());
    };

    let mut expected = Rsqf::new(10_001, 0.01)?;
    (0..10_000).try_for_each(|key| expected.insert(key))?;
    expected.insert("apple")?;
    assert_eq!(Rsqf::from_bytes(keys)?, expected);

    // C's white space has the vertical tab too.
    let spaces = |byte: &u8| byte.is_ascii_whitespace() || *byte == 0x0b;
    let text: Vec<_> = text.split(spaces).filter(|word| !word.is_empty()).collect();
    let mut expected = Cqf::new(text.len(), 0.001)?;
    expected.add_many(&text)?;
    assert_eq!(Cqf::from_bytes(words)?, expected);

    let expected = ExactCqf::from_keys(32, text.iter().map(|word| word.len() as u64))?;
    assert_eq!(ExactCqf::from_bytes(lengths)?, expected);

    println!("all three files hold what Rust builds, with {} words", text.len());
    Ok(())
}

//! Every use of raw memory, on filters small enough for an interpreter:
//! `cargo +nightly miri test -p rsqf --test miri`. It also runs as an ordinary test.

use rsqf::{Backend, BlockedRsqf, BlockedRsqfView, Error, Rsqf, RsqfView};

#[test]
fn filters_work_without_asking_the_cpu() -> Result<(), Error> {
    if cfg!(miri) {
        let names: Vec<_> = Backend::available().map(|backend| backend.to_string()).collect();
        assert_eq!(names, ["portable"]);
    }
    // Enough keys for one whole stage of a batch lookup.
    let keys: Vec<u64> = (0..70).collect();
    for remainder_bits in [8, 11] {
        let mut filter = Rsqf::with_slots(128, remainder_bits)?;
        filter.insert_many(&keys)?;
        let mut found = [false; 70];
        filter.contains_many(&keys, &mut found);
        assert_eq!(found, [true; 70]);

        // A borrowed table has no padding after it, and may lie at any address.
        let bytes = [&[0], &filter.to_bytes()[..]].concat();
        let view = RsqfView::new(&bytes[1..])?;
        assert!(keys.iter().all(|&key| view.contains(key)));
        assert!(view.to_rsqf()?.fingerprints().eq(filter.fingerprints()));

        assert_eq!(filter.remove_many(&keys), keys.len());
        assert_eq!(filter.len(), 0);
    }
    Ok(())
}

#[test]
fn a_view_keeps_its_owner_alive_while_it_is_moved_and_cloned() -> Result<(), Error> {
    let keys = ["ada", "grace"];
    let first = RsqfView::from_owner(Rsqf::from_keys(keys, 0.01)?.to_bytes())?;
    let moved = Box::new(first.clone());
    drop(first);
    let asked = std::thread::spawn(move || keys.map(|key| moved.contains(key)));
    assert_eq!(asked.join().unwrap(), [true; 2]);

    // An array holds its bytes in itself, so moving it would move them.
    struct Inline([u8; 2048], usize);
    impl AsRef<[u8]> for Inline {
        fn as_ref(&self) -> &[u8] {
            &self.0[..self.1]
        }
    }
    let bytes = BlockedRsqf::from_keys(keys, 0.01)?.to_bytes();
    let mut owner = Inline([0; 2048], bytes.len());
    owner.0[..bytes.len()].copy_from_slice(&bytes);
    let views = vec![BlockedRsqfView::from_owner(owner)?; 2];
    assert!(views.into_iter().all(|view| keys.iter().all(|key| view.contains(key))));
    Ok(())
}

#[test]
fn shared_lines_have_no_data_race() -> Result<(), Error> {
    let filter = rsqf::SyncBlockedRsqf::new(60, 0.01)?;
    filter.try_extend(0..50)?;
    std::thread::scope(|scope| {
        scope.spawn(|| (50..60).for_each(|key| filter.insert(key).unwrap()));
        assert!((0..50).all(|key| filter.contains(key)));
        assert!(BlockedRsqf::from_bytes(&filter.to_bytes()).unwrap().len() >= 50);
    });
    assert_eq!(filter.len(), 60);
    Ok(())
}

#[test]
fn a_table_that_would_ask_for_huge_pages_works() -> Result<(), Error> {
    let mut filter = Rsqf::with_slots(1 << 21, 8)?;
    filter.insert("apple")?;
    assert!(filter.contains("apple"));
    Ok(())
}

//! Counts the data blocks that reads fetch under each policy. `--nocapture` shows the tables.

use crate::engine::{Policy, Site, flush, point, range, rows, settings};
use fastrand::Rng;
use slatedb::db_cache::{CachedEntry, CachedKey, DbCache, SplitCache};
use slatedb::instrumented_object_store_stats::REQUEST_COUNT;
use slatedb::{BloomFilterPolicy, Error, WriteBatch};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

const FILES: usize = 8;
const KEYS: usize = FILES * 5_000;
const QUERIES: usize = 400;

/// A cache that keeps all it is given.
#[derive(Default)]
struct Keep(Mutex<HashMap<CachedKey, CachedEntry>>);

type Found = Result<Option<CachedEntry>, Error>;

#[async_trait::async_trait]
impl DbCache for Keep {
    async fn get_block(&self, _: &CachedKey) -> Found {
        unreachable!("it is only used for metadata")
    }

    async fn get_index(&self, key: &CachedKey) -> Found {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    async fn get_filter(&self, key: &CachedKey) -> Found {
        self.get_index(key).await
    }

    async fn get_stats(&self, key: &CachedKey) -> Found {
        self.get_index(key).await
    }

    async fn insert(&self, key: CachedKey, value: CachedEntry) {
        self.0.lock().unwrap().insert(key, value);
    }

    async fn remove(&self, key: &CachedKey) {
        self.0.lock().unwrap().remove(key);
    }

    fn entry_count(&self) -> u64 {
        self.0.lock().unwrap().len() as u64
    }
}

/// Keys made of numbers, in the same order.
struct Workload {
    name: &'static str,
    draw: fn(&mut Rng) -> u64,
    key: fn(u64) -> Vec<u8>,
    /// A scan covers up to this many numbers: about a tenth of the mean gap between keys.
    width: u64,
}

/// The stored numbers, and queries that find none of them.
struct Data {
    stored: Vec<u64>,
    anywhere: Vec<[u64; 2]>,
    after_a_key: Vec<[u64; 2]>,
}

impl Data {
    fn new(workload: &Workload) -> Data {
        let mut random = Rng::with_seed(1);
        let stored: Vec<u64> = (0..KEYS).map(|_| (workload.draw)(&mut random)).collect();
        let sorted = BTreeSet::from_iter(&stored);
        let mut empty_scans = |start: &dyn Fn(&mut Rng) -> u64| {
            let scans = std::iter::repeat_with(|| {
                let start = start(&mut random);
                [start, start + random.u64(1..=workload.width)]
            });
            let empty =
                scans.filter(|[start, end]| sorted.range::<u64, _>(start..=end).count() == 0);
            empty.take(QUERIES).collect()
        };
        let anywhere = empty_scans(&workload.draw);
        let after_a_key = empty_scans(&|random| stored[random.usize(..KEYS)] + 1);
        Data { stored, anywhere, after_a_key }
    }
}

struct Cost {
    /// Reads for scans anywhere, scans just after a key, and gets: absent, just after a key, present.
    reads: [u64; 5],
    filter_bytes: u64,
}

async fn measure(workload: &Workload, data: &Data, policies: Vec<Policy>) -> Cost {
    let (mut site, key) = (Site::new(), workload.key);
    let db = site.builder(settings()).with_filter_policies(policies.clone()).build().await.unwrap();
    for file in data.stored.chunks(KEYS / FILES) {
        let mut batch = WriteBatch::new();
        file.iter().for_each(|&number| batch.put(key(number), [b'v'; 32]));
        db.write(batch).await.unwrap();
        flush(&db).await;
    }
    db.close().await.unwrap();

    // With every filter and index cached, and no block, each ranged read is for a data block.
    let cache = SplitCache::new().with_meta_cache(Some(Arc::new(Keep::default()))).build();
    let builder = site.builder(settings()).with_db_cache(Arc::new(cache), 0);
    let db = builder.with_filter_policies(policies).build().await.unwrap();
    for file in data.stored.chunks(KEYS / FILES) {
        db.get(key(file[0])).await.unwrap().unwrap();
    }
    let so_far = || site.count(REQUEST_COUNT, ("api", "get_range"));
    let mut marks = vec![so_far()];
    for scans in [&data.anywhere, &data.after_a_key] {
        for &[start, end] in scans {
            assert_eq!(rows(db.scan(key(start)..=key(end)).await).await, []);
        }
        marks.push(so_far());
    }
    for scans in [&data.anywhere, &data.after_a_key] {
        for &[start, _] in scans {
            assert_eq!(db.get(key(start)).await.unwrap(), None);
        }
        marks.push(so_far());
    }
    for &number in data.stored.iter().step_by(KEYS / QUERIES) {
        assert!(db.get(key(number)).await.unwrap().is_some());
    }
    marks.push(so_far());

    let manifest = db.manifest();
    assert_eq!(manifest.l0().len(), FILES);
    let filter_bytes = manifest.l0().iter().map(|file| file.sst.info.filter_len).sum();
    db.close().await.unwrap();
    Cost { reads: std::array::from_fn(|i| marks[i + 1] - marks[i]), filter_bytes }
}

async fn compare(workload: Workload) {
    let data = Data::new(&workload);
    let mut table = format!(
        "\n{}: data blocks read by {QUERIES} queries\n\n\
         | Policies | Empty scan | Empty scan after a key | Absent get | Absent get after a key \
         | Present get | Filter bytes |\n|---|---|---|---|---|---|---|\n",
        workload.name
    );
    let mut row = async |name: &str, policies| {
        let cost = measure(&workload, &data, policies).await;
        let reads = cost.reads.map(|reads| reads.to_string()).join(" | ");
        table += &format!("| {name} | {reads} | {} |\n", cost.filter_bytes);
        cost
    };
    let bloom =
        row("Bloom, 10 bits (the default)", vec![Arc::new(BloomFilterPolicy::new(10))]).await;
    let points = row("`PointPolicy`, 1%", vec![point()]).await;
    let ranges = row("`RangePolicy`, 10 bits", vec![range(10.0)]).await;
    row("`RangePolicy`, 16 bits", vec![range(16.0)]).await;
    row("`PointPolicy`, 1%, and `RangePolicy`, 10 bits", vec![point(), range(10.0)]).await;
    println!("{table}");

    let every_file = (FILES * QUERIES) as u64;
    assert!(bloom.reads[0] >= every_file * 99 / 100, "the files must overlap");
    assert!(5 * ranges.reads[0] <= bloom.reads[0]);
    assert!(ranges.filter_bytes <= bloom.filter_bytes * 11 / 10, "the space must be alike");
    assert!(points.reads[2].max(points.reads[3]) <= every_file * 2 / 100);
}

#[tokio::test]
async fn random_ids() {
    compare(Workload {
        name: "Random ids",
        draw: |random| random.u64(..1 << 63),
        key: |id| [&b"row/"[..], &id.to_be_bytes()].concat(),
        width: (1 << 63) / KEYS as u64 / 10,
    })
    .await;
}

#[tokio::test]
async fn timestamps_by_tenant() {
    const DAY: u64 = 86_400_000;
    compare(Workload {
        name: "Timestamps by tenant",
        // A few of the 16 tenants have most of the events.
        draw: |random| (random.u64(..64).pow(2) / 256) << 48 | (20_000 * DAY + random.u64(..DAY)),
        key: |n| format!("tenant/{:04}/event/{}", n >> 48, n % (1 << 48)).into_bytes(),
        width: 16 * DAY / KEYS as u64 / 10,
    })
    .await;
}

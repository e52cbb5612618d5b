// Tests of rsqf_map and rsqf_scalable.

// Checks the calls between a handle and its bytes. It defines test_bytes and test_len for the kind.
#define STORED(kind)                                                                       \
    static uint64_t kind##_test_len(const kind *filter) {                                  \
        rsqf_info info;                                                                    \
        OK(kind##_info(filter, &info));                                                    \
        return info.len;                                                                   \
    }                                                                                      \
    static void kind##_test_bytes(const kind *filter) {                                    \
        rsqf_info info;                                                                    \
        kind *made[4];                                                                     \
        rsqf_filter *plain;                                                                \
        OK(kind##_info(filter, &info));                                                    \
        size_t len = info.stored_len;                                                      \
        unsigned char *bytes = malloc(len);                                                \
        OK(kind##_to_bytes(filter, bytes, len));                                           \
        OK(kind##_from_bytes(bytes, len, &made[0]));                                       \
        OK(kind##_view(bytes, len, &made[1]));                                             \
        OK(kind##_clone(made[1], &made[2]));                                               \
        OK(kind##_view_unverified(bytes, len, &made[3]));                                  \
        FAILS(kind##_clear(made[1]), RSQF_READ_ONLY, "view");                              \
        OK(kind##_merge(made[0], made[1]));                                                \
        OK(kind##_merge_all(made[2], (const kind *[]){filter, made[3]}, 2));               \
        FAILS(kind##_merge(made[0], made[0]), RSQF_INVALID_ARGUMENT, "itself");            \
        for (int i = 0; i < 4; i++) {                                                      \
            CHECK(kind##_test_len(made[i]) == info.len * (i % 2 ? 1 : 2 + i / 2));         \
            OK(kind##_validate(made[i]));                                                  \
            kind##_free(made[i]);                                                          \
        }                                                                                  \
        FAILS(rsqf_filter_view(bytes, len, &plain), RSQF_WRONG_KIND, "open it with");      \
        FAILS(kind##_view(bytes, len - 1, made), RSQF_WRONG_LENGTH, "truncated");          \
        bytes[len - 1] ^= 1;                                                               \
        FAILS(kind##_from_owner(bytes, len, true, free, bytes, made), RSQF_CORRUPT, "sum"); \
    }

STORED(rsqf_map)
STORED(rsqf_scalable)

// Adds each value to the sum for its key.
static void add_up(void *sums, size_t index, uint64_t value) { ((uint64_t *)sums)[index] += value; }

// Drops the value 1, and adds the context's number to the others.
static bool relabel(void *more, uint64_t *value) {
    bool keep = *value != 1;
    *value += *(uint64_t *)more;
    return keep;
}

static void map_pairs(void) {
    rsqf_map *map;
    uint64_t found[2], packs[] = {1, 2, 3, 4}, sums[4] = {0}, mask, apple;
    size_t n;
    bool yes;
    OK(rsqf_hash("apple", 5, RSQF_DEFAULT_SEED, &apple));
    OK(rsqf_map_new(2000, 1e-6, 6, &map));
    OK(rsqf_map_insert_many(map, fruit, packs, 4));
    OK(rsqf_map_insert(map, "apple", 5, 63));
    OK(rsqf_map_insert_hash(map, apple, 0));
    OK(rsqf_map_get(map, "apple", 5, found, 2, &n)); CHECK(n == 3 && found[0] == 0 && found[1] == 1);
    OK(rsqf_map_get_hash(map, apple, NULL, 0, &n)); CHECK(n == 3);
    OK(rsqf_map_get(map, "fig", 3, found, 2, &n)); CHECK(n == 0);
    OK(rsqf_map_mask(map, "apple", 5, &mask)); CHECK(mask == (1ull << 63 | 3));
    OK(rsqf_map_get_many(map, fruit, 4, add_up, sums)); CHECK(sums[0] == 64 && sums[2] == 3);
    OK(rsqf_map_get_hashes(map, &apple, 1, add_up, sums)); CHECK(sums[0] == 128);
    OK(rsqf_map_mask_many(map, fruit, 4, sums)); CHECK(sums[0] == mask && sums[3] == 16);

    OK(rsqf_map_insert_if_absent(map, "apple", 5, 63, &yes)); CHECK(!yes);
    OK(rsqf_map_insert_hash_if_absent(map, apple, 9, &yes)); CHECK(yes);
    OK(rsqf_map_replace(map, "apple", 5, 9, 8, &yes)); CHECK(yes);
    OK(rsqf_map_replace_hash(map, apple, 9, 7, &yes)); CHECK(!yes);
    OK(rsqf_map_remove(map, "apple", 5, 63, &yes)); CHECK(yes);
    OK(rsqf_map_remove_hash(map, apple, 64, &yes)); CHECK(!yes);
    OK(rsqf_map_remove_many(map, fruit + 1, packs + 1, 3, &n)); CHECK(n == 3);
    OK(rsqf_map_mask_hash(map, apple, &mask)); CHECK(mask == 0x103);
    FAILS(rsqf_map_map_values(map, relabel, &(uint64_t){56}), RSQF_INVALID_ARGUMENT, "value is 64");
    OK(rsqf_map_map_values(map, relabel, &(uint64_t){4}));
    OK(rsqf_map_mask_hashes(map, &apple, 1, &mask)); CHECK(mask == 0x1010);

    rsqf_iter *iter;
    rsqf_entry entries[3];
    rsqf_map_prefetch_hash(map, apple);
    OK(rsqf_map_fingerprint(map, "apple", 5, &mask));
    OK(rsqf_map_iter(map, &iter));
    OK(rsqf_iter_next(iter, entries, 3, &n)); CHECK(n == 2 && entries[1].key == mask && entries[1].count == 12);
    rsqf_iter_free(iter);

    FAILS(rsqf_map_insert_hashes(map, values, (uint64_t[]){1, 64}, 2), RSQF_INVALID_ARGUMENT, "at most 63");
    for (int i = 2; i < 1024; i++) OK(rsqf_map_insert_hash(map, apple, 5));
    FAILS(rsqf_map_insert_hash(map, apple, 6), RSQF_TOO_MANY_COPIES, "1024 values");
    CHECK(rsqf_map_test_len(map) == 1024);
    NULL_IS("values", rsqf_map_insert_many(map, fruit, NULL, 1));
    NULL_IS("values", rsqf_map_get_hash(map, apple, NULL, 1, &n));
    NULL_IS("found", rsqf_map_get_many(map, fruit, 1, NULL, NULL));
    NULL_IS("relabel", rsqf_map_map_values(map, NULL, NULL));
    NULL_IS("filter", rsqf_map_get(NULL, "a", 1, found, 2, &n));
    OVERLAPS("values", rsqf_map_get(map, found, 8, found, 2, &n));
    OVERLAPS("out", rsqf_map_get_hash(map, apple, found, 2, (void *)&found[1]));
    OVERLAPS("out", rsqf_map_mask_hashes(map, found, 2, found));
    rsqf_map_free(map);
}

static void map_sizes(void) {
    static uint64_t packs[VALUES];
    rsqf_map *map, *built, *part;
    uint32_t bits;
    uint64_t mask;
    size_t n;
    for (size_t i = 0; i < VALUES; i++) packs[i] = i;
    FAILS(rsqf_map_new(10, 0.01, 33, &map), RSQF_INVALID_ARGUMENT, "value_bits is 33");
    OK(rsqf_map_new_with(0, 1e-6, 12, 7, VALUES, &map));
    OK(rsqf_map_value_bits(map, &bits)); CHECK(bits == 12);
    FAILS(rsqf_map_mask_hash(map, 1, &mask), RSQF_INVALID_ARGUMENT, "at most 6");
    OK(rsqf_map_insert_hashes(map, values, packs, 1000));
    rsqf_map_test_bytes(map);

    OK(rsqf_map_from_hashes(values + 1000, packs + 1000, 100, 0.01, 12, 7, &built));
    FAILS(rsqf_map_merge_within(map, built, 0.01), RSQF_RATE_TOO_HIGH, "limit of 1%");
    OK(rsqf_map_empty_like(map, &part));
    OK(rsqf_map_reserve(part, 100));
    OK(rsqf_map_set_max_capacity(part, 100));
    FAILS(rsqf_map_insert_hashes(part, values, packs, 101), RSQF_FULL, "100");
    OK(rsqf_map_shrink_to_rate(map, 0.001));
    OK(rsqf_map_resize(map, 1200));
    OK(rsqf_map_merge(map, built));
    OK(rsqf_map_shrink_to_fit(map));
    OK(rsqf_map_remove_hashes(map, values, packs, 1100, &n)); CHECK(n == 1100);
    OK(rsqf_map_clear(built));
    CHECK(rsqf_map_test_len(map) == 0 && rsqf_map_test_len(built) == 0);
    rsqf_map_free(map), rsqf_map_free(built), rsqf_map_free(part);
}

static void scalable(void) {
    rsqf_scalable *filter, *other;
    rsqf_filter *plain;
    rsqf_info info;
    bool yes, found[4];
    size_t n;
    FAILS(rsqf_scalable_new(1, &filter), RSQF_INVALID_ARGUMENT, "false_positive_rate");
    OK(rsqf_scalable_new_with(1e-6, 7, &filter));
    OK(rsqf_scalable_insert(filter, "apple", 5));
    OK(rsqf_scalable_insert_if_absent(filter, "apple", 5, &yes)); CHECK(!yes);
    OK(rsqf_scalable_insert_many_if_absent(filter, fruit, 3, &n)); CHECK(n == 2);
    OK(rsqf_scalable_contains_many(filter, fruit, 4, found)); CHECK(found[2] && !found[3]);
    OK(rsqf_scalable_insert_many(filter, fruit, 4));
    OK(rsqf_scalable_remove_many(filter, fruit, 4, &n)); CHECK(n == 4);
    OK(rsqf_scalable_remove(filter, "apple", 5, &yes)); CHECK(yes);
    OK(rsqf_scalable_contains(filter, "apple", 5, &yes)); CHECK(!yes);
    OK(rsqf_scalable_clear(filter));

    OK(rsqf_scalable_insert_hashes(filter, values, 1000));
    OK(rsqf_scalable_insert_hash(filter, values[1000]));
    OK(rsqf_scalable_insert_hash_if_absent(filter, values[1001], &yes)); CHECK(yes);
    OK(rsqf_scalable_insert_hashes_if_absent(filter, values, 2000, &n)); CHECK(n == 998);
    OK(rsqf_filter_from_hashes(values + 1900, 200, 1e-5, 7, &plain));
    OK(rsqf_scalable_merge_filter(filter, plain));
    OK(rsqf_scalable_info(filter, &info));
    CHECK(info.len == 2200 && info.capacity >= 2200 && info.fingerprint_bits == 39 && info.seed == 7);
    CHECK(info.false_positive_rate < 1.1e-5 && info.max_capacity >> 40);
    rsqf_scalable_test_bytes(filter);

    OK(rsqf_scalable_empty_like(filter, &other));
    OK(rsqf_scalable_union_with_filter(other, plain));
    OK(rsqf_scalable_union_with(other, (const rsqf_scalable *[]){filter, filter}, 2));
    CHECK(rsqf_scalable_test_len(other) == 2100);
    OK(rsqf_scalable_remove_hashes(filter, values + 1, 2099, &n)); CHECK(n == 2099);
    OK(rsqf_scalable_shrink_to_fit(filter));
    OK(rsqf_scalable_contains_hashes(filter, values, 2, found)); CHECK(found[0] && !found[1]);
    OK(rsqf_scalable_remove_hash(filter, values[1900], &yes)); CHECK(yes);
    OK(rsqf_scalable_contains_hash(filter, values[1901], &yes)); CHECK(yes);
    rsqf_scalable_free(other);

    OK(rsqf_scalable_new(1e-18, &other));
    FAILS(rsqf_scalable_merge_filter(other, plain), RSQF_INCOMPATIBLE, "seed");
    FAILS(rsqf_scalable_insert_hashes(other, values, 19), RSQF_FULL, "18 keys");
    NULL_IS("other", rsqf_scalable_merge_filter(other, NULL));
    NULL_IS("filter", rsqf_scalable_union_with_filter(NULL, plain));
    rsqf_scalable_free(filter), rsqf_scalable_free(other), rsqf_filter_free(plain);
}

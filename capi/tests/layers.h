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
    OK(rsqf_map_insert_uniform(map, apple, 0));
    OK(rsqf_map_get(map, "apple", 5, found, 2, &n)); CHECK(n == 3 && found[0] == 0 && found[1] == 1);
    OK(rsqf_map_get_uniform(map, apple, NULL, 0, &n)); CHECK(n == 3);
    OK(rsqf_map_get(map, "fig", 3, found, 2, &n)); CHECK(n == 0);
    OK(rsqf_map_mask(map, "apple", 5, &mask)); CHECK(mask == (1ull << 63 | 3));
    OK(rsqf_map_get_many(map, fruit, 4, add_up, sums)); CHECK(sums[0] == 64 && sums[2] == 3);
    OK(rsqf_map_get_many_uniform(map, &apple, 1, add_up, sums)); CHECK(sums[0] == 128);
    OK(rsqf_map_mask_many(map, fruit, 4, sums)); CHECK(sums[0] == mask && sums[3] == 16);

    uint64_t ids[] = {1, 2};
    OK(rsqf_map_insert_many_u64(map, ids, packs, 2));
    OK(rsqf_map_mask_many_u64(map, ids, 2, sums)); CHECK(sums[0] == 2 && sums[1] == 4);
    OK(rsqf_map_get_many_u64(map, ids, 2, add_up, sums)); CHECK(sums[0] == 3 && sums[1] == 6);
    OK(rsqf_map_remove_many_u64(map, ids, packs, 2, &n)); CHECK(n == 2);

    OK(rsqf_map_insert_uniform(map, apple, 9));
    OK(rsqf_map_replace(map, "apple", 5, 9, 8, &yes)); CHECK(yes);
    OK(rsqf_map_replace_uniform(map, apple, 9, 7, &yes)); CHECK(!yes);
    OK(rsqf_map_remove(map, "apple", 5, 63, &yes)); CHECK(yes);
    OK(rsqf_map_remove_uniform(map, apple, 64, &yes)); CHECK(!yes);
    OK(rsqf_map_remove_many(map, fruit + 1, packs + 1, 3, &n)); CHECK(n == 3);
    OK(rsqf_map_mask_uniform(map, apple, &mask)); CHECK(mask == 0x103);
    FAILS(rsqf_map_map_values(map, relabel, &(uint64_t){56}), RSQF_INVALID_ARGUMENT, "value is 64");
    OK(rsqf_map_map_values(map, relabel, &(uint64_t){4}));
    OK(rsqf_map_mask_many_uniform(map, &apple, 1, &mask)); CHECK(mask == 0x1010);

    rsqf_fingerprints *iter;
    rsqf_fingerprint kept;
    rsqf_listed entries[3];
    rsqf_map_prefetch_uniform(map, apple);
    OK(rsqf_map_fingerprint(map, "apple", 5, &kept));
    OK(rsqf_map_fingerprints(map, &iter));
    OK(rsqf_fingerprints_next(iter, entries, 3, &n));
    CHECK(n == 2 && entries[1].fingerprint.bits == kept.bits && kept.bit_len == 31 && entries[1].value == 12);
    rsqf_fingerprints_free(iter);

    FAILS(rsqf_map_insert_many_uniform(map, values, (uint64_t[]){1, 64}, 2), RSQF_INVALID_ARGUMENT, "at most 63");
    for (int i = 2; i < 1024; i++) OK(rsqf_map_insert_uniform(map, apple, 5));
    FAILS(rsqf_map_insert_uniform(map, apple, 6), RSQF_TOO_MANY_COPIES, "1024");
    CHECK(rsqf_map_test_len(map) == 1024);
    NULL_IS("values", rsqf_map_insert_many(map, fruit, NULL, 1));
    NULL_IS("values", rsqf_map_get_uniform(map, apple, NULL, 1, &n));
    NULL_IS("found", rsqf_map_get_many(map, fruit, 1, NULL, NULL));
    NULL_IS("relabel", rsqf_map_map_values(map, NULL, NULL));
    NULL_IS("filter", rsqf_map_get(NULL, "a", 1, found, 2, &n));
    OVERLAPS("values", rsqf_map_get(map, found, 8, found, 2, &n));
    OVERLAPS("out", rsqf_map_get_uniform(map, apple, found, 2, (void *)&found[1]));
    OVERLAPS("out", rsqf_map_mask_many_uniform(map, found, 2, found));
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
    FAILS(rsqf_map_mask_uniform(map, 1, &mask), RSQF_INVALID_ARGUMENT, "at most 6");
    OK(rsqf_map_insert_many_uniform(map, values, packs, 1000));
    rsqf_map_test_bytes(map);

    OK(rsqf_map_from_uniform(values + 1000, packs + 1000, 100, 0.01, 12, 7, &built));
    FAILS(rsqf_map_merge_within(map, built, 0.01), RSQF_RATE_TOO_HIGH, "above the 0.01");
    OK(rsqf_map_empty_like(map, &part));
    OK(rsqf_map_reserve(part, 100));
    OK(rsqf_map_set_max_capacity(part, 100));
    FAILS(rsqf_map_insert_many_uniform(part, values, packs, 101), RSQF_FULL, "100");
    OK(rsqf_map_shrink_to_rate(map, 0.001));
    OK(rsqf_map_set_rate(map, 0.1));
    OK(rsqf_map_resize(map, 1200));
    OK(rsqf_map_merge(map, built));
    OK(rsqf_map_shrink_to_fit(map));
    OK(rsqf_map_remove_many_uniform(map, values, packs, 1100, &n)); CHECK(n == 1100);
    OK(rsqf_map_clear(built));
    CHECK(rsqf_map_test_len(map) == 0 && rsqf_map_test_len(built) == 0);
    rsqf_map_free(map), rsqf_map_free(built), rsqf_map_free(part);
}

static void scalable(void) {
    rsqf_scalable *filter, *other;
    rsqf_filter *plain;
    rsqf_info info;
    FAILS(rsqf_scalable_new(1, &filter), RSQF_INVALID_ARGUMENT, "false_positive_rate");
    OK(rsqf_scalable_new_with(1e-6, 7, &filter));
    OK(rsqf_scalable_reserve(filter, 2000));
    OK(rsqf_scalable_insert_many_uniform(filter, values, 2000));
    OK(rsqf_filter_from_uniform(values + 1900, 200, 1e-5, 7, false, &plain));
    FAILS(rsqf_scalable_merge_filter(filter, plain), RSQF_RATE_TOO_HIGH, "set_rate");
    OK(rsqf_scalable_set_rate(filter, 1e-4));
    OK(rsqf_scalable_merge_filter(filter, plain));
    OK(rsqf_scalable_shrink_to_fit(filter));
    OK(rsqf_scalable_info(filter, &info));
    CHECK(info.len == 2200 && info.capacity == 2200 && info.fingerprint_bits == 39 && info.seed == 7);
    CHECK(info.false_positive_rate < 1.1e-5 && info.promised_rate == 1e-4 && info.max_capacity >> 40);
    rsqf_scalable_test_bytes(filter);

    OK(rsqf_scalable_empty_like(filter, &other));
    OK(rsqf_scalable_insert_many_uniform(other, values, 100));
    OK(rsqf_scalable_merge_within(filter, other, 2e-5));
    OK(rsqf_scalable_clear(other));
    CHECK(rsqf_scalable_test_len(filter) == 2300 && rsqf_scalable_test_len(other) == 0);
    rsqf_scalable_free(other);

    OK(rsqf_scalable_new(1e-18, &other));
    FAILS(rsqf_scalable_merge_filter(other, plain), RSQF_INCOMPATIBLE, "seed");
    FAILS(rsqf_scalable_insert_many_uniform(other, values, 19), RSQF_FULL, "18 keys");
    NULL_IS("other", rsqf_scalable_merge_filter(other, NULL));
    NULL_IS("filter", rsqf_scalable_merge_filter(NULL, plain));
    rsqf_scalable_free(filter), rsqf_scalable_free(other), rsqf_filter_free(plain);
}

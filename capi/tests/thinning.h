// Repeats, thinning, and the calls that keep a rate.

static bool keep_unless(void *unwanted, rsqf_fingerprint fingerprint) {
    return fingerprint.bits != ((rsqf_fingerprint *)unwanted)->bits;
}

static uint64_t halve(void *calls, uint64_t key, uint64_t count) {
    ++*(int *)calls;
    return key == 0 ? 0 : count / 2;
}

static uint64_t halve_fingerprint(void *calls, rsqf_fingerprint fingerprint, uint64_t count) {
    return halve(calls, fingerprint.bits, count);
}

// The filter has 100 keys at a very low rate. It takes a part that is like it, but no coarser one.
#define KEEPS_ITS_RATE(kind, filter, ADD)                                                  \
    do {                                                                                   \
        rsqf_##kind *like, *coarse;                                                        \
        OK(rsqf_##kind##_empty_like(filter, &like));                                       \
        OK(rsqf_##kind##_new_with(1, 0.01, 7, 0, &coarse));                                \
        OK(ADD(like, values + 100, 1));                                                    \
        OK(ADD(coarse, values + 100, 1));                                                  \
        FAILS(rsqf_##kind##_merge(filter, coarse), RSQF_RATE_TOO_HIGH, "set_rate");        \
        FAILS(rsqf_##kind##_set_rate(filter, 1e-12), RSQF_RATE_TOO_HIGH, "set_rate");      \
        NULL_IS("a filter to merge", rsqf_##kind##_merge_within(filter, NULL, 0.01));      \
        OK(rsqf_##kind##_merge_within(filter, like, 0.01));                                \
        FAILS(rsqf_##kind##_shrink_to_rate(filter, 0), RSQF_INVALID_ARGUMENT, "rate");     \
        OK(rsqf_##kind##_shrink_to_rate(filter, 0.001));                                   \
        CHECK(rsqf_##kind##_test_info(filter).fingerprint_bits == 17);                     \
        rsqf_##kind##_prefetch_uniform(filter, 1), rsqf_##kind##_prefetch_uniform(NULL, 1);      \
        rsqf_##kind##_free(like), rsqf_##kind##_free(coarse), rsqf_##kind##_free(filter);  \
    } while (0)

// The calls of a multiset of fingerprints.
#define THINS(kind)                                                                        \
    do {                                                                                   \
        rsqf_##kind *filter = rsqf_##kind##_test_make(7, 0);                               \
        uint64_t repeats[] = {values[0], values[1], values[0], values[0]};                 \
        rsqf_fingerprint pear;                                                             \
        bool yes;                                                                          \
        OK(rsqf_##kind##_insert_many(filter, fruit, 2));                                   \
        OK(rsqf_##kind##_fingerprint(filter, "pear", 4, &pear));                           \
        NULL_IS("keep", rsqf_##kind##_retain(filter, NULL, &pear));                        \
        OK(rsqf_##kind##_retain(filter, keep_unless, &pear));                              \
        OK(rsqf_##kind##_contains(filter, "pear", 4, &yes));                               \
        CHECK(!yes && rsqf_##kind##_test_info(filter).len == 101);                         \
        KEEPS_ITS_RATE(kind, filter, rsqf_##kind##_insert_many_uniform);                         \
        OK(rsqf_##kind##_from_uniform(repeats, 4, 1e-6, 7, true, &filter));                \
        CHECK(rsqf_##kind##_test_info(filter).len == 2);                                   \
        rsqf_##kind##_free(filter);                                                        \
        OK(rsqf_##kind##_from_u64(repeats, 4, 1e-6, 7, false, &filter));                   \
        OK(rsqf_##kind##_contains_many_u64(filter, repeats, 1, &yes));                     \
        CHECK(yes && rsqf_##kind##_test_info(filter).len == 4);                            \
        rsqf_##kind##_free(filter);                                                        \
        OK(rsqf_##kind##_with_bits_per_key(100000, 16, &filter));                          \
        CHECK(rsqf_##kind##_test_info(filter).memory_bytes <= 200000);                     \
        rsqf_##kind##_free(filter);                                                        \
    } while (0)

static void thinning(void) {
    THINS(filter);
    THINS(blocked);

    rsqf_cqf *counts;
    rsqf_fingerprint kept;
    uint64_t sorted[] = {0, 0, 1ull << 63, 1ull << 63, 1ull << 63, 1ull << 63};
    bool found[4];
    int calls = 0;
    FAILS(rsqf_cqf_from_sorted_uniform(values, 9, 1e-6, 7, &counts), RSQF_INVALID_ARGUMENT, "ascending");
    OK(rsqf_cqf_from_sorted_uniform(sorted, 6, 1e-6, 7, &counts));
    NULL_IS("recount", rsqf_cqf_map_counts(counts, NULL, NULL));
    OK(rsqf_cqf_map_counts(counts, halve_fingerprint, &calls));
    OK(rsqf_cqf_contains_many_uniform(counts, sorted + 1, 2, found));
    CHECK(calls == 2 && !found[0] && found[1] && rsqf_cqf_test_info(counts).total_low == 2);
    OK(rsqf_cqf_add_many(counts, fruit, 1));
    OK(rsqf_cqf_contains_many(counts, fruit, 2, found));
    OK(rsqf_cqf_fingerprint(counts, "apple", 5, &kept));
    CHECK(found[0] && !found[1] && kept.bit_len == 21 && kept.bits << 21 == 0);
    rsqf_cqf_free(counts);
    counts = rsqf_cqf_test_make(7, 0);
    KEEPS_ITS_RATE(cqf, counts, rsqf_cqf_add_many_uniform);

    rsqf_exact *map;
    OK(rsqf_exact_new(64, 0, &map));
    OK(rsqf_exact_add_many(map, sorted, 6));
    OK(rsqf_exact_map_counts(map, halve, &calls));
    rsqf_exact_prefetch(map, 0), rsqf_exact_prefetch(NULL, 0);
    OK(rsqf_exact_contains_many(map, sorted + 1, 2, found));
    CHECK(calls == 4 && !found[0] && found[1]);
    rsqf_exact_free(map);
}

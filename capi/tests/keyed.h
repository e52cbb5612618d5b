// Every call that takes a key, with each of its pointers null in turn, and on a view.

// Each kind has one filter and one view of it, so the macros can take a call's name alone.
static rsqf_filter *filter_owned, *filter_view;
static rsqf_cqf *cqf_owned, *cqf_view;
static rsqf_exact *exact_owned, *exact_view;

// The call fails if its handle is null. On a view, it gives `status`.
#define HANDLES(status, kind, call, ...)                                   \
    NULL_IS("filter", rsqf_##kind##_##call(NULL, __VA_ARGS__));            \
    CHECK(rsqf_##kind##_##call(kind##_view, __VA_ARGS__) == (status))
// The same, for a call whose last argument is `out`.
#define ANSWERS(status, kind, call, out, ...)                              \
    NULL_IS("out", rsqf_##kind##_##call(kind##_owned, __VA_ARGS__, NULL)); \
    HANDLES(status, kind, call, __VA_ARGS__, out)
// The call fails if its keys are null.
#define KEYS(kind, call, ...)                                              \
    CHECK(rsqf_##kind##_##call(kind##_owned, NULL, __VA_ARGS__) == RSQF_NULL_POINTER)

static void keyed_membership(const rsqf_key *key, const uint64_t *hash) {
    bool yes;
    size_t removed;
    HANDLES(RSQF_READ_ONLY, filter, insert, "k", 1);
    HANDLES(RSQF_READ_ONLY, filter, insert_uniform, *hash);
    HANDLES(RSQF_READ_ONLY, filter, insert_many, key, 1);
    HANDLES(RSQF_READ_ONLY, filter, insert_many_uniform, hash, 1);
    ANSWERS(RSQF_READ_ONLY, filter, insert_new, &yes, "k", 1);
    ANSWERS(RSQF_READ_ONLY, filter, insert_and_mark, &yes, key, 1);
    ANSWERS(RSQF_READ_ONLY, filter, remove, &yes, "k", 1);
    ANSWERS(RSQF_READ_ONLY, filter, remove_uniform, &yes, *hash);
    ANSWERS(RSQF_READ_ONLY, filter, remove_many, &removed, key, 1);
    ANSWERS(RSQF_READ_ONLY, filter, remove_many_uniform, &removed, hash, 1);

    bool found[4] = {false};
    ANSWERS(RSQF_OK, filter, contains, found, "k", 1);
    ANSWERS(RSQF_OK, filter, contains_uniform, found + 1, *hash);
    ANSWERS(RSQF_OK, filter, contains_many, found + 2, key, 1);
    ANSWERS(RSQF_OK, filter, contains_many_uniform, found + 3, hash, 1);
    CHECK(found[0] && found[1] && found[2] && found[3]);

    KEYS(filter, insert, 1);
    KEYS(filter, insert_many, 1);
    KEYS(filter, insert_many_uniform, 1);
    KEYS(filter, remove, 1, &yes);
    KEYS(filter, remove_many, 1, &removed);
    KEYS(filter, remove_many_uniform, 1, &removed);
    KEYS(filter, contains, 1, &yes);
    KEYS(filter, contains_many, 1, &yes);
    KEYS(filter, contains_many_uniform, 1, &yes);
}

static void keyed_counting(const rsqf_key *key, const uint64_t *hash) {
    uint64_t n, counts[4] = {0};
    HANDLES(RSQF_READ_ONLY, cqf, add_many, key, 1);
    HANDLES(RSQF_READ_ONLY, cqf, add_many_uniform, hash, 1);
    HANDLES(RSQF_READ_ONLY, cqf, remove_many, key, 1);
    HANDLES(RSQF_READ_ONLY, cqf, remove_many_uniform, hash, 1);
    ANSWERS(RSQF_READ_ONLY, cqf, add, &n, "k", 1, 1);
    ANSWERS(RSQF_READ_ONLY, cqf, add_uniform, &n, *hash, 1);
    ANSWERS(RSQF_READ_ONLY, cqf, remove, &n, "k", 1, 1);
    ANSWERS(RSQF_READ_ONLY, cqf, remove_uniform, &n, *hash, 1);

    ANSWERS(RSQF_OK, cqf, count, counts, "k", 1);
    ANSWERS(RSQF_OK, cqf, count_uniform, counts + 1, *hash);
    ANSWERS(RSQF_OK, cqf, count_many, counts + 2, key, 1);
    ANSWERS(RSQF_OK, cqf, count_many_uniform, counts + 3, hash, 1);
    CHECK(counts[0] == 5 && counts[1] == 5 && counts[2] == 5 && counts[3] == 5);

    KEYS(cqf, add, 1, 1, &n);
    KEYS(cqf, add_many, 1);
    KEYS(cqf, add_many_uniform, 1);
    KEYS(cqf, remove, 1, 1, &n);
    KEYS(cqf, remove_many, 1);
    KEYS(cqf, remove_many_uniform, 1);
    KEYS(cqf, count, 1, &n);
    KEYS(cqf, count_many, 1, &n);
    KEYS(cqf, count_many_uniform, 1, &n);
}

static void keyed_exact(const uint64_t *key) {
    uint64_t n, counts[2] = {0};
    HANDLES(RSQF_READ_ONLY, exact, set, *key, 9);
    HANDLES(RSQF_READ_ONLY, exact, add_many, key, 1);
    HANDLES(RSQF_READ_ONLY, exact, remove_many, key, 1);
    ANSWERS(RSQF_READ_ONLY, exact, add, &n, *key, 1);
    ANSWERS(RSQF_READ_ONLY, exact, remove, &n, *key, 1);

    ANSWERS(RSQF_OK, exact, count, counts, *key);
    ANSWERS(RSQF_OK, exact, count_many, counts + 1, key, 1);
    CHECK(counts[0] == 5 && counts[1] == 5);

    KEYS(exact, add_many, 1);
    KEYS(exact, remove_many, 1);
    KEYS(exact, count_many, 1, &n);
}

// Stores the kind's filter in a new array, and opens its view on that.
#define OPEN(kind)                                                         \
    size_t kind##_len = rsqf_##kind##_test_info(kind##_owned).stored_len;  \
    unsigned char kind##_bytes[kind##_len];                                \
    OK(rsqf_##kind##_to_bytes(kind##_owned, kind##_bytes, kind##_len));    \
    OK(rsqf_##kind##_view(kind##_bytes, kind##_len, &kind##_view))
// No failed call has changed the filter.
#define CLOSE(kind, total)                                                 \
    CHECK(rsqf_##kind##_test_info(kind##_owned).total_low == (total));     \
    rsqf_##kind##_free(kind##_view), rsqf_##kind##_free(kind##_owned)

static void keyed(void) {
    rsqf_key key = {"k", 1};
    uint64_t hash;
    NULL_IS("key", rsqf_hash(NULL, 1, RSQF_DEFAULT_SEED, &hash));
    NULL_IS("out", rsqf_hash("k", 1, RSQF_DEFAULT_SEED, NULL));
    OK(rsqf_hash("k", 1, RSQF_DEFAULT_SEED, &hash));
    NULL_IS("keys", rsqf_filter_from_uniform(NULL, 1, 0.01, RSQF_DEFAULT_SEED, false, &filter_owned));
    NULL_IS("out", rsqf_filter_from_uniform(&hash, 1, 0.01, RSQF_DEFAULT_SEED, false, NULL));

    OK(rsqf_filter_new(10, 0.01, &filter_owned));
    OK(rsqf_filter_insert_uniform(filter_owned, hash));
    OK(rsqf_cqf_new(10, 0.01, &cqf_owned));
    OK(rsqf_cqf_add_uniform(cqf_owned, hash, 5, &(uint64_t){0}));
    OK(rsqf_exact_new(64, 10, &exact_owned));
    OK(rsqf_exact_set(exact_owned, hash, 5));
    OPEN(filter);
    OPEN(cqf);
    OPEN(exact);
    keyed_membership(&key, &hash), keyed_counting(&key, &hash), keyed_exact(&hash);
    CLOSE(filter, 1);
    CLOSE(cqf, 5);
    CLOSE(exact, 5);
}

// Calls every function in rsqf.h, well and badly. `.ci/capi` runs it under valgrind.
#include "check.h"

// Programs that are already compiled depend on these.
_Static_assert(sizeof(rsqf_status) == 4 && sizeof(rsqf_info) == 96 && sizeof(rsqf_entry) == 16, "");
_Static_assert(sizeof(rsqf_fingerprint) == 16 && sizeof(rsqf_listed) == 24, "");
_Static_assert(RSQF_OK == 0 && RSQF_FULL == 4 && RSQF_INTERNAL_ERROR == 16, "");

#if RSQF_VERSION_NUMBER < 1000
#error "the version must work in the preprocessor"
#endif

enum { VALUES = 3000 };
static uint64_t values[VALUES + 1];
static const rsqf_key fruit[] = {{"apple", 5}, {"pear", 4}, {NULL, 0}, {"plum", 4}};
static const rsqf_key broken[] = {{"fig", 3}, {NULL, 1}};

#define F(name) rsqf_filter_##name
#define HANDLE rsqf_filter
#define NEW(seed, out) rsqf_filter_new_with(10, 1e-9, seed, VALUES, out)
#define ADD rsqf_filter_insert_many_uniform
#include "whole.h"

#define F(name) rsqf_blocked_##name
#define HANDLE rsqf_blocked
#define NEW(seed, out) rsqf_blocked_new_with(10, 1e-9, seed, VALUES, out)
#define ADD rsqf_blocked_insert_many_uniform
#include "whole.h"

#define F(name) rsqf_cqf_##name
#define HANDLE rsqf_cqf
#define NEW(seed, out) rsqf_cqf_new_with(10, 1e-9, seed, VALUES, out)
#define ADD rsqf_cqf_add_many_uniform
#include "whole.h"

#define F(name) rsqf_exact_##name
#define HANDLE rsqf_exact
#define NEW(seed, out) rsqf_exact_new_with(64, 10, seed, VALUES, out)
#define ADD rsqf_exact_add_many
#define EXACT
#include "whole.h"

#include "keyed.h"
#include "layers.h"
#include "overlaps.h"
#include "ranges.h"
#include "thinning.h"

static uint64_t hash(const char *key) {
    uint64_t hash;
    OK(rsqf_hash(key, strlen(key), RSQF_DEFAULT_SEED, &hash));
    return hash;
}

#define F(name) rsqf_scalable_##name
#define HANDLE rsqf_scalable
#define NEW(call, out) F(call)(1e-9, out)
#include "membership.h"

#define F(name) rsqf_filter_##name
#define HANDLE rsqf_filter
#include "membership.h"

#define F(name) rsqf_blocked_##name
#define HANDLE rsqf_blocked
#include "membership.h"

static void layouts(void) {
    rsqf_filter *plain = rsqf_filter_test_make(7, 0), *back;
    rsqf_blocked *blocked;
    bool yes;
    NULL_IS("filter", rsqf_blocked_from_filter(NULL, &blocked));
    OK(rsqf_blocked_from_filter(plain, &blocked));
    OK(rsqf_blocked_contains_uniform(blocked, values[0], &yes)); CHECK(yes);
    OK(rsqf_blocked_insert(blocked, "fig", 3));
    NULL_IS("out", rsqf_blocked_to_filter(blocked, NULL));
    OK(rsqf_blocked_to_filter(blocked, &back));
    OK(rsqf_filter_contains(back, "fig", 3, &yes));
    CHECK(yes && rsqf_filter_test_info(back).len == 101);
    rsqf_blocked_free(blocked), rsqf_filter_free(back);

    // A set stays one.
    OK(rsqf_filter_make_set(plain));
    OK(rsqf_blocked_from_filter(plain, &blocked));
    OK(rsqf_blocked_to_filter(blocked, &back));
    CHECK(rsqf_blocked_test_info(blocked).is_set && rsqf_filter_test_info(back).is_set);
    rsqf_filter_free(plain), rsqf_blocked_free(blocked), rsqf_filter_free(back);
}

static void counting(void) {
    rsqf_cqf *filter;
    uint64_t n, counts[4], hashes[] = {hash("apple"), hash("plum")};
    OK(rsqf_cqf_new(100, 1e-9, &filter));
    OK(rsqf_cqf_add(filter, "kiwi", 4, 5, &n)); CHECK(n == 5);
    OK(rsqf_cqf_add_uniform(filter, hash("kiwi"), 5, &n)); CHECK(n == 10);
    OK(rsqf_cqf_remove(filter, "kiwi", 4, 1, &n)); CHECK(n == 9);
    OK(rsqf_cqf_remove_uniform(filter, hash("kiwi"), 2, &n)); CHECK(n == 7);
    NULL_IS("out", rsqf_cqf_add(filter, "kiwi", 4, 1, NULL));
    OK(rsqf_cqf_count(filter, "kiwi", 4, &n)); CHECK(n == 7);
    OK(rsqf_cqf_add(filter, "kiwi", 4, UINT64_MAX - 7, &n));
    OK(rsqf_cqf_add_uniform(filter, hash("lime"), 3, &n));
    FAILS(rsqf_cqf_add(filter, "kiwi", 4, 1, &n), RSQF_COUNT_OVERFLOW, "largest");
    OK(rsqf_cqf_count_uniform(filter, hash("kiwi"), &n)); CHECK(n == UINT64_MAX);
    rsqf_info info = rsqf_cqf_test_info(filter);
    CHECK(info.len == 2 && info.total_high == 1 && info.total_low == 2);

    OK(rsqf_cqf_add_many(filter, fruit, 4));
    OK(rsqf_cqf_add_many(filter, fruit, 4));
    OK(rsqf_cqf_remove_many(filter, fruit, 2));
    OK(rsqf_cqf_remove_many_uniform(filter, hashes, 1));
    OK(rsqf_cqf_count_many(filter, fruit, 4, counts));
    CHECK(counts[0] == 0 && counts[1] == 1 && counts[2] == 2 && counts[3] == 2);
    FAILS(rsqf_cqf_count_many_uniform(filter, hashes, 2, hashes), RSQF_INVALID_ARGUMENT, "overlaps");
    OK(rsqf_cqf_count_many_uniform(filter, hashes, 2, counts));
    CHECK(counts[0] == 0 && counts[1] == 2);

    bool found[2];
    uint64_t ids[] = {1, 1, 2};
    OK(rsqf_cqf_add_many_u64(filter, ids, 3));
    OK(rsqf_cqf_remove_many_u64(filter, ids + 2, 1));
    OK(rsqf_cqf_count_many_u64(filter, ids + 1, 2, counts));
    OK(rsqf_cqf_contains_many_u64(filter, ids + 1, 2, found));
    OK(rsqf_cqf_count_uniform(filter, rsqf_hash_u64(1, RSQF_DEFAULT_SEED), &n));
    CHECK(n == 2 && counts[0] == 2 && counts[1] == 0 && found[0] && !found[1]);

    size_t len = rsqf_cqf_test_info(filter).stored_len;
    void *bytes = malloc(len);
    rsqf_filter *other;
    OK(rsqf_cqf_to_bytes(filter, bytes, len));
    FAILS(rsqf_filter_view(bytes, len, &other), RSQF_WRONG_KIND, "Cqf");
    free(bytes), rsqf_cqf_free(filter);
}

static void exact(void) {
    rsqf_exact *filter;
    uint64_t n, counts[3], keys[] = {1, 65535, 65536};
    OK(rsqf_exact_new(16, 0, &filter));
    OK(rsqf_exact_add(filter, 1, 5, &n)); CHECK(n == 5);
    OK(rsqf_exact_remove(filter, 1, 2, &n)); CHECK(n == 3);
    OK(rsqf_exact_set(filter, 65535, 1));
    FAILS(rsqf_exact_add_many(filter, keys, 3), RSQF_INVALID_ARGUMENT, "65536");
    OK(rsqf_exact_count_many(filter, keys, 3, counts));
    CHECK(counts[0] == 3 && counts[1] == 1 && counts[2] == 0);
    OK(rsqf_exact_remove_many(filter, keys, 3));
    OK(rsqf_exact_count(filter, 65535, &n)); CHECK(n == 0);

    rsqf_iter *iter;
    rsqf_entry entries[2];
    size_t got;
    OK(rsqf_exact_iter(filter, &iter));
    OK(rsqf_iter_next(iter, entries, 2, &got));
    CHECK(got == 1 && entries[0].key == 1 && entries[0].count == 2);
    rsqf_iter_free(iter), rsqf_exact_free(filter);

    rsqf_exact *a = rsqf_exact_test_make(7, 0), *b = rsqf_exact_test_make(7, 70);
    OK(rsqf_exact_without(a, b, &filter));
    FAILS(rsqf_exact_union_with(b, (const rsqf_exact *[]){b}, 1), RSQF_INVALID_ARGUMENT, "itself");
    OK(rsqf_exact_union_with(b, (const rsqf_exact *[]){a, a}, 2));
    CHECK(rsqf_exact_test_info(filter).total_low == 70 && rsqf_exact_test_info(b).total_low == 170);
    rsqf_exact_free(a), rsqf_exact_free(b), rsqf_exact_free(filter);
}

#include "sync.h"

static void parameters(void) {
    rsqf_filter *filter;
    rsqf_exact *exact;
    FAILS(rsqf_filter_new(10, 0.0, &filter), RSQF_INVALID_ARGUMENT, "false_positive_rate");
    FAILS(rsqf_filter_new(SIZE_MAX, 0.01, &filter), RSQF_INVALID_ARGUMENT, "capacity");
    FAILS(rsqf_filter_new_with(10, 0.01, 0, 9, &filter), RSQF_INVALID_ARGUMENT, "9");
    FAILS(rsqf_exact_new(65, 10, &exact), RSQF_INVALID_ARGUMENT, "key_bits");
    OK(rsqf_filter_new(100, 0.01, &filter));
    FAILS(rsqf_filter_resize(filter, 1000), RSQF_RATE_TOO_HIGH, "set_rate(0.0611)");
    rsqf_filter_free(filter);
    // Within the limit on capacity, but more than a process's 47 bits of addresses.
    FAILS(rsqf_filter_new((size_t)1 << 46, 1e-5, &filter), RSQF_OUT_OF_MEMORY, "allocate");
}

int main(void) {
    CHECK(strcmp(rsqf_last_error(), "") == 0);
    CHECK(strcmp(rsqf_version(), VERSION) == 0 && strlen(rsqf_backend()) >= 4);
    uint64_t of_bytes;
    OK(rsqf_hash("\1\2\0\0\0\0\0\0", 8, 7, &of_bytes));
    CHECK(of_bytes == rsqf_hash_u64(0x201, 7) && of_bytes != rsqf_hash_u64(0x201, 8));
    CHECK(strcmp(RSQF_VERSION, VERSION) == 0);
    CHECK(rsqf_hash_f64(513, 7) == of_bytes && rsqf_hash_i64(513, 7) == of_bytes);
    CHECK(rsqf_hash_i64(-1, 0) == 0x3192ebced8da1530 && rsqf_hash_none(0) == ~0x2d06800538d394c2ull);
    for (uint64_t i = 0; i <= VALUES; i++) values[i] = rsqf_hash_u64(i, 7);

    rsqf_filter_test_whole(), rsqf_cqf_test_whole(), rsqf_exact_test_whole();
    rsqf_blocked_test_whole(), rsqf_filter_test_keys(), rsqf_blocked_test_keys(), layouts();
    rsqf_scalable_test_keys();
    counting(), exact(), parameters(), keyed(), overlaps(), thinning();
    map_pairs(), map_sizes(), scalable();
    ranges(), sync_threads(), sync_keys();
    printf("rsqf %s on %s: every call passed\n", rsqf_version(), rsqf_backend());
}

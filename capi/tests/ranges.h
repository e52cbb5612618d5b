// Tests of the range filters.
#include <math.h>

_Static_assert(sizeof(rsqf_interval) == 16, "");

enum { SPACED = 200 };
static uint64_t spaced[SPACED];

#define F(name) rsqf_range_##name
#define HANDLE rsqf_range
#include "ranges_stored.h"

#define F(name) rsqf_prefix_##name
#define HANDLE rsqf_prefix
#include "ranges_stored.h"

#define F(name) rsqf_short_range_##name
#define HANDLE rsqf_short_range
#include "ranges_stored.h"

static uint64_t short_len(const rsqf_short_range *filter) {
    rsqf_info info;
    OK(rsqf_short_range_info(filter, &info));
    return info.len;
}

static void short_ranges(void) {
    rsqf_short_range *filter, *part, *unlike;
    bool yes;
    size_t count;
    uint64_t longest;
    FAILS(rsqf_short_range_new(10, 0, 0.01, &filter), RSQF_INVALID_ARGUMENT, "max_range_len");
    OK(rsqf_short_range_new(1, 32, 0.01, &unlike));
    OK(rsqf_short_range_insert(unlike, 1));
    FAILS(rsqf_short_range_insert(unlike, 2), RSQF_FULL, "no room");

    OK(rsqf_short_range_new_with(0, 32, 1e-6, 7, 1000, &filter));
    OK(rsqf_short_range_max_range_len(filter, &longest));
    CHECK(longest == 32);
    OK(rsqf_short_range_reserve(filter, 10));
    OK(rsqf_short_range_insert(filter, 50));
    OK(rsqf_short_range_may_contain(filter, 51, 82, &yes));
    CHECK(!yes);
    OK(rsqf_short_range_remove(filter, 50, &yes));
    CHECK(yes && short_len(filter) == 0);
    OK(rsqf_short_range_insert_many(filter, spaced, SPACED));
    NULL_IS("keys", rsqf_short_range_insert_many(filter, NULL, 1));

    OK(rsqf_short_range_empty_like(filter, &part));
    OK(rsqf_short_range_merge(part, filter));
    OK(rsqf_short_range_merge_all(part, (const rsqf_short_range *[]){filter, filter}, 2));
    OK(rsqf_short_range_merge_within(part, filter, 1e-6));
    CHECK(short_len(part) == 4 * SPACED);
    FAILS(rsqf_short_range_merge_within(part, filter, 1e-9), RSQF_RATE_TOO_HIGH, "set_rate");
    FAILS(rsqf_short_range_merge(part, unlike), RSQF_INCOMPATIBLE, "seed");
    OK(rsqf_short_range_remove_many(part, spaced, SPACED, &count));
    CHECK(count == SPACED && short_len(part) == 3 * SPACED);
    OK(rsqf_short_range_set_rate(part, 1e-5));
    OK(rsqf_short_range_resize(part, 2000));
    FAILS(rsqf_short_range_set_max_capacity(part, 1 << 29), RSQF_RATE_TOO_HIGH, "at most 0.25");
    OK(rsqf_short_range_clear(part));
    CHECK(short_len(part) == 0);
    rsqf_short_range_free(part), rsqf_short_range_free(unlike);

    OK(rsqf_short_range_shrink_to_fit(filter));
    rsqf_short_range_test_stored(filter);
    OK(rsqf_short_range_from_keys(spaced, SPACED, 32, 1e-6, &filter));
    rsqf_short_range_test_stored(filter);
}

static void ranges(void) {
    CHECK(rsqf_range_key_i64(INT64_MIN) == 0 && rsqf_range_key_i64(-1) + 1 == rsqf_range_key_i64(0));
    CHECK(rsqf_range_key_f64(-0.0) == rsqf_range_key_f64(0.0));
    CHECK(rsqf_range_key_f64(-2) < rsqf_range_key_f64(-1));
    CHECK(rsqf_range_key_f64(NAN) == rsqf_range_key_f64(INFINITY) + 1);
    for (size_t i = 0; i < SPACED; i++) spaced[i] = 1000000 * (SPACED - i);

    rsqf_range *ordered;
    rsqf_info info;
    FAILS(rsqf_range_from_keys(spaced, SPACED, 4, &ordered), RSQF_INVALID_ARGUMENT, "bits_per_key");
    OVERLAPS("out", rsqf_range_from_keys(spaced, SPACED, 12, (rsqf_range **)spaced));
    OK(rsqf_range_from_keys(spaced, SPACED, 12, &ordered));
    OK(rsqf_range_info(ordered, &info));
    CHECK(info.len == SPACED && isnan(info.false_positive_rate));
    rsqf_range_test_stored(ordered);

    rsqf_prefix *prefixes;
    const uint32_t lengths[] = {20, 28};
    bool removed;
    NULL_IS("lengths", rsqf_prefix_from_keys(spaced, SPACED, 32, NULL, 2, 40, false, &prefixes));
    OK(rsqf_prefix_from_keys(spaced, SPACED, 32, lengths, 2, 40, false, &prefixes));
    FAILS(rsqf_prefix_remove(prefixes, 1000000, &removed), RSQF_INVALID_ARGUMENT, "remove");
    rsqf_prefix_test_stored(prefixes);
    OK(rsqf_prefix_from_keys(spaced, SPACED, 32, lengths, 2, 40, true, &prefixes));
    for (int again = 0; again < 2; again++) {
        OK(rsqf_prefix_remove(prefixes, 1000000, &removed));
        CHECK(removed == !again);
    }
    rsqf_prefix_free(prefixes);
    short_ranges();
}

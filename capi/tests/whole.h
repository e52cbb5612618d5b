// Tests of the calls that four of the kinds have. api.c includes this once for each, with F(name)
// giving the kind's functions, HANDLE its type, NEW(seed, out) a small filter, and ADD a batch call.

// An exact filter lists keys, and the others fingerprints.
#ifdef EXACT
#define ITER(name) rsqf_iter##name
#define ENTRY rsqf_entry
#define COUNT count
#define LIST F(iter)
#else
#define ITER(name) rsqf_fingerprints##name
#define ENTRY rsqf_listed
#define COUNT value
#define LIST F(fingerprints)
#endif

static rsqf_info F(test_info)(const HANDLE *filter) {
    rsqf_info info;
    OK(F(info)(filter, &info));
    return info;
}

// A filter of values[from..from + 100].
static HANDLE *F(test_make)(uint64_t seed, size_t from) {
    HANDLE *filter;
    OK(NEW(seed, &filter));
    OK(ADD(filter, values + from, 100));
    return filter;
}

static void F(test_sizes)(void) {
    HANDLE *filter = F(test_make)(7, 0), *copy;
    rsqf_info info = F(test_info)(filter);
    CHECK(info.len == 100 && info.total_low == 100 && info.total_high == 0 && info.seed == 7);
    CHECK(info.capacity >= 100 && info.max_capacity == VALUES && info.memory_bytes > 0);
    CHECK(info.fingerprint_bits >= 30 && info.false_positive_rate < 1e-6);

    OK(F(clone)(filter, &copy));
    OK(F(clear)(filter));
    CHECK(F(test_info)(filter).len == 0 && F(test_info)(copy).len == 100);
    OK(F(resize)(copy, 3500));
    CHECK(F(test_info)(copy).capacity >= 3500);
    FAILS(F(resize)(copy, 10), RSQF_INVALID_ARGUMENT, "10");
    OK(F(shrink_to_fit)(copy));
    CHECK(F(test_info)(copy).capacity < 200);
    OK(F(validate)(copy));

    // The entries are uninitialised, so valgrind sees any that was counted and not written.
    ITER() *iter;
    ENTRY entries[64];
    size_t got, expected[] = {64, 36, 0, 0};
    OK(LIST(copy, &iter));
    for (int step = 0; step < 4; step++) {
        OK(ITER(_next)(iter, entries, 64, &got));
        CHECK(got == expected[step]);
        for (size_t i = 0; i < got; i++) CHECK(entries[i].COUNT == 1);
    }
    NULL_IS("iter", ITER(_next)(NULL, entries, 64, &got));
    NULL_IS("entries", ITER(_next)(iter, NULL, 64, &got));
    ITER(_free)(iter);
    F(free)(copy);
    F(free)(filter);
}

static void F(test_merges)(void) {
    HANDLE *a = F(test_make)(7, 0), *b = F(test_make)(7, 100), *c = F(test_make)(7, 200);
    HANDLE *stranger = F(test_make)(8, 0);
    FAILS(F(merge)(a, stranger), RSQF_INCOMPATIBLE, "seed");
    FAILS(F(merge)(a, a), RSQF_INVALID_ARGUMENT, "itself");
    NULL_IS("a filter to merge", F(merge_all)(a, (const HANDLE *[]){b, NULL}, 2));
    NULL_IS("others", F(merge_all)(a, NULL, 1));
    NULL_IS("filter", F(merge)(NULL, NULL));
    OK(F(merge_all)(a, NULL, 0));
    CHECK(F(test_info)(a).total_low == 100);
    OK(F(merge)(a, b));
    CHECK(F(test_info)(a).len == 200);
    OK(F(merge_all)(a, (const HANDLE *[]){b, c}, 2));
    CHECK(F(test_info)(a).total_low == 400);
    F(free)(a), F(free)(b), F(free)(c), F(free)(stranger);
}

static void F(test_bytes)(void) {
    HANDLE *filter = F(test_make)(7, 0), *other;
    size_t len = F(test_info)(filter).stored_len;
    // An odd address, and one spare byte.
    unsigned char *block = malloc(len + 2), *bytes = block + 1, *again = malloc(len);
    bytes[len] = 42;
    FAILS(F(to_bytes)(filter, bytes, len - 1), RSQF_BUFFER_TOO_SMALL, "stored_len");
    NULL_IS("buffer", F(to_bytes)(filter, NULL, len));
    OK(F(to_bytes)(filter, bytes, len + 1));
    CHECK(bytes[len] == 42);

    OK(F(from_bytes)(bytes, len, &other));
    OK(F(to_bytes)(other, again, len));
    CHECK(memcmp(bytes, again, len) == 0);
    F(free)(other);

    HANDLE *view;
    OK(F(view)(bytes, len, &view));
    CHECK(F(test_info)(view).len == 100 && F(test_info)(view).memory_bytes == 0);
    FAILS(ADD(view, values, 1), RSQF_READ_ONLY, "view");
    FAILS(F(clear)(view), RSQF_READ_ONLY, "view");
    FAILS(F(merge)(view, filter), RSQF_READ_ONLY, "view");
    OK(F(merge)(filter, view));
    CHECK(F(test_info)(filter).total_low == 200);
    OK(F(clone)(view, &other));
    F(free)(view);
    OK(ADD(other, values + 100, 1));
    F(free)(other);

    for (size_t cut = 0; cut < len; cut++) {
        other = filter;
        FAILS(F(view)(bytes, cut, &other), RSQF_WRONG_LENGTH, "truncated");
        CHECK(other == NULL);
    }
    FAILS(F(from_bytes)(bytes, len + 1, &other), RSQF_WRONG_LENGTH, "trailing");
    FAILS(F(from_bytes)("plain text", 10, &other), RSQF_NOT_A_FILTER, "magic");
    bytes[len / 2] ^= 1;
    FAILS(F(view)(bytes, len, &view), RSQF_CORRUPT, "checksum");
    OK(F(view_unverified)(bytes, len, &view));
    FAILS(F(validate)(view), RSQF_CORRUPT, "checksum");
    FAILS(F(clone)(view, &other), RSQF_CORRUPT, "checksum");
    FAILS(F(merge)(filter, view), RSQF_CORRUPT, "checksum");
    F(free)(view);
    bytes[4] = 99;
    FAILS(F(view)(bytes, len, &view), RSQF_UNSUPPORTED_FORMAT, "version 99");
    free(block), free(again), F(free)(filter);
}

static void F(test_nulls)(void) {
    HANDLE *filter = F(test_make)(7, 0), *other;
    ITER() *iter;
    rsqf_info info;
    NULL_IS("out", NEW(7, NULL));
    NULL_IS("out", F(clone)(filter, NULL));
    NULL_IS("out", F(info)(filter, NULL));
    NULL_IS("out", LIST(filter, NULL));
    NULL_IS("filter", F(clone)(NULL, &other));
    NULL_IS("filter", F(info)(NULL, &info));
    NULL_IS("filter", LIST(NULL, &iter));
    NULL_IS("filter", F(validate)(NULL));
    NULL_IS("filter", F(clear)(NULL));
    NULL_IS("filter", F(resize)(NULL, 1));
    NULL_IS("filter", F(shrink_to_fit)(NULL));
    NULL_IS("filter", F(to_bytes)(NULL, &info, sizeof info));
    NULL_IS("filter", ADD(NULL, values, 1));
    NULL_IS("bytes", F(from_bytes)(NULL, 1, &other));
    NULL_IS("bytes", F(view)(NULL, 1, &other));
    NULL_IS("bytes", F(view_unverified)(NULL, 1, &other));
    CHECK(ADD(filter, NULL, 1) == RSQF_NULL_POINTER);
    OK(ADD(filter, NULL, 0));
    FAILS(ADD(filter, values, SIZE_MAX), RSQF_INVALID_ARGUMENT, "length");
    FAILS(ADD(filter, (const void *)((const char *)values + 1), 1), RSQF_INVALID_ARGUMENT, "aligned");
    FAILS(ADD(filter, values + 100, VALUES - 99), RSQF_FULL, "capacity");
    CHECK(F(test_info)(filter).total_low == 100);
    F(free)(NULL), ITER(_free)(NULL), F(free)(filter);
}

static void F(test_overlaps)(void) {
    HANDLE *filter = F(test_make)(7, 0), *view;
    size_t len = F(test_info)(filter).stored_len, got;
    unsigned char *bytes = malloc(2 * len);
    void *inside = bytes + 8;
    OK(F(to_bytes)(filter, bytes, len));
    OVERLAPS("buffer", F(to_bytes)(filter, filter, len));
    OVERLAPS("out", F(info)(filter, (void *)filter));
    OVERLAPS("out", F(from_bytes)(bytes, len, inside));
    OVERLAPS("out", F(view)(bytes, len, inside));
    OVERLAPS("out", F(view_unverified)(bytes, len, inside));

    OK(F(view)(bytes, len, &view));
    OVERLAPS("buffer", F(to_bytes)(view, bytes, len));
    OVERLAPS("buffer", F(to_bytes)(view, bytes + len - 1, len));
    OVERLAPS("out", F(info)(view, inside));
    OVERLAPS("out", F(clone)(view, inside));
    OVERLAPS("out", LIST(view, inside));

    ITER() *iter;
    ENTRY entries[101];
    OK(LIST(view, &iter));
    OVERLAPS("entries", ITER(_next)(iter, inside, 1, &got));
    OVERLAPS("entries", ITER(_next)(iter, (void *)iter, 1, &got));
    OVERLAPS("out", ITER(_next)(iter, entries, 1, inside));
    OVERLAPS("out", ITER(_next)(iter, entries, 2, (void *)&entries[1]));
    OK(ITER(_next)(iter, entries, 101, &got));
    CHECK(got == 100);

    // Right after the view is not over it, and no refused call wrote to it.
    OK(F(to_bytes)(view, bytes + len, len));
    OK(F(to_bytes)(filter, bytes + len, len));
    CHECK(memcmp(bytes, bytes + len, len) == 0);
    ITER(_free)(iter), F(free)(view), F(free)(filter), free(bytes);
}

static void F(test_room)(void) {
    HANDLE *filter = F(test_make)(7, 0), *part;
    OK(F(empty_like)(filter, &part));
    rsqf_info info = F(test_info)(part);
    CHECK(info.len == 0 && info.seed == 7 && info.max_capacity == VALUES);
    CHECK(info.fingerprint_bits == F(test_info)(filter).fingerprint_bits);
    OK(F(reserve)(part, 2000));
    CHECK(F(test_info)(part).capacity >= 2000);
    FAILS(F(reserve)(part, VALUES + 1), RSQF_FULL, "set_max_capacity");
    OK(F(set_max_capacity)(filter, 101));
    FAILS(ADD(filter, values + 100, 2), RSQF_FULL, "101");
    FAILS(F(set_max_capacity)(filter, 99), RSQF_INVALID_ARGUMENT, "100");
    F(free)(part), F(free)(filter);
    NULL_IS("filter", F(empty_like)(NULL, &part));
    NULL_IS("filter", F(reserve)(NULL, 1));
    NULL_IS("filter", F(set_max_capacity)(NULL, 1));
}

static void F(test_sets)(void) {
    HANDLE *a = F(test_make)(7, 0), *b = F(test_make)(7, 70), *both, *rest;
    OK(ADD(a, values + 90, 10));
    OK(F(intersection)(a, b, &both));
    OK(F(difference)(a, both, &rest));
    CHECK(F(test_info)(both).total_low == 30 && F(test_info)(rest).total_low == 80);
    F(free)(both), F(free)(rest);
#ifndef EXACT
    FAILS(F(difference)(a, b, &rest), RSQF_INCOMPATIBLE, "lose");
#endif
    NULL_IS("other", F(difference)(a, NULL, &rest));
    NULL_IS("filter", F(intersection)(NULL, b, &both));
    OVERLAPS("out", F(difference)(a, b, (void *)b));
    F(free)(a), F(free)(b);
}

// valgrind sees bytes that are freed too soon, twice or never.
static void F(test_owner)(void) {
    HANDLE *filter = F(test_make)(7, 0), *view;
    size_t len = F(test_info)(filter).stored_len;
    for (int step = 0; step < 4; step++) {
        unsigned char *bytes = malloc(len);
        OK(F(to_bytes)(filter, bytes, len));
        bytes[len - 1] ^= step > 0;
        rsqf_status status = F(from_owner)(bytes, len, step != 1, free, bytes, step == 3 ? NULL : &view);
        CHECK(status == (step < 2 ? RSQF_OK : step == 2 ? RSQF_CORRUPT : RSQF_NULL_POINTER));
        if (step < 2) CHECK(F(validate)(view) == (step ? RSQF_CORRUPT : RSQF_OK));
        if (step < 3) F(free)(view);
    }
    F(free)(filter);
}

static void F(test_whole)(void) {
    F(test_sizes)(), F(test_merges)(), F(test_bytes)(), F(test_nulls)(), F(test_overlaps)();
    F(test_room)(), F(test_sets)(), F(test_owner)();
}

#undef F
#undef HANDLE
#undef NEW
#undef ADD
#undef EXACT
#undef ITER
#undef ENTRY
#undef COUNT
#undef LIST

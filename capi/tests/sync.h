// The filter that threads share.
#include <pthread.h>

#define S(name) rsqf_sync_blocked_##name

typedef struct {
    const rsqf_sync_blocked *filter, *set;
    uint64_t first, told_new;
} worker;

// Turns over keys of its own in the filter, and offers the set the same keys as the other thread.
static void *work(void *argument) {
    worker *self = argument;
    for (uint64_t i = 0; i < 1000; i++) {
        bool yes;
        uint64_t key = self->first + i, old = key - 100;
        if (i >= 100) CHECK(S(remove)(self->filter, &old, 8, &yes) == RSQF_OK && yes);
        OK(S(insert)(self->filter, &key, 8));
        CHECK(S(contains)(self->filter, &key, 8, &yes) == RSQF_OK && yes);
        OK(S(insert_new)(self->set, &i, 8, &yes));
        self->told_new += yes;
    }
    return NULL;
}

static rsqf_info sync_info(const rsqf_sync_blocked *filter) {
    rsqf_info info;
    OK(S(info)(filter, &info));
    return info;
}

static void sync_threads(void) {
    rsqf_sync_blocked *filter, *set, *copy;
    rsqf_blocked *plain;
    OK(S(new)(200, 1e-9, &filter));
    OK(S(new_set)(1000, 1e-9, &set));
    worker workers[2] = {{filter, set, 1 << 20, 0}, {filter, set, 2 << 20, 0}};
    pthread_t other;
    CHECK(pthread_create(&other, NULL, work, &workers[1]) == 0);
    work(&workers[0]);
    CHECK(pthread_join(other, NULL) == 0 && workers[0].told_new + workers[1].told_new == 1000);
    CHECK(sync_info(filter).len == 200 && sync_info(set).is_set && !sync_info(filter).is_set);
    FAILS(S(insert)(filter, "fig", 3), RSQF_FULL, "200");

    OK(S(to_blocked)(set, &plain));
    OK(S(from_blocked)(plain, &copy));
    CHECK(sync_info(copy).is_set && sync_info(copy).len == 1000);
    OK(S(clear)(copy));
    CHECK(sync_info(copy).len == 0);
    OK(S(merge)(copy, plain));
    CHECK(sync_info(copy).len == 1000);
    FAILS(S(merge)(filter, plain), RSQF_WRONG_KIND, "Set");
    NULL_IS("other", S(merge)(filter, NULL));
    NULL_IS("filter", S(clear)(NULL));
    rsqf_blocked_free(plain), S(free)(filter), S(free)(set), S(free)(copy), S(free)(NULL);
}

// One sort of batch, with room for all but the last of its four keys.
#define SYNC_BATCHES(suffix, keys)                                                        \
    do {                                                                                  \
        bool out[4];                                                                      \
        size_t n = 9;                                                                     \
        FAILS(S(insert_many##suffix)(filter, keys, 4, &n), RSQF_FULL, "3 keys");          \
        OK(S(contains_many##suffix)(filter, keys, 4, out));                               \
        CHECK(n == 3 && out[0] && out[2] && !out[3]);                                     \
        CHECK(S(remove_many##suffix)(filter, keys, 4, &n) == RSQF_OK && n == 3);          \
        CHECK(S(insert_many##suffix)(set, keys, 1, &n) == RSQF_OK && n == 1);             \
        FAILS(S(insert_and_mark##suffix)(set, keys, 4, out, &n), RSQF_FULL, "3 keys");    \
        CHECK(n == 3 && !out[0] && out[2] && !out[3]);                                    \
        FAILS(S(insert_and_mark##suffix)(filter, keys, 4, out, &n), RSQF_WRONG_KIND, "set"); \
        CHECK(n == 0);                                                                    \
        FAILS(S(remove_many##suffix)(set, keys, 4, &n), RSQF_WRONG_KIND, "set");          \
        NULL_IS("done", S(insert_many##suffix)(filter, keys, 4, NULL));                   \
        OVERLAPS("done", S(insert_and_mark##suffix)(set, keys, 4, (bool *)&n, &n));       \
        OK(S(clear)(set));                                                                \
    } while (0)

static void sync_keys(void) {
    rsqf_sync_blocked *filter, *set;
    bool yes;
    FAILS(S(new)(3, 2.0, &filter), RSQF_INVALID_ARGUMENT, "false_positive_rate");
    OK(S(new_with)(3, 1e-9, 7, false, &filter));
    OK(S(new_with)(3, 1e-9, 7, true, &set));
    SYNC_BATCHES(, fruit);
    SYNC_BATCHES(_u64, values);
    SYNC_BATCHES(_uniform, values);
    OK(S(insert_uniform)(filter, values[5]));
    CHECK(S(contains_uniform)(filter, rsqf_hash_u64(5, sync_info(filter).seed), &yes) == RSQF_OK && yes);
    CHECK(S(remove_uniform)(filter, values[5], &yes) == RSQF_OK && yes);
    CHECK(S(insert_new_uniform)(set, values[5], &yes) == RSQF_OK && yes);
    CHECK(S(insert_new_uniform)(set, values[5], &yes) == RSQF_OK && !yes);
    S(free)(filter), S(free)(set);
}

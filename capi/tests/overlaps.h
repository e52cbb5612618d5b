// Outputs that lie over keys, and lookups that answer into their view. whole.h has the other calls.

static void answers_over_keys(void) {
    uint64_t words[] = {11, 22, 33, 44, 55}, before[5];
    memcpy(before, words, sizeof words);
    // Only the last key is in the way, and an empty one never is.
    rsqf_key keys[] = {{(char *)words + 1, 0}, {words + 2, 8}};
    bool *flags = (bool *)(words + 2);
    OK(rsqf_filter_insert_many(filter_owned, keys, 2));
    OK(rsqf_cqf_add_many(cqf_owned, keys, 2));

    OVERLAPS("out", rsqf_filter_contains_many(filter_owned, keys, 2, flags - 1));
    OVERLAPS("out", rsqf_filter_contains_many(filter_owned, keys, 2, flags + 7));
    OVERLAPS("out", rsqf_filter_contains_many(filter_owned, keys, 2, (bool *)keys));
    OVERLAPS("out", rsqf_filter_contains_many_uniform(filter_owned, words, 3, flags));
    OVERLAPS("out", rsqf_filter_from_uniform(words, 3, 0.01, 0, false, (void *)words));
    OVERLAPS("out", rsqf_cqf_count_many(cqf_owned, keys, 2, words + 1));
    OVERLAPS("out", rsqf_cqf_count_many(cqf_owned, keys, 2, words + 2));
    OVERLAPS("out", rsqf_cqf_count_many_uniform(cqf_owned, words, 2, words + 1));
    OVERLAPS("out", rsqf_exact_count_many(exact_owned, words + 1, 2, words));
    CHECK(memcmp(words, before, sizeof words) == 0);

    OK(rsqf_filter_contains_many(filter_owned, keys, 2, flags - 2));
    OK(rsqf_filter_contains_many(filter_owned, keys, 2, flags + 8));
    CHECK(flags[-2] && flags[-1] && flags[8] && flags[9]);
    OK(rsqf_cqf_count_many(cqf_owned, keys, 2, words));
    CHECK(words[0] == 1 && words[1] == 1 && words[2] == 33);
}

// The call's one result replaces its key, which starts as 99.
#define IN_PLACE(call, field, expected) \
    x.word = 99;                        \
    OK(call);                           \
    CHECK(x.field == (expected))

static void one_answer_over_its_key(void) {
    union { uint64_t word; size_t size; bool flag; } x;
    rsqf_key key = {&x, 8};
    uint64_t same = 99, hashed;
    OK(rsqf_hash(&same, 8, 7, &hashed));
    IN_PLACE(rsqf_hash(&x, 8, 7, &x.word), word, hashed);
    IN_PLACE(rsqf_cqf_add(cqf_owned, &x, 8, 5, &x.word), word, 5);
    IN_PLACE(rsqf_cqf_remove(cqf_owned, &x, 8, 1, &x.word), word, 4);
    IN_PLACE(rsqf_cqf_count(cqf_owned, &x, 8, &x.word), word, 4);
    OK(rsqf_filter_insert(filter_owned, &same, 8));
    IN_PLACE(rsqf_filter_contains(filter_owned, &x, 8, &x.flag), flag, true);
    IN_PLACE(rsqf_filter_remove_many(filter_owned, &key, 1, &x.size), size, 1);
    IN_PLACE(rsqf_filter_remove(filter_owned, &x, 8, &x.flag), flag, false);
    OK(rsqf_filter_insert_uniform(filter_owned, 99));
    IN_PLACE(rsqf_filter_remove_many_uniform(filter_owned, &x.word, 1, &x.size), size, 1);
}

// The call refuses to answer into its view's bytes, at an address that suits any answer.
#define INTO_VIEW(kind, call, ...)                                         \
    OVERLAPS("out", rsqf_##kind##_##call(kind##_view, __VA_ARGS__,         \
                                         (void *)(kind##_bytes + 8 - (uintptr_t)kind##_bytes % 8)))

static void overlaps(void) {
    OK(rsqf_filter_new(10, 1e-9, &filter_owned));
    OK(rsqf_cqf_new(10, 1e-9, &cqf_owned));
    OK(rsqf_exact_new(64, 10, &exact_owned));
    answers_over_keys(), one_answer_over_its_key();

    OPEN(filter);
    OPEN(cqf);
    OPEN(exact);
    INTO_VIEW(filter, contains, "k", 1);
    INTO_VIEW(filter, contains_uniform, 1);
    INTO_VIEW(filter, contains_many, fruit, 4);
    INTO_VIEW(filter, contains_many_uniform, values, 4);
    INTO_VIEW(cqf, count, "k", 1);
    INTO_VIEW(cqf, count_uniform, 1);
    INTO_VIEW(cqf, count_many, fruit, 4);
    INTO_VIEW(cqf, count_many_uniform, values, 4);
    INTO_VIEW(exact, count, 1);
    INTO_VIEW(exact, count_many, values, 4);
    OK(rsqf_filter_validate(filter_view));
    OK(rsqf_cqf_validate(cqf_view));
    OK(rsqf_exact_validate(exact_view));
    CLOSE(filter, 2);
    CLOSE(cqf, 6);
    CLOSE(exact, 0);
}

// The calls on keys of a membership filter, whose names come from F and whose type is HANDLE.

static void F(test_keys)(void) {
    HANDLE *filter;
    bool yes, found[4];
    size_t removed;
    OK(F(new)(2000, 1e-9, &filter));
    OK(F(insert)(filter, "kiwi", 4));
    OK(F(contains_hash)(filter, hash("kiwi"), &yes)); CHECK(yes);
    OK(F(insert_if_absent)(filter, "kiwi", 4, &yes)); CHECK(!yes);
    OK(F(insert_hash_if_absent)(filter, hash("lime"), &yes)); CHECK(yes);
    NULL_IS("out", F(remove)(filter, "lime", 4, NULL));
    OK(F(remove)(filter, "lime", 4, &yes)); CHECK(yes);
    OK(F(remove_hash)(filter, hash("kiwi"), &yes)); CHECK(yes);
    NULL_IS("key", F(insert)(filter, NULL, 1));
    NULL_IS("one of the keys", F(insert_many)(filter, broken, 2));
    OK(F(contains)(filter, "fig", 3, &yes)); CHECK(!yes);

    OK(F(insert_many)(filter, fruit, 3));
    OK(F(contains_many)(filter, fruit, 4, found));
    CHECK(found[0] && found[1] && found[2] && !found[3]);
    NULL_IS("out", F(contains_many)(filter, fruit, 4, NULL));
    OK(F(contains)(filter, "", 0, &yes)); CHECK(yes);
    OK(F(remove_many)(filter, fruit, 4, &removed)); CHECK(removed == 3);

    for (int copy = 0; copy < 1024; copy++) OK(F(insert_hash)(filter, values[0]));
    FAILS(F(insert_hash)(filter, values[0]), RSQF_TOO_MANY_COPIES, "1024");
    F(free)(filter);

    OK(F(from_hashes)(values + 1, VALUES, 1e-6, 7, &filter));
    CHECK(F(test_info)(filter).len == VALUES && F(test_info)(filter).seed == 7);
    OK(F(remove_hashes)(filter, values, 2, &removed)); CHECK(removed == 1);
    OK(F(contains_hashes)(filter, values, 4, found));
    CHECK(!found[0] && !found[1] && found[2] && found[3]);
    OK(F(contains_hashes)(filter, NULL, 0, NULL));
    F(free)(filter);
}

#undef F
#undef HANDLE

// The calls on keys of a membership filter, whose names come from F and whose type is HANDLE.
// NEW(call, out) makes one by `new` or `new_set`.
#ifndef NEW
#define NEW(call, out) F(call)(2000, 1e-9, out)
#endif

static void F(test_copies)(void) {
    HANDLE *filter;
    bool yes, found[4];
    size_t removed;
    OK(NEW(new, &filter));
    OK(F(insert)(filter, "kiwi", 4));
    OK(F(contains_uniform)(filter, hash("kiwi"), &yes)); CHECK(yes);
    OK(F(insert_uniform)(filter, hash("lime")));
    FAILS(F(insert_new)(filter, "kiwi", 4, &yes), RSQF_WRONG_KIND, "new_set");
    NULL_IS("out", F(remove)(filter, "lime", 4, NULL));
    OK(F(remove)(filter, "lime", 4, &yes)); CHECK(yes);
    OK(F(remove_uniform)(filter, hash("kiwi"), &yes)); CHECK(yes);
    NULL_IS("key", F(insert)(filter, NULL, 1));
    NULL_IS("one of the keys", F(insert_many)(filter, broken, 2));
    OK(F(contains)(filter, "fig", 3, &yes)); CHECK(!yes);

    OK(F(insert_many)(filter, fruit, 3));
    OK(F(contains_many)(filter, fruit, 4, found));
    CHECK(found[0] && found[1] && found[2] && !found[3]);
    NULL_IS("out", F(contains_many)(filter, fruit, 4, NULL));
    OK(F(contains)(filter, "", 0, &yes)); CHECK(yes);
    OK(F(remove_many)(filter, fruit, 4, &removed)); CHECK(removed == 3);

    // Small integers would all be one hash.
    uint64_t ids[] = {1, 2, 3}, hashes[] = {rsqf_hash_u64(1, RSQF_DEFAULT_SEED), rsqf_hash_u64(3, RSQF_DEFAULT_SEED)};
    OK(F(insert_many_u64)(filter, ids, 2));
    OK(F(contains_many_u64)(filter, ids, 3, found)); CHECK(found[0] && found[1] && !found[2]);
    OK(F(contains_many_uniform)(filter, hashes, 2, found)); CHECK(found[0] && !found[1]);
    OK(F(contains_many_uniform)(filter, NULL, 0, NULL));
    OK(F(remove_many_uniform)(filter, hashes, 2, &removed)); CHECK(removed == 1);
    OK(F(insert_many_uniform)(filter, hashes, 2));
    OK(F(remove_many_u64)(filter, ids, 3, &removed)); CHECK(removed == 3);

    for (int copy = 0; copy < 1024; copy++) OK(F(insert_uniform)(filter, values[0]));
    FAILS(F(insert_uniform)(filter, values[0]), RSQF_TOO_MANY_COPIES, "1024");
    rsqf_info info;
    OK(F(make_set)(filter));
    OK(F(info)(filter, &info)); CHECK(info.is_set && info.len == 1 && info.promised_rate == 1e-9);
    F(free)(filter);
}

static void F(test_set)(void) {
    HANDLE *set, *copies, *made[5];
    bool yes, fresh[4];
    uint64_t ids[] = {5, 6, 5}, hashes[] = {hash("kiwi"), hash("fig")};
    OK(NEW(new_set, &set));
    OK(F(insert_new)(set, "kiwi", 4, &yes)); CHECK(yes);
    OK(F(insert_new_uniform)(set, hash("kiwi"), &yes)); CHECK(!yes);
    OK(F(insert)(set, "pear", 4));
    OK(F(insert_many)(set, fruit + 1, 1));
    OK(F(insert_and_mark)(set, fruit, 4, fresh)); CHECK(fresh[0] && !fresh[1] && fresh[2] && fresh[3]);
    OK(F(insert_and_mark_u64)(set, ids, 3, fresh)); CHECK(fresh[0] && fresh[1] && !fresh[2]);
    OK(F(insert_and_mark_uniform)(set, hashes, 2, fresh)); CHECK(!fresh[0] && fresh[1]);
    FAILS(F(remove)(set, "kiwi", 4, &yes), RSQF_WRONG_KIND, "cannot remove");

    // Whatever is made from it is a set too.
    rsqf_info info;
    OK(F(info)(set, &info));
    void *bytes = malloc(info.stored_len);
    OK(F(to_bytes)(set, bytes, info.stored_len));
    OK(F(view)(bytes, info.stored_len, &made[0]));
    OK(F(from_bytes)(bytes, info.stored_len, &made[1]));
    OK(F(clone)(made[0], &made[2]));
    OK(F(intersection)(made[0], set, &made[3]));
    OK(F(empty_like)(made[0], &made[4]));
    OK(F(merge)(made[4], made[0]));
    OK(F(merge)(made[1], made[4]));
    OK(NEW(new, &copies));
    FAILS(F(merge)(copies, made[0]), RSQF_WRONG_KIND, "Set");
    FAILS(F(make_set)(made[0]), RSQF_READ_ONLY, "view");
    for (int i = 0; i < 5; i++) {
        OK(F(info)(made[i], &info)); CHECK(info.is_set && info.len == 8);
        F(free)(made[i]);
    }
    F(free)(set), F(free)(copies), free(bytes);
}

static void F(test_keys)(void) { F(test_copies)(), F(test_set)(); }

#undef F
#undef HANDLE
#undef NEW

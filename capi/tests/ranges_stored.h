// Tests of the calls that every range filter has. ranges.h includes this once for each, with F(name)
// giving the kind's functions and HANDLE its type. The filter holds `spaced`, and is freed.

static void F(test_asks)(const HANDLE *filter) {
    bool found, each[3];
    for (size_t i = 0; i < SPACED; i++) {
        OK(F(may_contain)(filter, spaced[i] - 3, spaced[i], &found));
        CHECK(found);
    }
    OK(F(may_contain)(filter, 1500000, 1500010, &found));
    CHECK(!found);
    rsqf_interval asked[] = {{1000000, 1000000}, {1000001, 1000000}, {0, UINT64_MAX}};
    OK(F(may_contain_many)(filter, asked, 3, each));
    CHECK(each[0] && !each[1] && each[2]);
    OK(F(may_contain_many)(filter, NULL, 0, NULL));
    NULL_IS("ranges", F(may_contain_many)(filter, NULL, 3, each));
    OVERLAPS("out", F(may_contain_many)(filter, asked, 3, (bool *)asked));
    NULL_IS("filter", F(may_contain)(NULL, 0, 0, &found));
    NULL_IS("out", F(may_contain)(filter, 0, 0, NULL));
}

static void F(test_stored)(HANDLE *filter) {
    rsqf_info info;
    OK(F(info)(filter, &info));
    size_t len = info.stored_len;
    CHECK(info.memory_bytes > 0);
    unsigned char *bytes = malloc(len);
    FAILS(F(to_bytes)(filter, bytes, len - 1), RSQF_BUFFER_TOO_SMALL, "stored_len");
    OK(F(to_bytes)(filter, bytes, len));

    HANDLE *all[5] = {filter}, *damaged, *copy;
    OK(F(from_bytes)(bytes, len, &all[1]));
    OK(F(view)(bytes, len, &all[2]));
    OK(F(view_unverified)(bytes, len, &all[3]));
    OK(F(clone)(all[3], &all[4]));
    OK(F(info)(all[2], &info));
    CHECK(info.memory_bytes == 0 && info.stored_len == len);
    for (int i = 0; i < 5; i++) {
        F(test_asks)(all[i]);
        OK(F(validate)(all[i]));
        F(free)(all[i]);
    }

    rsqf_filter *other;
    FAILS(rsqf_filter_from_bytes(bytes, len, &other), RSQF_WRONG_KIND, "Filter");
    bytes[len - 1] ^= 1;
    CHECK(F(view)(bytes, len, &damaged) != RSQF_OK && !damaged);
    OK(F(from_owner)(bytes, len, false, free, bytes, &damaged));
    CHECK(F(validate)(damaged) != RSQF_OK && strstr(rsqf_last_error(), "checksum"));
    CHECK(F(clone)(damaged, &copy) != RSQF_OK && !copy);
    F(free)(damaged);
}

#undef F
#undef HANDLE

// Builds a filter in two halves, merges them, queries the stored bytes in place, and saves them.
//
//     cc membership.c $(pkg-config --cflags --libs rsqf) -o membership && ./membership keys.rsqf
#include <rsqf.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEYS = 10000, HALF = KEYS / 2 };

static void check(rsqf_status status) {
    if (status != RSQF_OK) {
        fprintf(stderr, "rsqf: %s\n", rsqf_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: membership OUTPUT_FILE\n");
        return 2;
    }

    // The integers below KEYS go in. As many others are only asked for.
    static uint64_t keys[2 * KEYS];
    for (uint64_t key = 0; key < 2 * KEYS; key++) keys[key] = key;

    // One filter is sized for the whole, and the other is made like it, so that the merge keeps the rate.
    rsqf_filter *filter, *other;
    check(rsqf_filter_new(KEYS + 1, 0.01, &filter));
    check(rsqf_filter_empty_like(filter, &other));
    check(rsqf_filter_insert_many_u64(filter, keys, HALF));
    check(rsqf_filter_insert_many_u64(other, keys + HALF, HALF));
    check(rsqf_filter_merge(filter, other));
    rsqf_filter_free(other);
    check(rsqf_filter_insert(filter, "apple", 5));

    rsqf_info info;
    check(rsqf_filter_info(filter, &info));
    size_t len = info.stored_len;
    void *bytes = malloc(len);
    check(rsqf_filter_to_bytes(filter, bytes, len));
    rsqf_filter_free(filter);

    rsqf_filter *view;
    static bool found[2 * KEYS];
    check(rsqf_filter_view(bytes, len, &view));
    check(rsqf_filter_contains_many_u64(view, keys, 2 * KEYS, found));
    rsqf_filter_free(view);

    int present = 0, absent = 0;
    for (int key = 0; key < KEYS; key++) {
        present += found[key];
        absent += found[KEYS + key];
    }
    printf("%zu bytes; found %d of %d keys, and %d of as many others\n", len, present, KEYS, absent);

    FILE *file = fopen(argv[1], "wb");
    bool saved = file && fwrite(bytes, 1, len, file) == len && fclose(file) == 0;
    if (!saved) perror(argv[1]);
    free(bytes);
    return saved && present == KEYS ? 0 : 1;
}

// Assertions that name the line, and show the library's last message.
#include <rsqf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                    \
    do {                                                                                    \
        if (!(condition)) {                                                                 \
            fprintf(stderr, "%s:%d: %s: %s\nlast error: %s\n", __FILE__, __LINE__, __func__, \
                    #condition, rsqf_last_error());                                         \
            exit(1);                                                                        \
        }                                                                                   \
    } while (0)

#define OK(call) CHECK((call) == RSQF_OK)
// The call fails with this status, and a message that has these words.
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(rsqf_last_error(), words))
#define OVERLAPS(name, call) FAILS(call, RSQF_INVALID_ARGUMENT, name " overlaps")
#define NULL_IS(name, call) FAILS(call, RSQF_NULL_POINTER, name " is a null pointer")

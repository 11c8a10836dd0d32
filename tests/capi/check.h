/* What the tests of the C interface share. */

#include <rcc_backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static rcc_context *cx;

static void check(bool holds, const char *claim, int line) {
    if (holds)
        return;
    const rcc_error *error = rcc_get_error(cx);
    fprintf(stderr, "line %d: %s\n%s\n", line, claim, error ? error->report : "no error");
    exit(1);
}

#define CHECK(claim) check((claim), #claim, __LINE__)

/* An array and its length, as two arguments. */
#define LIST(...) (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

static bool parse(const char *text) {
    return rcc_parse(cx, "a.ll", text, strlen(text));
}

static rcc_symbol begin(const char *name, rcc_type result, const rcc_type *params, size_t count) {
    rcc_symbol function = rcc_declare_function(cx, name, rcc_make_signature(cx, result, params, count), RCC_EXTERNAL);
    rcc_begin_function(cx, function);
    return function;
}

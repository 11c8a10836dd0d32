/* Each mistake is an error of the right kind, after which the context still works. */

#include "check.h"

static bool failed_with(rcc_error_kind kind, const char *text) {
    const rcc_error *error = rcc_get_error(cx);
    if (!error || error->kind != kind || !strstr(error->report, text))
        return false;
    rcc_clear_error(cx);
    return true;
}

#define FAILS(call, kind, text) CHECK(!(call) && failed_with(RCC_ERROR_##kind, text))

static void null_pointers(void) {
    CHECK(!rcc_begin_module(NULL, "a") && !rcc_int_type(NULL, 8) && !rcc_module_text(NULL));
    CHECK(rcc_get_error(NULL)->kind == RCC_ERROR_INVALID_ARGUMENT);
    rcc_clear_error(NULL);
    rcc_context_free(NULL);

    FAILS(rcc_begin_module(cx, NULL), INVALID_ARGUMENT, "rcc_begin_module: error: 'name' is null");
    FAILS(rcc_begin_module(cx, "\xff"), INVALID_ARGUMENT, "not UTF-8");
    FAILS(rcc_parse(cx, "a.ll", NULL, 1), INVALID_ARGUMENT, "'source' is null");
    FAILS(rcc_parse(cx, "a.ll", "", -1), INVALID_ARGUMENT, "cannot have");
    CHECK(rcc_parse(cx, "a.ll", NULL, 0) && rcc_struct_type(cx, NULL, 0));
    FAILS(rcc_compile(cx, RCC_EMIT_OBJECT, NULL), INVALID_ARGUMENT, "'size' is null");
}

static void calls_out_of_order(void) {
    size_t size;
    FAILS(rcc_compile(cx, RCC_EMIT_OBJECT, &size), INVALID_ARGUMENT, "no module");
    FAILS(rcc_size_type(cx), INVALID_ARGUMENT, "no module");
    rcc_begin_module(cx, "a");
    FAILS(rcc_ret_void(cx), INVALID_ARGUMENT, "no function");
    FAILS(rcc_finish_function(cx), INVALID_ARGUMENT, "no function");
    rcc_symbol function = begin("f", RCC_VOID, NULL, 0);
    FAILS(rcc_begin_function(cx, function), INVALID_ARGUMENT, "a function is open");
    FAILS(rcc_jit_add(cx), INVALID_ARGUMENT, "a function is open");
    FAILS(rcc_finish_function(cx), UNTERMINATED, "@f");
    CHECK(rcc_begin_function(cx, function) && rcc_abandon_function(cx));
    CHECK(rcc_begin_function(cx, function) && rcc_ret_void(cx) && rcc_finish_function(cx));
    FAILS(rcc_begin_function(cx, function), REDEFINITION, "@f");
    CHECK(rcc_jit_add(cx) && rcc_jit_address(cx, "f"));
    FAILS(rcc_jit_address(cx, "g"), UNDEFINED, "@g");
}

static void wrong_handles(void) {
    rcc_context *other = rcc_context_new();
    rcc_begin_module(other, "b");
    rcc_type foreign = rcc_array_type(other, RCC_I8, 2);
    rcc_context_free(other);

    rcc_begin_module(cx, "a");
    rcc_type pair = rcc_array_type(cx, RCC_I8, 2);
    FAILS(rcc_size_of(cx, foreign), FOREIGN_HANDLE, "is no rcc_type of this context");
    FAILS(rcc_size_of(cx, pair + 1), FOREIGN_HANDLE, "stale");
    FAILS(rcc_size_of(cx, 0), INVALID_ARGUMENT, "null handle");

    rcc_symbol first = begin("f", RCC_I32, LIST(RCC_I32));
    rcc_value old = rcc_param(cx, 0);
    FAILS(rcc_ret(cx, rcc_make_block(cx)), FOREIGN_HANDLE, "no rcc_value");
    FAILS(rcc_binary(cx, RCC_EQ, old, old), INVALID_ARGUMENT, "is no rcc_binary_op");
    FAILS(rcc_switch(cx, old, (int64_t[]){1}, 1, NULL, 0, rcc_make_block(cx)), INVALID_ARGUMENT, "0 blocks");
    CHECK(rcc_ret(cx, old) && rcc_finish_function(cx));
    begin("g", RCC_I32, LIST(RCC_I32));
    CHECK(rcc_param(cx, 0));
    FAILS(rcc_ret(cx, old), FOREIGN_HANDLE, "'value' is stale");

    rcc_begin_module(cx, "c");
    begin("f", RCC_VOID, NULL, 0);
    FAILS(rcc_address(cx, first), FOREIGN_HANDLE, "'symbol' is stale");
    FAILS(rcc_find_symbol(cx, "g"), UNDEFINED, "@g");
}

static void deep_constants(void) {
    rcc_begin_module(cx, "a");
    rcc_constant constant = rcc_constant_zero(cx);
    for (int depth = 0; depth < 100000; depth++)
        constant = rcc_constant_members(cx, &constant, 1);
    FAILS(constant, INVALID_ARGUMENT, "limit of 256");
}

static void wrong_options(void) {
    FAILS(rcc_set_option(cx, "speed", "high"), OPTIONS, "unknown option 'speed'");
    FAILS(rcc_set_option(cx, "level", "9"), OPTIONS, "not '9'");
    FAILS(rcc_set_option(cx, "threads", "-1"), OPTIONS, "a number");
    FAILS(rcc_set_option(cx, "target", "z80-unknown-none"), TARGET, "z80");
}

static void the_first_error_stays_with_its_place(void) {
    CHECK(!parse("define void @f() {\n  retrun void\n}"));
    CHECK(!rcc_begin_module(cx, "a") && !rcc_set_option(cx, "speed", "high"));
    const rcc_error *error = rcc_get_error(cx);
    CHECK(error->kind == RCC_ERROR_PARSE && error->line == 2 && error->column == 3);
    CHECK(!strcmp(error->call, "rcc_parse") && !strcmp(error->file, "a.ll") && !error->symbol);
    CHECK(!strcmp(error->message, "unknown instruction 'retrun'"));
    rcc_clear_error(cx);

    rcc_begin_module(cx, "a");
    begin("f", RCC_I32, NULL, 0);
    rcc_set_location(cx, "f.toy", 7, 9);
    CHECK(!rcc_ret(cx, rcc_float(cx, RCC_F32, 1)));
    error = rcc_get_error(cx);
    CHECK(error->kind == RCC_ERROR_TYPE_MISMATCH && error->line == 7 && !strcmp(error->symbol, "f"));
}

int main(void) {
    void (*tests[])(void) = {null_pointers,  calls_out_of_order, wrong_handles,
                             deep_constants, wrong_options,      the_first_error_stays_with_its_place};
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        cx = rcc_context_new();
        tests[index]();
        rcc_context_free(cx);
    }
}

/* Builds a function through the C interface, and runs it by JIT.
 *
 *     cc power.c $(pkg-config --cflags --libs rcc-backend) -o power
 */

#include <rcc_backend.h>
#include <stdio.h>

/* power(base, count): result = 1; while (count != 0) { result *= base; count -= 1; } return result; */
static void build_power(rcc_context *cx) {
    rcc_type params[] = {RCC_I64, RCC_I32};
    rcc_signature signature = rcc_make_signature(cx, RCC_I64, params, 2);
    rcc_begin_function(cx, rcc_declare_function(cx, "power", signature, RCC_EXTERNAL));

    rcc_variable result = rcc_make_variable(cx, RCC_I64), count = rcc_make_variable(cx, RCC_I32);
    rcc_block test = rcc_make_block(cx), body = rcc_make_block(cx), done = rcc_make_block(cx);
    rcc_set(cx, result, rcc_int(cx, RCC_I64, 1));
    rcc_set(cx, count, rcc_param(cx, 1));
    rcc_jump(cx, test);

    rcc_switch_to(cx, test);
    rcc_branch(cx, rcc_compare(cx, RCC_NE, rcc_get(cx, count), rcc_int(cx, RCC_I32, 0)), body, done);

    rcc_switch_to(cx, body);
    rcc_set(cx, result, rcc_binary(cx, RCC_MUL, rcc_get(cx, result), rcc_param(cx, 0)));
    rcc_set(cx, count, rcc_binary(cx, RCC_SUB, rcc_get(cx, count), rcc_int(cx, RCC_I32, 1)));
    rcc_jump(cx, test);

    rcc_switch_to(cx, done);
    rcc_ret(cx, rcc_get(cx, result));
    rcc_finish_function(cx);
}

int main(void) {
    rcc_context *cx = rcc_context_new();
    rcc_begin_module(cx, "power");
    build_power(cx);
    rcc_jit_add(cx);

    /* After a failure every call fails, so one check covers them all. */
    int64_t (*power)(int64_t, int32_t) = (int64_t (*)(int64_t, int32_t))rcc_jit_address(cx, "power");
    int status = power == NULL;
    if (power)
        printf("2 to the power of 10 is %lld\n", (long long)power(2, 10));
    else
        fprintf(stderr, "%s\n", rcc_get_error(cx)->report);
    rcc_context_free(cx);
    return status;
}

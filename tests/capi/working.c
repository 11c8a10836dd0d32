/* Uses every function, and runs what it builds. */

#include "check.h"

#define RUN(name, result, ...) ((result (*)(__VA_ARGS__))ready(name))

/* Finishes the open function and its module. */
static void *ready(const char *name) {
    rcc_finish_function(cx);
    rcc_jit_add(cx);
    void *address = rcc_jit_address(cx, name);
    CHECK(address);
    return address;
}

static rcc_value i32(int number) {
    return rcc_int(cx, RCC_I32, number);
}

static rcc_value add(rcc_value left, rcc_value right) {
    return rcc_binary(cx, RCC_ADD, left, right);
}

static void types(void) {
    rcc_type fields[] = {RCC_I8, rcc_size_type(cx)};
    rcc_type padded = rcc_struct_type(cx, fields, 2);
    CHECK(padded == rcc_struct_type(cx, fields, 2) && rcc_int_type(cx, 32) == RCC_I32);
    CHECK(rcc_size_of(cx, padded) == 16 && rcc_align_of(cx, padded) == 8 && rcc_offset_of(cx, padded, 1) == 8);
    CHECK(rcc_size_of(cx, rcc_packed_struct_type(cx, fields, 2)) == 9);
    CHECK(rcc_size_of(cx, rcc_union_type(cx, fields, 2)) == 8);
    CHECK(rcc_size_of(cx, rcc_array_type(cx, rcc_vector_type(cx, RCC_F32, 4), 3)) == 48);
}

struct point {
    float x, y;
};

static struct point flip(struct point point) {
    return (struct point){point.y, point.x};
}

static void structs_by_value(void) {
    rcc_type point = rcc_struct_type(cx, LIST(RCC_F32, RCC_F32));
    rcc_signature signature = rcc_make_signature(cx, point, LIST(point));
    rcc_symbol host = rcc_declare_function(cx, "flip", signature, RCC_EXTERNAL);
    rcc_jit_define(cx, "flip", (void *)flip);
    begin("turn", point, LIST(point));
    rcc_value flipped = rcc_call_indirect(cx, rcc_address(cx, host), signature, LIST(rcc_param(cx, 0)));
    rcc_value x = rcc_field_address(cx, point, flipped, 0);
    rcc_store(cx, x, rcc_binary(cx, RCC_FSUB, rcc_float(cx, RCC_F32, 0.5), rcc_load(cx, RCC_F32, x)));
    rcc_ret(cx, flipped);
    struct point turned = RUN("turn", struct point, struct point)((struct point){1, 2});
    CHECK(turned.x == -1.5 && turned.y == 1);
}

static void globals(void) {
    struct {
        const char *name;
        char code[2];
        int number, zero;
        double weight;
    } *entry;
    rcc_type type = rcc_struct_type(cx, LIST(RCC_PTR, rcc_array_type(cx, RCC_I8, 2), RCC_I32, RCC_I32, RCC_F64));
    rcc_symbol global = rcc_declare_global(cx, "entry", type, RCC_MUTABLE, RCC_EXTERNAL);
    rcc_constant name = rcc_constant_address(cx, rcc_string(cx, "seven", 5), 1);
    rcc_constant members[] = {name, rcc_constant_bytes(cx, "ab", 2), rcc_constant_int(cx, -7), rcc_constant_zero(cx),
                              rcc_constant_float(cx, 0.25)};
    rcc_define_global(cx, global, rcc_constant_members(cx, members, 5));
    rcc_set_align(cx, global, 512);
    rcc_set_section(cx, global, "entries");
    CHECK(strstr(rcc_module_text(cx), "section \"entries\", align 512"));
    rcc_jit_add(cx);
    CHECK(entry = rcc_jit_address(cx, "entry"));
    CHECK(!strcmp(entry->name, "even") && entry->code[1] == 'b' && entry->number == -7 && entry->weight == 0.25);
}

static void control(void) {
    begin("choose", RCC_I32, LIST(RCC_I32));
    rcc_value x = rcc_param(cx, 0);
    rcc_variable result = rcc_make_variable(cx, rcc_type_of(cx, x));
    rcc_block entry = rcc_current_block(cx), one = rcc_make_block(cx), other = rcc_make_block(cx);
    rcc_block done = rcc_make_block(cx), never = rcc_make_block(cx);
    rcc_switch_to(cx, never);
    CHECK(!rcc_is_terminated(cx) && rcc_unreachable(cx) && rcc_is_terminated(cx));
    rcc_switch_to(cx, entry);
    rcc_switch(cx, x, (int64_t[]){1, 2}, 2, LIST(one, never), other);
    rcc_switch_to(cx, other);
    rcc_branch(cx, rcc_compare(cx, RCC_SLT, x, i32(0)), one, done);
    rcc_switch_to(cx, one);
    rcc_set(cx, result, rcc_select(cx, rcc_compare(cx, RCC_EQ, x, i32(1)), i32(10), rcc_negate(cx, x)));
    rcc_jump(cx, done);
    rcc_switch_to(cx, done);
    rcc_ret(cx, rcc_get(cx, result));
    int (*choose)(int) = RUN("choose", int, int);
    CHECK(choose(1) == 10 && choose(-4) == 4 && choose(9) == 0);
}

static void variadic_functions(void) {
    rcc_signature fixed = rcc_make_signature(cx, RCC_I32, LIST(RCC_I32));
    rcc_symbol second = rcc_declare_function(cx, "second", rcc_variadic_signature(cx, fixed, NULL, 0), RCC_INTERNAL);
    rcc_set_attribute(cx, second, RCC_NEVER_INLINE);
    rcc_set_text_attribute(cx, second, "frame-pointer", "all");
    rcc_begin_function(cx, second);
    rcc_ret(cx, rcc_cast(cx, RCC_FLOAT_TO_SIGNED, rcc_va_arg(cx, rcc_va_start(cx), RCC_F64), RCC_I32));
    rcc_finish_function(cx);
    CHECK(strstr(rcc_module_text(cx), "noinline") && strstr(rcc_module_text(cx), "\"frame-pointer\"=\"all\""));
    begin("caller", RCC_I32, NULL, 0);
    rcc_ret(cx, rcc_call(cx, second, LIST(i32(0), rcc_float(cx, RCC_F64, 42.5))));
    CHECK(RUN("caller", int, void)() == 42);
}

static void vectors_and_members(void) {
    begin("lanes", RCC_I32, LIST(RCC_I32));
    rcc_value all = rcc_splat(cx, rcc_param(cx, 0), 4), changed = rcc_insert_lane(cx, all, i32(1), i32(100));
    rcc_value two = rcc_shuffle(cx, all, changed, (uint32_t[]){0, 5}, 2);
    rcc_value sum = rcc_intrinsic(cx, "llvm.vector.reduce.add", RCC_I32, LIST(two));
    rcc_value pair = rcc_constant_value(cx, rcc_array_type(cx, RCC_I32, 2), rcc_constant_zero(cx));
    pair = rcc_insert_member(cx, pair, 1, rcc_extract_lane(cx, two, i32(1)));
    rcc_ret(cx, add(sum, rcc_extract_member(cx, pair, 1)));
    CHECK(RUN("lanes", int, int)(3) == 203);
}

static void memory(void) {
    begin("copy", RCC_VOID, LIST(RCC_PTR));
    rcc_value room = rcc_stack_array(cx, RCC_I8, i32(6)), slot = rcc_stack_slot(cx, RCC_I16);
    rcc_fill_bytes(cx, room, rcc_int(cx, RCC_I8, '.'), i32(6));
    rcc_store_with(cx, slot, rcc_int(cx, RCC_I16, 'k' << 8 | 'o'), RCC_VOLATILE);
    rcc_value text = rcc_load_with(cx, RCC_I16, slot, RCC_VOLATILE);
    rcc_store_with(cx, rcc_element_address(cx, RCC_I8, room, i32(3)), text, RCC_UNALIGNED);
    rcc_copy_bytes(cx, rcc_param(cx, 0), room, i32(6));
    rcc_ret_void(cx);
    char copied[7] = "";
    RUN("copy", void, char *)(copied);
    CHECK(!strcmp(copied, "...ok."));
}

static void atomics(void) {
    begin("count", RCC_I32, LIST(RCC_PTR));
    rcc_value place = rcc_param(cx, 0), stored;
    rcc_atomic_store(cx, place, i32(5), RCC_RELEASE);
    rcc_atomic_update(cx, RCC_ATOMIC_SUB, place, i32(2), RCC_RELAXED);
    rcc_value old = rcc_compare_exchange(cx, place, i32(3), i32(20), RCC_ACQ_REL, &stored);
    rcc_fence(cx, RCC_SEQ_CST);
    rcc_value now = rcc_atomic_load(cx, RCC_I32, place, RCC_ACQUIRE);
    rcc_ret(cx, add(add(old, now), rcc_cast(cx, RCC_ZERO_EXTEND, stored, RCC_I32)));
    int number;
    CHECK(RUN("count", int, int *)(&number) == 24 && number == 20);
}

static void parsed_and_built_code_together(void) {
    parse("@base = global i32 40");
    parse("@base = external global i32  define i32 @get() { %x = load i32, ptr @base  ret i32 %x }");
    begin("more", RCC_I32, NULL, 0);
    rcc_ret(cx, add(rcc_call(cx, rcc_find_symbol(cx, "get"), NULL, 0), i32(2)));
    CHECK(RUN("more", int, void)() == 42);
}

static const char *compile(rcc_emit emit, size_t *size) {
    rcc_begin_module(cx, "a");
    parse("define float @twice(float %x) { %y = fadd float %x, %x  ret float %y }");
    const char *output = rcc_compile(cx, emit, size);
    CHECK(output);
    return output;
}

static void options(void) {
    size_t size;
    CHECK(!memcmp(compile(RCC_EMIT_OBJECT, &size), "\177ELF", 4) && size > 64);
    rcc_set_option(cx, "features", "+avx");
    const char *text = compile(RCC_EMIT_ASSEMBLY, &size);
    CHECK(strstr(text, "vaddss") && strlen(text) == size);
    rcc_set_option(cx, "features", "");
    rcc_set_option(cx, "target", "thumbv7em-none-eabihf");
    rcc_set_option(cx, "cpu", "cortex-m4");
    rcc_set_option(cx, "function-sections", "true");
    text = compile(RCC_EMIT_ASSEMBLY, &size);
    CHECK(strstr(text, "vadd.f32") && strstr(text, ".text.twice"));
    rcc_set_option(cx, "passes", "sroa");
    rcc_set_option(cx, "print-after", "sroa");
    compile(RCC_EMIT_LLVM_IR, &size);
    CHECK(strstr(rcc_take_log(cx), "after sroa on @twice") && !*rcc_take_log(cx));
}

static void shaders(void) {
    size_t size;
    rcc_set_option(cx, "target", "dxil-unknown-shadermodel6.5-compute");
    rcc_begin_module(cx, "shader");
    CHECK(rcc_target_type(cx, "dx.RawBuffer", LIST(RCC_I32), (uint32_t[]){1, 0}, 2));
    rcc_set_compute_shader(cx, begin("main", RCC_VOID, NULL, 0), 8, 1, 1);
    rcc_ret_void(cx);
    rcc_finish_function(cx);
    const char *container = rcc_compile(cx, RCC_EMIT_OBJECT, &size);
    CHECK(container && !memcmp(container, "DXBC", 4));
}

int main(void) {
    void (*tests[])(void) = {types,   structs_by_value, globals, control, variadic_functions, vectors_and_members,
                             memory,  atomics,          options, shaders, parsed_and_built_code_together};
    for (size_t index = 0; index < sizeof tests / sizeof *tests; index++) {
        cx = rcc_context_new();
        rcc_begin_module(cx, "test");
        tests[index]();
        CHECK(!rcc_get_error(cx));
        rcc_context_free(cx);
    }
    puts(rcc_version());
}

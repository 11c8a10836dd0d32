/* The C interface of rcc-backend: parse or build LLVM IR, and compile it or run it.
 *
 * A context holds options, one module at a time, and a JIT. Contexts share nothing, and each may be
 * used by one thread at a time.
 *
 * A call that fails gives false, NULL or 0, and leaves an error in the context. Until rcc_clear_error,
 * every later call fails too, and does nothing. So it is enough to check the last of many calls.
 *
 * Strings are UTF-8 and end with a zero. No argument is needed after its call returns. A null pointer
 * is an error, but for an array of no items; any other must be valid.
 *
 * Generated from the definitions in crates/capi/src by a test there. Do not edit.
 */

#ifndef RCC_BACKEND_H
#define RCC_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rcc_context rcc_context;

/* Handles, which are never 0 and need no freeing. One that is stale, or of another kind or context, is
 * an error. These last as long as their module, and equal types have equal handles: */
typedef uint64_t rcc_type;
typedef uint64_t rcc_signature;
typedef uint64_t rcc_symbol;
typedef uint64_t rcc_constant;
/* These last while their function is open: */
typedef uint64_t rcc_value;
typedef uint64_t rcc_block;
typedef uint64_t rcc_variable;

/* The types that every module has. Integers have no sign, but in a signature RCC_U8 and RCC_U16
 * are C's unsigned types, which some targets pass differently. A comparison gives an RCC_BOOL. */
enum {
    RCC_VOID = 1, RCC_BOOL = 2, RCC_I8 = 3, RCC_I16 = 4, RCC_I32 = 5, RCC_I64 = 6, RCC_I128 = 7, RCC_U8 = 8,
    RCC_U16 = 9, RCC_F16 = 10, RCC_F32 = 11, RCC_F64 = 12, RCC_F80 = 13, RCC_F128 = 14, RCC_PTR = 15
};

/* What to make: an object (for DXIL, a container), assembly, or the IR after the optimiser. */
typedef uint32_t rcc_emit;
enum {
    RCC_EMIT_OBJECT = 101, RCC_EMIT_ASSEMBLY = 102, RCC_EMIT_LLVM_IR = 103
};

/* Who sees a symbol: everyone; only its module; only its program or shared library; or
 * everyone, unless another definition wins. */
typedef uint32_t rcc_linkage;
enum {
    RCC_EXTERNAL = 201, RCC_INTERNAL = 202, RCC_HIDDEN = 203, RCC_WEAK = 204
};

/* Where a global variable lives. Only a compute shader has group-shared memory. */
typedef uint32_t rcc_storage;
enum {
    RCC_MUTABLE = 301, RCC_CONSTANT = 302, RCC_THREAD_LOCAL = 303, RCC_GROUP_SHARED = 304
};

/* What can be said of a function. No exception passes through one that is RCC_NO_UNWIND. */
typedef uint32_t rcc_attribute;
enum {
    RCC_ALWAYS_INLINE = 401, RCC_NEVER_INLINE = 402, RCC_COLD = 403, RCC_NO_RETURN = 404,
    RCC_NO_UNWIND = 405
};

/* S is signed, U unsigned, F on floats. Integers wrap, unless NO_OVERFLOW promises that they do
 * not overflow as signed numbers. A shift must be by less than the width, and a divisor not zero. */
typedef uint32_t rcc_binary_op;
enum {
    RCC_ADD = 501, RCC_SUB = 502, RCC_MUL = 503, RCC_ADD_NO_OVERFLOW = 504, RCC_SUB_NO_OVERFLOW = 505,
    RCC_MUL_NO_OVERFLOW = 506, RCC_SDIV = 507, RCC_UDIV = 508, RCC_SREM = 509, RCC_UREM = 510, RCC_SHL = 511,
    RCC_LSHR = 512, RCC_ASHR = 513, RCC_AND = 514, RCC_OR = 515, RCC_XOR = 516, RCC_FADD = 517,
    RCC_FSUB = 518, RCC_FMUL = 519, RCC_FDIV = 520, RCC_FREM = 521
};

/* S is signed, U unsigned, F on floats. Only RCC_FNE and RCC_FUNORDERED hold of a NaN. */
typedef uint32_t rcc_comparison;
enum {
    RCC_EQ = 601, RCC_NE = 602, RCC_SLT = 603, RCC_SLE = 604, RCC_SGT = 605, RCC_SGE = 606, RCC_ULT = 607,
    RCC_ULE = 608, RCC_UGT = 609, RCC_UGE = 610, RCC_FEQ = 611, RCC_FNE = 612, RCC_FLT = 613, RCC_FLE = 614,
    RCC_FGT = 615, RCC_FGE = 616, RCC_FUNORDERED = 617
};

/* A float goes to an integer towards zero, and must fit. RCC_BITS keeps the bits and the width. */
typedef uint32_t rcc_conversion;
enum {
    RCC_TRUNCATE = 701, RCC_ZERO_EXTEND = 702, RCC_SIGN_EXTEND = 703, RCC_FLOAT_TRUNCATE = 704,
    RCC_FLOAT_EXTEND = 705, RCC_FLOAT_TO_SIGNED = 706, RCC_FLOAT_TO_UNSIGNED = 707,
    RCC_SIGNED_TO_FLOAT = 708, RCC_UNSIGNED_TO_FLOAT = 709, RCC_POINTER_TO_INT = 710,
    RCC_INT_TO_POINTER = 711, RCC_BITS = 712
};

/* A load or store that may be at any address, or that happens just as it is written. */
typedef uint32_t rcc_access;
enum {
    RCC_UNALIGNED = 801, RCC_VOLATILE = 802
};

/* C's memory orders. */
typedef uint32_t rcc_ordering;
enum {
    RCC_RELAXED = 901, RCC_ACQUIRE = 902, RCC_RELEASE = 903, RCC_ACQ_REL = 904, RCC_SEQ_CST = 905
};

/* What an atomic update stores, given the old value and its operand. */
typedef uint32_t rcc_atomic_op;
enum {
    RCC_ATOMIC_EXCHANGE = 1001, RCC_ATOMIC_ADD = 1002, RCC_ATOMIC_SUB = 1003, RCC_ATOMIC_AND = 1004,
    RCC_ATOMIC_OR = 1005, RCC_ATOMIC_XOR = 1006, RCC_ATOMIC_SMIN = 1007, RCC_ATOMIC_SMAX = 1008,
    RCC_ATOMIC_UMIN = 1009, RCC_ATOMIC_UMAX = 1010, RCC_ATOMIC_FADD = 1011
};

/* What went wrong. RCC_ERROR_INTERNAL is a bug in rcc-backend: please report it. */
typedef uint32_t rcc_error_kind;
enum {
    RCC_ERROR_INTERNAL = 1, RCC_ERROR_TARGET = 2, RCC_ERROR_OPTIONS = 3, RCC_ERROR_PARSE = 4,
    RCC_ERROR_LINK = 5, RCC_ERROR_COMPILE = 6, RCC_ERROR_TYPE_MISMATCH = 7, RCC_ERROR_FOREIGN_HANDLE = 8,
    RCC_ERROR_INVALID_ARGUMENT = 9, RCC_ERROR_UNTERMINATED = 10, RCC_ERROR_ALREADY_TERMINATED = 11,
    RCC_ERROR_NOT_DOMINATED = 12, RCC_ERROR_REDEFINITION = 13, RCC_ERROR_UNDEFINED = 14,
    RCC_ERROR_SYSTEM = 15
};

/* Only the library makes one, so later versions may add fields at its end. */
typedef struct rcc_error {
    rcc_error_kind kind;
    uint32_t line;       /* From 1, or 0 if it is not known. */
    uint32_t column;     /* The same. */
    const char *call;    /* The function that failed, such as "rcc_parse". */
    const char *message; /* The cause, without the place. */
    const char *report;  /* The place and the cause, as a compiler shows them. */
    const char *file;    /* NULL if it is not known. */
    const char *symbol;  /* The function or variable at fault, or NULL. */
} rcc_error;

/* ==== Contexts and errors ==== */

/* Such as "0.1.0". */
const char *rcc_version(void);

rcc_context *rcc_context_new(void);

/* Frees all that it holds, the JIT's code included. It may be NULL. */
void rcc_context_free(rcc_context *cx);

/* The first error since the last rcc_clear_error, until which it lasts, or NULL if there is none. */
const rcc_error *rcc_get_error(const rcc_context *cx);
void rcc_clear_error(rcc_context *cx);

/* ==== Options, modules and compiling ==== */

/* Sets an option. An empty value restores the default, which here comes first. These count when
 * a module is begun or parsed:
 *
 *   target             a triple; by default a parsed module's own, or else the host's
 *   cpu, features      such as "x86-64-v3" or "native", and "+avx2,-fma"
 *   float-abi          as the triple says, "soft" or "hard"
 *
 * These count when it is compiled:
 *
 *   level              "2", "0", "1", "3", "s" or "z"
 *   threads            "1", or more; the output is the same for any number
 *   relocation-model   as the module says, "static" or "pic"
 *   frame-pointer      "none", "non-leaf" or "all"
 *   function-sections, data-sections, verify-each, time-passes, remarks
 *                      "false" or "true"
 *   passes, print-after, opt-bisect-limit
 *                      as for the rcc-backend command
 *
 * These are "false" or "true", and count when the JIT is first used:
 *
 *   jit-isolated       looks for no name in the libraries of the process, not even memcpy
 *   jit-perf-map       lists functions in /tmp/perf-PID.map
 *   jit-debugger       tells gdb of them */
bool rcc_set_option(rcc_context *cx, const char *name, const char *value);

/* Starts an empty module, in place of any that the context has. `name` is its source file. */
bool rcc_begin_module(rcc_context *cx, const char *name);

/* Reads LLVM IR, as text or bitcode. If the context has a module, the two are linked into a new
 * one, or are both lost if they do not fit. `name` is what errors call the source. */
bool rcc_parse(rcc_context *cx, const char *name, const void *source, size_t size);

/* The module as it stands, as LLVM IR. It lasts until the next call that gives text. */
const char *rcc_module_text(rcc_context *cx);

/* Optimises and compiles the module, which is then gone. The output lasts until the next
 * rcc_compile. A zero byte follows it, which `size` does not count. */
const void *rcc_compile(rcc_context *cx, rcc_emit emit, size_t *size);

/* What options such as "remarks" have written since it was last taken. It lasts until the next
 * call that gives text. */
const char *rcc_take_log(rcc_context *cx);

/* ==== The JIT, on x86-64 Linux ==== */

/* Lets later modules use a function or variable of the host under this name. A name that nothing
 * defines is looked for in the libraries of the process. */
bool rcc_jit_define(rcc_context *cx, const char *name, const void *address);

/* Compiles the module, which is then gone, into this process, and runs its constructors. Later
 * modules can use its symbols. Its destructors run when the context is freed. Neither may use the
 * context, nor let an exception out. */
bool rcc_jit_add(rcc_context *cx);

/* The address of a function or variable, which is good until the context is freed. */
void *rcc_jit_address(rcc_context *cx, const char *name);

/* ==== The builder: types ==== */

/* An integer of 1 to 65,535 bits. */
rcc_type rcc_int_type(rcc_context *cx, uint32_t bits);

/* The integer that is as wide as a pointer. */
rcc_type rcc_size_type(rcc_context *cx);

/* A vector of integers, floats or pointers. */
rcc_type rcc_vector_type(rcc_context *cx, rcc_type element, uint32_t lanes);

/* Arrays, structs and unions are laid out as the target's C compiler would. */
rcc_type rcc_array_type(rcc_context *cx, rcc_type element, uint64_t length);
rcc_type rcc_struct_type(rcc_context *cx, const rcc_type *fields, size_t count);
rcc_type rcc_packed_struct_type(rcc_context *cx, const rcc_type *fields, size_t count);
rcc_type rcc_union_type(rcc_context *cx, const rcc_type *members, size_t count);

/* LLVM's target("name", types, integers), such as a shader's handle of a resource. */
rcc_type rcc_target_type(rcc_context *cx, const char *name, const rcc_type *types, size_t type_count,
                         const uint32_t *integers, size_t integer_count);

/* C's sizeof, alignof and offsetof, on the target. */
uint64_t rcc_size_of(rcc_context *cx, rcc_type type);
uint64_t rcc_align_of(rcc_context *cx, rcc_type type);
uint64_t rcc_offset_of(rcc_context *cx, rcc_type type, uint32_t index);

/* Every function follows the target's C convention. A struct, array or union here is passed by
 * value, while the builder deals only in its address: that is the argument of a call, the
 * parameter of a definition, what rcc_ret takes and what a call gives. */
rcc_signature rcc_make_signature(rcc_context *cx, rcc_type result, const rcc_type *params, size_t count);

/* A signature with "..." after the parameters of `fixed`. A declaration has no `arguments`. An
 * indirect call states them if its values do not tell: for aggregates, and for integers of 8 or 16
 * bits. */
rcc_signature rcc_variadic_signature(rcc_context *cx, rcc_signature fixed, const rcc_type *arguments,
                                     size_t count);

/* ==== The builder: symbols and constants ==== */

/* A name may be declared again in the same way. An internal symbol may have an empty name. */
rcc_symbol rcc_declare_function(rcc_context *cx, const char *name, rcc_signature signature,
                                rcc_linkage linkage);
rcc_symbol rcc_declare_global(rcc_context *cx, const char *name, rcc_type type, rcc_storage storage,
                              rcc_linkage linkage);

/* Gives a global variable its first contents. */
bool rcc_define_global(rcc_context *cx, rcc_symbol global, rcc_constant contents);

/* A constant global without a name, which holds these bytes and then a zero. */
rcc_symbol rcc_string(rcc_context *cx, const void *bytes, size_t size);

/* A symbol that was declared or parsed. It is an error if there is none. */
rcc_symbol rcc_find_symbol(rcc_context *cx, const char *name);

/* These may come before or after the definition. */
bool rcc_set_section(rcc_context *cx, rcc_symbol symbol, const char *name);
bool rcc_set_align(rcc_context *cx, rcc_symbol symbol, uint64_t bytes);
bool rcc_set_attribute(rcc_context *cx, rcc_symbol function, rcc_attribute attribute);

/* One of LLVM's "key"="value" attributes, such as "target-features". */
bool rcc_set_text_attribute(rcc_context *cx, rcc_symbol function, const char *key, const char *value);

/* Makes it the entry of a compute shader, with this many threads in a group along each axis. */
bool rcc_set_compute_shader(rcc_context *cx, rcc_symbol function, uint32_t x, uint32_t y, uint32_t z);

/* A constant takes the type of the place where it is used. This one, all zero bits, fits any. */
rcc_constant rcc_constant_zero(rcc_context *cx);

/* An integer, or each lane of a vector. It must fit as a signed or an unsigned number. */
rcc_constant rcc_constant_int(rcc_context *cx, int64_t number);

/* A float, or each lane of a vector. */
rcc_constant rcc_constant_float(rcc_context *cx, double number);

/* An array of exactly this many 8-bit integers. */
rcc_constant rcc_constant_bytes(rcc_context *cx, const void *bytes, size_t size);
rcc_constant rcc_constant_address(rcc_context *cx, rcc_symbol symbol, int64_t offset);

/* Every field of a struct, element of an array or lane of a vector. */
rcc_constant rcc_constant_members(rcc_context *cx, const rcc_constant *members, size_t count);

/* ==== The builder: functions and control ==== */

/* Opens the body of a declared function, in its entry block. Instructions go to the end of the
 * current block. Types, symbols and constants can still be made. */
bool rcc_begin_function(rcc_context *cx, rcc_symbol function);

/* Checks the function as a whole, and adds it to the module. It is closed even if the check fails. */
bool rcc_finish_function(rcc_context *cx);

/* Closes the function, and leaves it undefined. */
bool rcc_abandon_function(rcc_context *cx);

/* Where the next instructions come from, for debuggers and errors. Both numbers count from 1. */
bool rcc_set_location(rcc_context *cx, const char *file, uint32_t line, uint32_t column);

/* A parameter, counted from 0. */
rcc_value rcc_param(rcc_context *cx, uint32_t index);
rcc_type rcc_type_of(rcc_context *cx, rcc_value value);

/* A value never changes, and is good only where every path has passed its instruction. A variable
 * can be set and read anywhere. It starts as zero, and has no address. */
rcc_variable rcc_make_variable(rcc_context *cx, rcc_type type);
rcc_value rcc_get(rcc_context *cx, rcc_variable variable);
bool rcc_set(rcc_context *cx, rcc_variable variable, rcc_value value);

/* An empty block. Blocks may be filled in any order, and each ends with one terminator. */
rcc_block rcc_make_block(rcc_context *cx);
bool rcc_switch_to(rcc_context *cx, rcc_block block);
rcc_block rcc_current_block(rcc_context *cx);

/* Whether the current block has its terminator. */
bool rcc_is_terminated(rcc_context *cx);

/* The terminators. Nothing can go to the entry block. */
bool rcc_jump(rcc_context *cx, rcc_block destination);
bool rcc_branch(rcc_context *cx, rcc_value condition, rcc_block if_true, rcc_block if_false);

/* Goes to the block of the number that equals `value`. The two counts must be equal. */
bool rcc_switch(rcc_context *cx, rcc_value value, const int64_t *numbers, size_t number_count,
                const rcc_block *blocks, size_t block_count, rcc_block otherwise);
bool rcc_ret(rcc_context *cx, rcc_value value);
bool rcc_ret_void(rcc_context *cx);
bool rcc_unreachable(rcc_context *cx);

/* A call gives a handle even if the function has no result. */
rcc_value rcc_call(rcc_context *cx, rcc_symbol callee, const rcc_value *arguments, size_t count);
rcc_value rcc_call_indirect(rcc_context *cx, rcc_value callee, rcc_signature signature,
                            const rcc_value *arguments, size_t count);

/* Calls an intrinsic of LLVM 22. Its name leaves out overloaded types, as in "llvm.sqrt". */
rcc_value rcc_intrinsic(rcc_context *cx, const char *name, rcc_type result, const rcc_value *arguments,
                        size_t count);

/* The address of a new va_list, which needs no va_end. */
rcc_value rcc_va_start(rcc_context *cx);

/* The next variadic argument. It may go on in a new current block. */
rcc_value rcc_va_arg(rcc_context *cx, rcc_value list, rcc_type type);

/* ==== The builder: computing ==== */

/* Constants as values, good anywhere in the function. A vector has the number in each lane. */
rcc_value rcc_int(rcc_context *cx, rcc_type type, int64_t number);
rcc_value rcc_float(rcc_context *cx, rcc_type type, double number);
rcc_value rcc_constant_value(rcc_context *cx, rcc_type type, rcc_constant constant);

/* These take vectors too, and then work on each lane. */
rcc_value rcc_binary(rcc_context *cx, rcc_binary_op op, rcc_value left, rcc_value right);
rcc_value rcc_negate(rcc_context *cx, rcc_value value);
rcc_value rcc_compare(rcc_context *cx, rcc_comparison test, rcc_value left, rcc_value right);
rcc_value rcc_select(rcc_context *cx, rcc_value condition, rcc_value if_true, rcc_value if_false);
rcc_value rcc_cast(rcc_context *cx, rcc_conversion conversion, rcc_value value, rcc_type type);

/* A vector with `scalar` in each lane. */
rcc_value rcc_splat(rcc_context *cx, rcc_value scalar, uint32_t lanes);
rcc_value rcc_extract_lane(rcc_context *cx, rcc_value vector, rcc_value lane);
rcc_value rcc_insert_lane(rcc_context *cx, rcc_value vector, rcc_value lane, rcc_value scalar);

/* A vector of these lanes of two vectors, which are numbered end to end. */
rcc_value rcc_shuffle(rcc_context *cx, rcc_value left, rcc_value right, const uint32_t *lanes, size_t count);

/* For a struct or array that is held as a value, as after a load of all of it. */
rcc_value rcc_extract_member(rcc_context *cx, rcc_value aggregate, uint32_t index);
rcc_value rcc_insert_member(rcc_context *cx, rcc_value aggregate, uint32_t index, rcc_value member);

/* ==== The builder: memory ==== */

/* The address of room in the frame: one for each call of the function, wherever this stands. */
rcc_value rcc_stack_slot(rcc_context *cx, rcc_type type);

/* C's alloca: new room each time that this runs, until the function returns. */
rcc_value rcc_stack_array(rcc_context *cx, rcc_type element, rcc_value count);

/* The address of a function or global variable. */
rcc_value rcc_address(rcc_context *cx, rcc_symbol symbol);

/* The address of a field of the struct, or a member of the union, at `base`. */
rcc_value rcc_field_address(rcc_context *cx, rcc_type type, rcc_value base, uint32_t index);

/* C's &base[index]. The index is any integer, read as signed. */
rcc_value rcc_element_address(rcc_context *cx, rcc_type element, rcc_value base, rcc_value index);

/* The address must be aligned for the type. */
rcc_value rcc_load(rcc_context *cx, rcc_type type, rcc_value address);
bool rcc_store(rcc_context *cx, rcc_value address, rcc_value value);

/* An unaligned or volatile load or store. */
rcc_value rcc_load_with(rcc_context *cx, rcc_type type, rcc_value address, rcc_access access);
bool rcc_store_with(rcc_context *cx, rcc_value address, rcc_value value, rcc_access access);

/* C's memmove and memset. `byte` is an RCC_I8. */
bool rcc_copy_bytes(rcc_context *cx, rcc_value to, rcc_value from, rcc_value size);
bool rcc_fill_bytes(rcc_context *cx, rcc_value to, rcc_value byte, rcc_value size);

/* The address of an atomic operation must be a multiple of the size. */
rcc_value rcc_atomic_load(rcc_context *cx, rcc_type type, rcc_value address, rcc_ordering ordering);
bool rcc_atomic_store(rcc_context *cx, rcc_value address, rcc_value value, rcc_ordering ordering);

/* Gives the old value. */
rcc_value rcc_atomic_update(rcc_context *cx, rcc_atomic_op op, rcc_value address, rcc_value operand,
                            rcc_ordering ordering);

/* Stores `desired` if `expected` is there. Gives the old value, and in `stored` an RCC_BOOL. */
rcc_value rcc_compare_exchange(rcc_context *cx, rcc_value address, rcc_value expected, rcc_value desired,
                               rcc_ordering ordering, rcc_value *stored);
bool rcc_fence(rcc_context *cx, rcc_ordering ordering);

#ifdef __cplusplus
}
#endif

#endif

// Traps after each instruction of a call, and unwinds to the state in which the call was entered.
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { TRAP_FLAG = 0x100 };
void ___chkstk_ms(void);
static DWORD64 function_start, return_address;
static CONTEXT entered;
static int steps, frames;

static void unwind(CONTEXT *context) {
    DWORD64 base, frame;
    void *data;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry(context->Rip, &base, 0);
    if (entry) {
        RtlVirtualUnwind(0, base, context->Rip, entry, context, &data, &frame, 0);
    } else {
        context->Rip = *(DWORD64 *)context->Rsp;
        context->Rsp += 8;
    }
}

// Wine does not know the jump that ends an epilogue, as Windows does.
static int comes_to_jump_out(const unsigned char *code) {
    if (code[0] == 0x48 && (code[1] == 0x83 || code[1] == 0x81) && code[2] == 0xc4) code += code[1] == 0x83 ? 4 : 7;
    while ((code[code[0] == 0x41] & 0xf8) == 0x58) code += 1 + (code[0] == 0x41);
    return (code[0] & 0xfe) == 0x48 && code[1] == 0xff && (code[2] & 0xf8) == 0xe0;
}

static LONG CALLBACK on_step(EXCEPTION_POINTERS *exception) {
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_SINGLE_STEP) return EXCEPTION_CONTINUE_SEARCH;
    CONTEXT *now = exception->ContextRecord, caller = *now;
    if (now->Rip == function_start) entered = *now, return_address = *(DWORD64 *)now->Rsp;
    if (now->Rip == return_address) return EXCEPTION_CONTINUE_EXECUTION;
    now->EFlags |= TRAP_FLAG;
    // GCC's routine that probes the stack has no unwind information.
    int is_probing = now->Rip - (DWORD64)___chkstk_ms < 50;
    if (!return_address || is_probing || comes_to_jump_out((void *)now->Rip)) return EXCEPTION_CONTINUE_EXECUTION;
    while (caller.Rsp <= entered.Rsp) unwind(&caller);
#define SAME(first, last) !memcmp(&caller.first, &entered.first, (char *)(&caller.last + 1) - (char *)&caller.first)
    if (caller.Rip != return_address || caller.Rsp != entered.Rsp + 8 || !SAME(Rbx, Rbx) || !SAME(Rbp, Rdi) ||
        !SAME(R12, R15) || !SAME(Xmm6, Xmm15)) {
        printf("frame %d does not unwind from offset %lld\n", frames, now->Rip - function_start);
        exit(1);
    }
    steps++;
    return EXCEPTION_CONTINUE_EXECUTION;
}

void step_through(long long (*function)(long long)) {
    void *handler = AddVectoredExceptionHandler(1, on_step);
    function_start = (DWORD64)function, return_address = steps = 0;
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    function(3);
    RemoveVectoredExceptionHandler(handler);
    frames += steps > 3;
}

void report(void) { printf("%d frames unwind\n", frames); }

// What the loader and the C library do for a program: thread-locals, imports, exports, weak symbols, constructors,
// growing the stack, and `longjmp`.
// PLATFORMS: windows
// CLANG: -fstack-protector-strong -fcommon
// LINK: -lssp
// EXECUTE
// EXECUTE: --function-sections --data-sections
// OUTPUT: first second usual
// OUTPUT: thread 8, here 5, aligned 1 1
// OUTPUT: exported 7 3, imported 1
// OUTPUT: weak 2 1, absent 1, once 4
// OUTPUT: jumped 3 2.5, again 1
// OUTPUT: destructor
#include <setjmp.h>
#include <stdio.h>
#include <windows.h>

#define APART __attribute__((noinline))
__attribute__((constructor)) static void usual(void) { puts("usual"); }
__attribute__((constructor(300))) static void second(void) { printf("second "); }
__attribute__((constructor(101))) static void first(void) { printf("first "); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }

__thread int per_thread = 5, zero_per_thread;
_Alignas(64) char common[3];
__declspec(dllexport) int exported_value = 3;
__declspec(dllexport) int exported(void) { return 7; }
__declspec(selectany) int once = 4;
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int kept = 1;
__attribute__((weak)) extern int absent(void);

APART static int deep(int size) {
    volatile char fixed[300000], dynamic[size];
    fixed[0] = 1, dynamic[0] = 2;
    return fixed[0] + dynamic[0];
}

APART static int is_aligned(void) {
    _Alignas(8192) char bytes[1];
    char *volatile address = bytes;
    return (size_t)address % 8192 == 0;
}

static DWORD WINAPI in_thread(void *unused) { return per_thread += deep(200000) + zero_per_thread; }

static jmp_buf escape;
static void *light_escape[5];
APART static void leave(int size) {
    volatile char dynamic[size];
    dynamic[0] = 3;
    longjmp(escape, dynamic[0]);
}
APART static void leave_lightly(void) { __builtin_longjmp(light_escape, 1); }

APART static int comes_back(volatile double *kept) {
    double before = *kept;
    int code = setjmp(escape);
    if (!code) leave(100);
    *kept = before + 1;
    return code;
}

APART static int comes_back_lightly(void) {
    if (__builtin_setjmp(light_escape)) return 1;
    leave_lightly();
    return 0;
}

int main(void) {
    DWORD status;
    HANDLE thread = CreateThread(0, 0, in_thread, 0, 0, 0);
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &status);
    char *volatile address = common;
    printf("thread %lu, here %d, aligned %d %d\n", status, per_thread, (size_t)address % 64 == 0, is_aligned());

    HMODULE self = GetModuleHandleA(0);
    FARPROC sleep = GetProcAddress(GetModuleHandleA("kernel32"), "Sleep");
    int function = GetProcAddress(self, "exported")(), value = *(int *)GetProcAddress(self, "exported_value");
    printf("exported %d %d, imported %d\n", function, value, sleep == (FARPROC)Sleep);
    printf("weak %d %d, absent %d, once %d\n", replaced(), kept, !absent, once);

    volatile double kept = 1.5;
    int code = comes_back(&kept);
    printf("jumped %d %g, again %d\n", code, kept, comes_back_lightly());
}

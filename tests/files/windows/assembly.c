// COFF's directives in a module's own assembly.
// PLATFORMS: windows
// EXECUTE
// OUTPUT: 42 1
#include <stdio.h>
#include <windows.h>

int answer(void) { return 40; }
int written(void);
__asm__(".section .text$written,\"xr\",discard,written\n"
        ".globl written\n"
        ".def written; .scl 2; .type 32; .endef\n"
        ".seh_proc written\n"
        "written: push %rsi\n"
        ".seh_pushreg %rsi\n"
        "sub $32, %rsp\n"
        ".seh_stackalloc 32\n"
        ".seh_endprologue\n"
        "call *.refptr.answer(%rip)\n"
        "add two(%rip), %eax\n"
        "add $32, %rsp\n"
        "pop %rsi\n"
        "ret\n"
        ".seh_endproc\n"
        ".section .rdata,\"dr\"\n"
        "two: .long 2\n");

int main(void) {
    DWORD64 base;
    RUNTIME_FUNCTION *entry = RtlLookupFunctionEntry((DWORD64)written + 5, &base, 0);
    // The version, the prologue's size, the number of codes, no frame pointer, and the two codes.
    const char *info = (char *)base + entry->UnwindData;
    printf("%d %d\n", written(), !memcmp(info, "\1\5\2\0\5\x32\1\x60", 8));
}

// EXECUTE
// CLANG: -fno-pic
// LINK: -no-pie
// A library's function has one address, whoever asks for it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void) { return dlsym(RTLD_DEFAULT, "puts") != (void *)puts; }

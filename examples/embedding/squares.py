"""Runs LLVM IR by JIT, with a call back into Python, and cross-compiles it. Give it the path of librccbackend.so."""

import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, byref, c_bool, c_char_p, c_int32, c_size_t, c_uint32, c_void_p

SOURCE = b"""
declare void @show(i32)

define void @square(i32 %x) {
  %y = mul i32 %x, %x
  call void @show(i32 %y)
  ret void
}
"""
EMIT_ASSEMBLY = 102


class Error(Structure):
    _fields_ = [(name, c_uint32) for name in ("kind", "line", "column")] + [
        (name, c_char_p) for name in ("call", "message", "report", "file", "symbol")
    ]


rcc = CDLL(sys.argv[1])
rcc.rcc_context_new.restype = c_void_p
rcc.rcc_get_error.restype = POINTER(Error)
context = c_void_p(rcc.rcc_context_new())


def call(name: str, *arguments: object, result: type = c_bool) -> int | bytes:
    """Calls a function that takes the context, and raises its error."""
    function = getattr(rcc, name)
    function.restype = result
    answer: int | bytes = function(context, *arguments)
    if error := rcc.rcc_get_error(context):
        report = error.contents.report.decode()
        rcc.rcc_clear_error(context)
        raise RuntimeError(report)
    return answer


def parse(source: bytes) -> None:
    call("rcc_parse", b"square.ll", source, c_size_t(len(source)))


TakesInt = CFUNCTYPE(None, c_int32)
show = TakesInt(print)
call("rcc_jit_define", b"show", show)
parse(SOURCE)
call("rcc_jit_add")
square = TakesInt(int(call("rcc_jit_address", b"square", result=c_void_p)))
square(12)

call("rcc_set_option", b"target", b"thumbv7em-none-eabihf")
parse(SOURCE)
assembly = call("rcc_compile", EMIT_ASSEMBLY, byref(c_size_t()), result=c_char_p)
sys.stdout.write(bytes(assembly).decode())

try:
    parse(SOURCE.replace(b"mul", b"times"))
except RuntimeError as error:
    print(error)
rcc.rcc_context_free(context)

"""Functions that apply each of LLVM's operations to many types, for the dxil suite to run on the host and as shaders.

Each is `@work(ptr %in, ptr %out)`, and writes every result to a slot of its own.
"""

SLOT_BYTES = 32
WIDTHS = (1, 3, 8, 16, 24, 32, 33, 48, 64, 65, 100, 128)


class Work:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.slots = 0

    def value(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def load(self, ty: str, offset: int) -> str:
        return self.value(f"load {ty}, ptr {self.value(f'getelementptr i8, ptr %in, i32 {offset}')}, align 4")

    def call(self, result: str, name: str, *arguments: str) -> str:
        return self.value(f"call {result} @llvm.{name}({', '.join(arguments)})")

    def keep(self, ty: str, value: str) -> None:
        if ty.startswith("i"):
            value, ty = self.value(f"zext {ty} {value} to i160"), "i160"
        place = self.value(f"getelementptr i8, ptr %out, i32 {self.slots * SLOT_BYTES}")
        self.lines.append(f"store {ty} {value}, ptr {place}, align 4")
        self.slots += 1

    def keep_members(self, types: list[str], value: str) -> None:
        for index, ty in enumerate(types):
            self.keep(ty, self.value(f"extractvalue {{{', '.join(types)}}} {value}, {index}"))

    def text(self) -> str:
        return "define void @work(ptr %in, ptr %out) {\n  " + "\n  ".join(self.lines) + "\n  ret void\n}\n"


def integers(bits: int) -> str:
    work, ty = Work(), f"i{bits}"
    x, y = (work.value(f"trunc i160 {work.load('i160', offset)} to {ty}") for offset in (0, 20))
    count = work.value(f"urem i32 {work.load('i32', 40)}, {bits}")
    count = work.value(f"trunc i160 {work.value(f'zext i32 {count} to i160')} to {ty}")
    a, b, shift = f"{ty} {x}", f"{ty} {y}", f"{ty} {count}"
    for op in ("add", "sub", "mul", "xor"):
        work.keep(ty, work.value(f"{op} {a}, {y}"))
    for op in ("shl", "lshr", "ashr"):
        work.keep(ty, work.value(f"{op} {a}, {count}"))
        work.keep(ty, work.value(f"{op} {a}, {bits * 2 // 3}"))
    if bits > 2:
        divisor = work.value(f"or {ty} {work.value(f'and {ty} ' + work.value(f'ashr {b}, {count}') + ', -4')}, 2")
        for op in ("udiv", "sdiv", "urem", "srem"):
            work.keep(ty, work.value(f"{op} {a}, {divisor}"))
    for predicate in ("eq", "ne", "ult", "uge", "slt", "sge"):
        work.keep("i1", work.value(f"icmp {predicate} {a}, {y}"))
    work.keep("i130", work.value(f"sext {a} to i130"))
    for name in ("smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"):
        work.keep(ty, work.call(ty, name, a, b))
    for name in ("ushl.sat", "sshl.sat"):
        work.keep(ty, work.call(ty, name, a, shift))
    for name in ("fshl", "fshr"):
        work.keep(ty, work.call(ty, name, a, b, b))
        work.keep(ty, work.call(ty, name, a, b, f"{ty} {bits // 3}"))
    for name in ("ctpop", "bitreverse", *(["bswap"] if bits % 16 == 0 else [])):
        work.keep(ty, work.call(ty, name, a))
    for name, op in (("ctlz", "lshr"), ("cttz", "shl"), ("abs", "ashr")):
        work.keep(ty, work.call(ty, name, f"{ty} {work.value(f'{op} {a}, {count}')}", "i1 false"))
    for name in ("scmp", "ucmp"):
        work.keep("i8", work.call("i8", name, a, b))
    for name in ("uadd", "sadd", "usub", "ssub", "umul", "smul"):
        work.keep_members([ty, "i1"], work.call(f"{{{ty}, i1}}", f"{name}.with.overflow", a, b))
    if bits <= 24:
        for there, back in (("uitofp", "fptoui"), ("sitofp", "fptosi")):
            work.keep(ty, work.value(f"{back} float {work.value(f'{there} {a} to float')} to {ty}"))
    return work.text()


def floats(ty: str) -> str:
    """Only what is exact, on finite numbers."""
    work = Work()
    words = (work.value(f"ashr i32 {work.load('i32', offset)}, 20") for offset in (0, 4))
    x, y = (work.value(f"fmul {ty} {work.value(f'sitofp i32 {word} to {ty}')}, 0.25") for word in words)
    a, b = f"{ty} {x}", f"{ty} {y}"
    work.keep(ty, work.value(f"fneg {a}"))
    for name in ("copysign", "minimum", "maximum", "minnum"):
        work.keep(ty, work.call(ty, name, a, b))
    for name in ("fptosi.sat", "fptoui.sat"):
        work.keep("i8", work.call("i8", name, a))
    work.keep(ty, work.call(ty, "powi", a, "i32 2"))
    work.keep(ty, work.call(ty, "ldexp", a, f"i32 {work.value('ashr i32 ' + work.load('i32', 8) + ', 26')}"))
    work.keep_members([ty, "i32"], work.call(f"{{{ty}, i32}}", "frexp", a))
    raw = work.load(ty, 16)
    for classes in (0x3, 0x204, 0x90, 0x60, 0x108, 0x1C):
        work.keep("i1", work.call("i1", "is.fpclass", f"{ty} {raw}", f"i32 {classes}"))
    if ty == "float":
        for name in ("round", "roundeven", "floor", "ceil"):
            work.keep("i32", work.value(f"fptosi {ty} {work.call(ty, name, a)} to i32"))
        work.keep("i32", work.call("i32", "lround", a))
    return work.text()


def all_formulas() -> dict[str, str]:
    of_integers = {f"formulas_i{bits}": integers(bits) for bits in WIDTHS}
    return of_integers | {f"formulas_{ty}": floats(ty) for ty in ("float", "double")}

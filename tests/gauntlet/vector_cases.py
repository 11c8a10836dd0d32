"""Families of vector IR for suites/vectors.py. No function meets poison, so every target prints the same hashes."""

import itertools
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

INTEGERS, FLOATS = ["i8", "i16", "i32", "i64"], ["float", "double"]
POOL, POOLS = 1024, [*INTEGERS, *FLOATS, "wild float", "wild double"]  # as in ir_driver.c
PURE, CONTIGUOUS, PACKED, INDEXED = range(4)
LANES = [1, 2, 2, 3, 4, 4, 4, 5, 7, 8, 8, 8, 12, 16, 16, 32, 64]


@dataclass(frozen=True)
class Type:
    lanes: int  # 0 for a scalar
    element: str

    def __str__(self) -> str:
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def tag(self) -> str:
        return f"v{self.lanes}{'f' if self.element in FLOATS else 'i'}{self.bits}"

    @property
    def bits(self) -> int:
        return {"float": 32, "double": 64}.get(self.element) or int(self.element[1:])

    def of(self, element: str) -> "Type":
        return Type(self.lanes, element)


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def splat(type_: Type, number: object) -> Value:
    return Value(type_, f"splat ({type_.element} {number})" if type_.lanes else str(number))


def constant(element: str, numbers: Sequence[object]) -> Value:
    return Value(Type(len(numbers), element), f"<{', '.join(f'{element} {number}' for number in numbers)}>")


class Function:
    """Reads the driver's pools, and appends its results to the output buffer."""

    def __init__(self, pick: random.Random, name: str, kind: int = PURE, moved: Type | None = None) -> None:
        self.pick, self.name, self.kind, self.moved = pick, name.replace(".", "_"), kind, moved
        self.lines: list[str] = []
        self.written = 0
        self.uses: dict[str, str] = {}  # pattern of target names -> pattern that the machine code must contain
        self.globals = self.partner = ""  # text for this module, and for one that LLVM compiles

    def __str__(self) -> str:
        return "\n".join(
            [
                f"define void @{self.name}(ptr %in, ptr %out, ptr %memory, ptr %mask, ptr %index) #0 {{",
                "entry:",
                *self.lines,
                "ret void\n}",
                self.globals,
            ]
        )

    @property
    def entry(self) -> str:
        lanes, size = (self.moved.lanes, self.moved.bits // 8) if self.moved else (0, self.written)
        return f"%entry {{ptr @{self.name}.name, ptr @{self.name}, i32 {self.kind}, i32 {lanes}, i32 {size}}}"

    def emit(self, type_: Type, text: str) -> Value:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Value(type_, f"%v{len(self.lines) - 1}")

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return self.emit(a.type.of("i1") if "cmp" in op else a.type, f"{op} {a}, {b.name}")

    def call(self, type_: Type, intrinsic: str, *operands: object, flags: str = "") -> Value:
        return self.emit(type_, f"call {flags} {type_} @llvm.{intrinsic}({', '.join(map(str, operands))})")

    def cast(self, op: str, a: Value, to: Type) -> Value:
        return self.emit(to, f"{op} {a} to {to}")

    def select(self, mask: Value, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"select {mask}, {a}, {b}")

    def shuffle(self, a: Value, b: Value, order: list[int]) -> Value:
        return self.emit(Type(len(order), a.type.element), f"shufflevector {a}, {b}, {constant('i32', order)}")

    def address(self, base: str, offset: int) -> Value:
        return self.emit(Type(0, "ptr"), f"getelementptr i8, ptr {base}, i32 {offset}")

    def input(self, type_: Type, wild: bool = False) -> Value:
        if type_.element == "i1":
            source = type_.of(self.pick.choice(INTEGERS[:3] if type_.lanes < 32 else ["i8"]))
            return self.binary("icmp slt", self.input(source), self.input(source))
        size, pool = type_.bits // 8, POOLS.index("wild " * (wild and type_.element in FLOATS) + type_.element)
        offset = pool * POOL + size * self.pick.randrange(POOL // size - type_.lanes)
        return self.emit(type_, f"load {type_}, {self.address('%in', offset)}, align {size}")

    def output(self, value: Value) -> "Function":
        if value.type.element not in INTEGERS + FLOATS:
            wider = self.pick.choice([name for name in INTEGERS if int(name[1:]) > value.type.bits][:3])
            value = self.cast(self.pick.choice(["zext", "sext"]), value, value.type.of(wider))
        self.lines.append(f"store {value}, {self.address('%out', self.written)}, align {value.type.bits // 8}")
        self.written += -(-max(value.type.lanes, 1) * value.type.bits // 64) * 8
        return self


def vector(pick: random.Random, *elements: str, most: int = 64) -> Type:
    """Of the first element type, with as many lanes as keep the widest one within 1024 bits."""
    widest = max(Type(0, element).bits for element in elements)
    return Type(pick.choice([lanes for lanes in LANES if lanes * widest <= 1024 and lanes <= most]), elements[0])


def sample(
    pick: random.Random, names: list[str], elements: list[str], each: int = 2, most: int = 64
) -> Iterator[tuple[str, Type, Function]]:
    """For each operation a few functions, on different element types."""
    for name in names:
        for element in pick.sample(elements, each):
            type_ = vector(pick, element, most=most)
            yield name, type_, Function(pick, f"{name.replace(' ', '_')}_{type_.tag}")


def integers(pick: random.Random, width: int) -> Iterator[Function]:
    def operand(f: Function, t: Type, low: int, high: int) -> Value:
        """One constant, many constants, one variable or many; from low up to high, which is all ones."""
        form = pick.randrange(5)
        if form < 2:
            numbers = [max(low, pick.randint(0, high) >> pick.randrange(high.bit_length())) for _ in range(t.lanes)]
            return constant(t.element, numbers if form else numbers[:1] * t.lanes)
        value = f.binary("or", f.binary("and", f.input(t), splat(t, high)), splat(t, low))
        return f.shuffle(value, value, [0] * t.lanes) if form == 2 else value

    for op, t, f in sample(pick, "add sub mul and or xor".split(), INTEGERS):
        yield f.output(f.binary(op, f.input(t), operand(f, t, 0, 2**t.bits - 1)))
    for op, t, f in sample(pick, "shl lshr ashr".split(), INTEGERS, 4):
        yield f.output(f.binary(op, f.input(t), operand(f, t, 0, t.bits - 1)))
    for op, t, f in sample(pick, "sdiv udiv srem urem".split(), INTEGERS, most=16):
        yield f.output(f.binary(op, f.input(t), operand(f, t, 1, 2 ** (t.bits - (op[0] == "s")) - 1)))
    for op, t, f in sample(pick, "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat".split(), INTEGERS):
        yield f.output(f.call(t, op, f.input(t), f.input(t)))
    for op, t, f in sample(pick, "abs ctlz cttz ctpop bitreverse bswap".split(), INTEGERS[1:], 1):
        yield f.output(f.call(t, op, f.input(t), *["i1 false"] * (op in ("abs", "ctlz", "cttz"))))
    for op, t, f in sample(pick, ["fshl", "fshr"], INTEGERS):
        a = f.input(t)
        yield f.output(f.call(t, op, a, pick.choice([a, f.input(t)]), operand(f, t, 0, 127)))
    for op, t, f in sample(pick, "sadd uadd ssub usub smul umul".split(), INTEGERS[:3], 1, most=16):
        pair = f.call(Type(0, f"{{{t}, {t.of('i1')}}}"), f"{op}.with.overflow", f.input(t), f.input(t))
        yield f.output(f.emit(t, f"extractvalue {pair}, 0")).output(f.emit(t.of("i1"), f"extractvalue {pair}, 1"))
    for op, t, f in sample(pick, ["sext mul", "zext mul", "sext add", "zext add"], INTEGERS[:3], most=16):
        extend, op, wide = *op.split(), t.of(f"i{2 * t.bits}")  # high halves of products, and averages
        result = f.binary(op, f.cast(extend, f.input(t), wide), f.cast(extend, f.input(t), wide))
        yield f.output(f.cast("trunc", f.binary("lshr", result, splat(wide, t.bits if op == "mul" else 1)), t))


def floats(pick: random.Random, width: int) -> Iterator[Function]:
    """Without llvm.minimum and llvm.maximum: for Cortex-M, llc hangs on them or calls functions that newlib lacks."""
    for op, t, f in sample(pick, "fadd fsub fmul fdiv frem".split(), FLOATS, most=16):
        yield f.output(f.binary(op, f.input(t), f.input(t)))
    for _, t, f in sample(pick, ["fneg"], FLOATS):
        yield f.output(f.emit(t, f"fneg {f.input(t, wild=True)}"))
    for op, t, f in sample(pick, ["sqrt"], FLOATS):
        yield f.output(f.call(t, op, f.call(t, "fabs", f.input(t))))
    for op, t, f in sample(pick, "fabs floor ceil trunc round rint nearbyint copysign".split(), FLOATS, most=16):
        yield f.output(f.call(t, op, *(f.input(t) for _ in range(1 + (op == "copysign")))))
    for op, t, f in sample(pick, ["fma"], FLOATS, most=16):  # whole numbers: newlib's fma rounds twice
        yield f.output(f.call(t, op, *(f.call(t, "floor", f.input(t)) for _ in range(2)), f.input(t)))
    for op, t, f in sample(pick, ["minnum", "maxnum"], FLOATS, most=16):
        yield f.output(f.call(t, op, *pick.sample([f.input(t), f.input(t, wild=True)], 2)))


def compares(pick: random.Random, width: int) -> Iterator[Function]:
    signs = [f"icmp {name}" for name in "eq ne slt sle sgt sge ult ule ugt uge".split()]
    orders = [f"fcmp {name}" for name in "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno".split()]
    for op, t, f in itertools.chain(sample(pick, signs, INTEGERS, 3), sample(pick, orders, FLOATS)):
        a, b = f.input(t, wild=True), f.input(t, wild=True)
        mask, use = f.binary(op, a, b), pick.randrange(5)
        if pick.randrange(3) == 0:
            mask = f.binary(pick.choice(["and", "or", "xor", "icmp eq"]), mask, f.input(mask.type))
        if use == 0:
            f.output(mask)
        elif use == 1:
            f.output(f.cast("bitcast", mask, Type(0, f"i{t.lanes}")))
        elif use == 2:
            f.output(f.select(f.emit(Type(0, "i1"), f"extractelement {mask}, i32 {pick.randrange(t.lanes)}"), a, b))
        else:
            other = t.of(pick.choice([name for name in INTEGERS + FLOATS if Type(0, name).bits * t.lanes <= 1024]))
            f.output(f.select(mask, f.input(other), f.input(other)))
        yield f


def shuffles(pick: random.Random, width: int) -> Iterator[Function]:
    orders: dict[str, Callable[[int], list[int]]] = {
        "reverse": lambda n: list(range(n))[::-1],
        "broadcast": lambda n: [pick.randrange(2 * n)] * n,
        "interleave": lambda n: [i // 2 + i % 2 * n for i in range(2 * n)],
        "odd_lanes": lambda n: list(range(1, 2 * n, 2)),
        "every_third": lambda n: list(range(0, 2 * n, 3)),
        "transpose": lambda n: [i if i % 2 == 0 else n + i - 1 for i in range(n)],
        "swap_pairs": lambda n: [i ^ 1 for i in range(n)],
        "concatenate": lambda n: list(range(2 * n)),
        "upper_half": lambda n: list(range(n // 2, n)),
        "slide": lambda n: list(range(start := pick.randint(1, n), start + n)),
        "blend": lambda n: [i + n * pick.randrange(2) for i in range(n)],
        "permute": lambda n: pick.sample(range(n), n),
        "random": lambda n: [pick.randrange(2 * n) for _ in range(pick.choice([n, n, 3, 8]))],
    }
    for op, t, f in sample(pick, list(orders), [*INTEGERS, *FLOATS, "i1"], 4):
        second = Value(t, "zeroinitializer") if pick.randrange(6) == 0 else f.input(t)
        yield f.output(f.shuffle(f.input(t), second, orders[op](t.lanes)))
    for op, t, f in sample(pick, ["fixed_lane", "variable_lane"], [*INTEGERS, *FLOATS, "i1"], 5):
        a, word = f.input(t), Type(0, "i32")
        first, second = (
            f.binary("urem", f.input(word), splat(word, t.lanes))
            if op == "variable_lane"
            else splat(word, pick.randrange(t.lanes))
            for _ in range(2)
        )
        f.output(f.emit(Type(0, t.element), f"extractelement {a}, {first}"))
        yield f.output(f.emit(t, f"insertelement {a}, {f.input(Type(0, t.element))}, {second}"))


def casts(pick: random.Random, width: int) -> Iterator[Function]:
    def start(op: str, source: str, to: str) -> tuple[Type, Type, Function]:
        t = vector(pick, source, to, most=32)
        return t, t.of(to), Function(pick, f"{op}_{t.tag}_to_{to}")

    for narrow, wide in itertools.combinations(["i1", *INTEGERS], 2):
        for op, *pair in (("trunc", wide, narrow), ("zext", narrow, wide), ("sext", narrow, wide)):
            t, to, f = start(op, *pair)
            yield f.output(f.cast(op, f.input(t), to))
    for odd in ("i4", "i12", "i24"):
        t, to, f = start("multiply", "i32", odd)
        yield f.output(f.binary("mul", f.cast("trunc", f.input(t), to), f.cast("trunc", f.input(t), to)))
    for integer, real in itertools.product(INTEGERS, FLOATS):
        t, to, f = start(op := pick.choice(["sitofp", "uitofp"]), integer, real)
        yield f.output(f.cast(op, f.input(t), to))
        t, to, f = start(op := pick.choice(["fptosi", "fptoui"]), real, integer)
        value = f.input(t) if op == "fptosi" else f.call(t, "fabs", f.input(t))  # below 128, then scaled to fit
        yield f.output(f.cast(op, f.binary("fmul", value, splat(t, f"{2 ** (to.bits - 7 - (op == 'fptosi'))}.0")), to))
        t, to, f = start(op := pick.choice(["fptosi.sat", "fptoui.sat"]), real, integer)
        yield f.output(f.call(to, op, f.input(t, wild=True)))
    for op, *pair in (("fpext", "float", "double"), ("fptrunc", "double", "float")):
        t, to, f = start(op, *pair)
        yield f.output(f.cast(op, f.input(t), to))
    for op, t, f in sample(pick, ["bitcast"], INTEGERS + FLOATS, 6):
        to = Type(0, pick.choice([name for name in INTEGERS if t.lanes * t.bits % int(name[1:]) == 0]))
        value = f.cast(
            op,
            f.binary("fadd" if t.element in FLOATS else "add", f.input(t), f.input(t)),
            Type(t.lanes * t.bits // to.bits, to.element),
        )
        yield f.output(f.binary("add", value, splat(value.type, 77)))
    for lanes in (8, 16, 32):
        f, t = Function(pick, f"i{lanes}_as_mask"), Type(lanes, pick.choice(INTEGERS[:3]))
        yield f.output(f.select(f.cast("bitcast", f.input(Type(0, f"i{lanes}")), t.of("i1")), f.input(t), f.input(t)))


def reductions(pick: random.Random, width: int) -> Iterator[Function]:
    def reduce(f: Function, op: str, *operands: Value, flags: str = "") -> Function:
        return f.output(f.call(Type(0, operands[-1].type.element), f"vector.reduce.{op}", *operands, flags=flags))

    for op, t, f in sample(pick, "add and or xor smin smax umin umax".split(), [*INTEGERS, "i1"], 4):
        yield reduce(f, op, f.input(t))
    for op, t, f in sample(pick, ["mul"], INTEGERS, 4):
        yield reduce(f, op, f.binary("or", f.input(t), splat(t, 1)))
    for op, t, f in sample(pick, ["sext", "zext"], INTEGERS[:3], 3, most=16):
        wide = t.of(pick.choice(INTEGERS[max(2, INTEGERS.index(t.element) + 1) :]))
        yield reduce(f, "add", f.binary("mul", f.cast(op, f.input(t), wide), f.cast(op, f.input(t), wide)))
    for op, t, f in sample(pick, ["fadd", "fmul"], FLOATS, most=12):  # strictly in order
        yield reduce(f, op, f.input(Type(0, t.element)), f.input(t))
    for _, t, f in sample(pick, ["fadd_reassoc"], FLOATS):
        yield reduce(f, "fadd", splat(Type(0, t.element), 1.0), f.call(t, "floor", f.input(t)), flags="reassoc")
    for op, t, f in sample(pick, ["fmin", "fmax"], FLOATS, most=16):
        yield reduce(f, op, f.input(t))


def pressure(pick: random.Random, width: int) -> Iterator[Function]:
    """Loops that carry more vectors and masks than there are registers, some of them across a call."""
    for op, t, f in sample(pick, ["leaf", "across_call"], INTEGERS[:3], 3, most=16):
        word, count = Type(0, "i32"), min(pick.randint(6, 36), 144 // t.lanes)
        first = [f.input(t) for _ in range(count)] + [f.input(t.of("i1")) for _ in range(count // 4)]
        trips = f.binary("and", f.input(word), splat(word, 7))
        f.lines += ["br label %loop", "loop:", "%i = phi i32 [0, %entry], [%next, %loop]"]
        phis = len(f.lines)
        old = [f.emit(value.type, f"phi {value.type} [{value.name}, %entry]") for value in first]
        if op == "across_call":
            f.lines.append("call i32 @fflush(ptr null)")
        new: list[Value] = []
        for value in old[:count]:
            mixed = f.binary(pick.choice(["add", "sub", "xor", "mul"]), value, pick.choice(old[:count] + new))
            match pick.randrange(4):
                case 0:
                    new.append(mixed)
                case 1:  # makes phis swap
                    new.append(pick.choice(old[:count]))
                case 2:
                    new.append(f.select(pick.choice(old[count:]), mixed, value))
                case _:
                    new.append(f.shuffle(mixed, value, pick.sample(range(2 * t.lanes), t.lanes)))
        new += [f.binary("xor", mask, f.binary("icmp ult", *pick.sample(new, 2))) for mask in old[count:]]
        for line, value in enumerate(new, phis):
            f.lines[line] += f", [{value.name}, %loop]"
        f.lines += [
            "%next = add i32 %i, 1",
            f"%more = icmp ult i32 %i, {trips.name}",
            "br i1 %more, label %loop, label %done",
            "done:",
        ]
        for value in new:
            f.output(value)
        yield f


def calls(pick: random.Random, width: int) -> Iterator[Function]:
    """Register-sized vectors and scalars, passed to a function from LLVM, which passes them back in another order."""
    for number in range(8):
        f = Function(pick, f"call_{number}")
        types = [
            Type(pick.choice([0, 128, 128, width]) // Type(0, element).bits, element)
            for element in pick.choices(["i32", "i64", *FLOATS], k=pick.randint(2, 14))
        ]
        parameters = [Value(t, f"%p{i}") for i, t in enumerate(types)]
        result = pick.choice([value for value in parameters if value.type.lanes] or parameters)
        forward, backward = (", ".join(map(str, values)) for values in (parameters, parameters[::-1]))
        back = Function(pick, "back")
        for value in parameters:
            back.output(value)
        f.partner = (
            f"declare {result.type} @back_{number}({backward}, ptr)\n"
            f"define {result.type} @there_{number}(ptr %out, {forward}) #0 {{\n"
            f"%r = call {result.type} @back_{number}({backward}, ptr %out)\nret {result.type} %r\n}}"
        )
        f.globals = "\n".join(
            [
                f"declare {result.type} @there_{number}(ptr, {forward})",
                f"define {result.type} @back_{number}({backward}, ptr %out) #0 {{",
                *back.lines,
                f"ret {result}\n}}",
            ]
        )
        f.written, values = back.written, ", ".join(str(f.input(t)) for t in types)
        yield f.output(f.emit(result.type, f"call {result.type} @there_{number}(ptr %out, {values})"))


def masked(pick: random.Random, width: int) -> Iterator[Function]:
    """Every lane that is switched off points at inaccessible memory."""
    whole = [
        Type(16, "i8"),
        Type(8, "i16"),
        Type(4, "i32"),
        Type(4, "float"),
        Type(8, "float"),
        Type(4, "i64"),
        Type(16, "i32"),
        Type(8, "double"),
    ]
    kinds = {
        "load": CONTIGUOUS,
        "store": CONTIGUOUS,
        "expandload": PACKED,
        "compressstore": PACKED,
        "gather": INDEXED,
        "scatter": INDEXED,
    }
    for op, kind in kinds.items():
        odd = [vector(pick, name, most=32) for name in pick.sample(INTEGERS + FLOATS, 4)]
        for t in dict.fromkeys(whole + [t for t in odd if t.lanes > 1]):  # one lane crashes llc for Helium
            f, loads = Function(pick, f"{op}_{t.tag}", kind, t), op.endswith(("load", "gather"))
            flags = f.emit(t.of("i8"), f"load {t.of('i8')}, ptr %mask, align 1")
            mask, where = f.binary("icmp ne", flags, splat(flags.type, 0)), f"ptr align {t.bits // 8} %memory"
            if kind == INDEXED:
                index = f.emit(t.of("i32"), f"load {t.of('i32')}, ptr %index, align 4")
                pointers = f.emit(t.of("ptr"), f"getelementptr {t.element}, ptr %memory, {index}")
                where = f"{pointers.type} align {t.bits // 8} {pointers.name}"
            if loads:
                f.output(f.call(t, f"masked.{op}", where, mask, pick.choice([f.input(t), Value(t, "zeroinitializer")])))
            else:
                f.lines.append(f"call void @llvm.masked.{op}({f.input(t)}, {where}, {mask})")
            if t in whole and kind == CONTIGUOUS:
                f.uses["v4"] = r"(vmov|blendm)\w+ \S*\(.*\{%k" if loads else r"vmov.*\) \{%k"
                if t.bits >= 32:
                    f.uses["v3"] = "vp?maskmov"
            if t in whole and t.bits >= 32 and t.lanes >= 8 and kind != CONTIGUOUS:
                f.uses["v4"] = rf"vp?{op.removesuffix('load').removesuffix('store')}.*\{{%k"
            if t in whole and t.lanes * t.bits == 128 and (kind == CONTIGUOUS or kind == INDEXED and t.lanes == 4):
                offsets = ".*q" if kind == INDEXED else ""
                f.uses["m55"] = rf"vps?t.*\n(.*\n){{0,3}}v{'ldr' if loads else 'str'}[bhw]t\S* q\d, \[{offsets}"
            yield f


NATIVE = [  # an operation that has an instruction of its own: x86-64's, AArch64's and Helium's
    ("add", "i32", "paddd", "add", "vadd.i32"),
    ("sub", "i8", "psubb", "sub", "vsub.i8"),
    ("mul", "i16", "pmullw", "mul", "vmul.i16"),
    ("fadd", "float", "addps", "fadd", "vadd.f32"),
    ("fmul", "float", "mulps", "fmul", "vmul.f32"),
    ("fdiv", "double", "divpd", "fdiv", None),
    ("@uadd.sat", "i8", "paddusb", "uqadd", "vqadd.u8"),
    ("@ssub.sat", "i16", "psubsw", "sqsub", "vqsub.s16"),
    ("@smax", "i16", "pmaxsw", "smax", "vmax.s16"),
    ("@umin", "i8", "pminub", "umin", "vmin.u8"),
    ("icmp sgt", "i32", r"pcmp\w*d", "cm(gt|ge)", "(vcmp|vpt).s32"),
    ("fcmp olt", "float", r"cmp\w*ps", "fcmgt", "(vcmp|vpt).f32"),
    ("sitofp", "i32", "cvtdq2ps", "scvtf", "vcvt.f32.s32"),
    ("ashr", "i16", "psraw", "sshr", "vshr.s16"),
    ("reduce", "i32", "p(h?)addd", "add[vp]", "vaddv.[su]32"),
]


def native(pick: random.Random, width: int) -> Iterator[Function]:
    """The plainest operations, at each width of register that the target has."""
    for (op, element, x86, neon, helium), bits in itertools.product(NATIVE, (128, 256, 512)[: width.bit_length() - 7]):
        t = Type(bits // Type(0, element).bits, element)
        f = Function(pick, f"{re.sub('[@ ]', '', op)}_{t.tag}")
        register = "[xyz]" if op == "reduce" else "xyz"[bits // 256]
        f.uses = {"x86": f"{x86} .*%{register}mm", "aarch64": rf"\b{neon} .*v\d+\."}
        if helium:
            f.uses["m55"] = rf"{helium} .*q\d"
        a, b = f.input(t), splat(t, 3) if op == "ashr" else f.input(t)
        if op == "sitofp":
            yield f.output(f.cast(op, a, t.of("float")))
        elif op == "reduce":
            yield f.output(f.call(Type(0, element), "vector.reduce.add", a))
        else:
            result = f.call(t, op[1:], a, b) if op[0] == "@" else f.binary(op, a, b)
            yield f.output(f.select(result, f.input(t), f.input(t)) if "cmp" in op else result)


def module(functions: list[Function]) -> str:
    names = [f'@{f.name}.name = private constant [{len(f.name) + 1} x i8] c"{f.name}\\00"' for f in functions]
    entries = ", ".join([*(f.entry for f in functions), "%entry zeroinitializer"])
    return "\n".join(
        [
            "%entry = type {ptr, ptr, i32, i32, i32}",
            "declare i32 @fflush(ptr)",
            *names,
            f"@entries = constant [{len(functions) + 1} x %entry] [{entries}]",
            *map(str, functions),
        ]
    )


FAMILIES = [integers, floats, compares, shuffles, casts, reductions, pressure, calls, masked, native]

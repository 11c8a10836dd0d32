"""The CPU targets: how to get IR for each from C, link its objects and run the program."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import harness

CORTEX_M = harness.HERE / "cortex_m"


@dataclass(frozen=True)
class Board:
    """A QEMU machine with a Cortex-M core. cortex_m/startup.c and cortex_m/link.ld take their numbers from here."""

    machine: str
    ram: int
    ram_size: int
    counter: int  # address of the FPGA's free-running counter
    counter_mhz: int


@dataclass(frozen=True)
class Target:
    name: str
    clang_flags: list[str]
    gcc: list[str]
    packages: list[str]
    emulator: tuple[str, ...] = ()
    host_features: tuple[str, ...] = ()
    board: Board | None = None

    def prepare(self) -> None:
        harness.debian("clang-22", "llvm-22", *self.packages)
        if self.emulator == ("wine",):
            _start_wine()

    def emit_ir(self, source: Path, output: Path, *flags: str, optimised: bool = False) -> Path:
        """Textual IR at -O2: straight from the front end, or after LLVM's optimiser and vectorisers."""
        clang = "clang++-22" if source.suffix == ".cpp" else "clang-22"
        raw = [] if optimised else ["-Xclang", "-disable-llvm-passes"]
        harness.run([clang, *self.clang_flags, "-O2", *raw, *flags, "-S", "-emit-llvm", source, "-o", output])
        return output

    def link(self, objects: list[Path], output: Path, *flags: str | Path) -> Path:
        runtime: list[str | Path] = []
        if self.board:
            runtime = [
                self._startup(self.board),
                "--specs=rdimon.specs",
                "-nostartfiles",
                "-T",
                CORTEX_M / "link.ld",
                f"-Wl,--defsym=__ram={self.board.ram:#x},--defsym=__ram_size={self.board.ram_size:#x}",
                "-Wl,--no-enum-size-warning,--no-warn-rwx-segments,-z,noexecstack",
            ]
        harness.run([*self.gcc, *objects, *runtime, *flags, "-lm", "-o", output])
        return output

    def execute(self, program: Path, *args: str, timeout: float = 60) -> subprocess.CompletedProcess[str]:
        """Run without checking the status. On Cortex-M a fault exits with 139 and arguments cannot hold spaces."""
        if not harness.host_has(self.host_features):
            raise harness.Skip(f"this CPU cannot run {self.name}")
        command: list[str | Path] = [*self.emulator, program, *args]
        if self.board:
            words = "".join(f",arg={str(word).replace(',', ',,')}" for word in (Path(program).name, *args))
            command = [
                "qemu-system-arm",
                "-machine",
                self.board.machine,
                "-nodefaults",
                "-display",
                "none",
                "-icount",
                "shift=6,sleep=off",
                "-semihosting-config",
                f"enable=on,target=native{words}",
                "-kernel",
                program,
            ]
        result = harness.run(command, timeout=timeout, check=False)
        if self.board:  # the boards have a network chip, deliberately connected to nothing
            result.stderr = "".join(line for line in result.stderr.splitlines(True) if "has no peer" not in line)
        return result

    def _startup(self, board: Board) -> Path:
        def build(output: Path) -> None:
            harness.run(
                [
                    *self.gcc,
                    "-O2",
                    f"-DCOUNTER={board.counter:#x}",
                    f"-DCOUNTER_MHZ={board.counter_mhz}",
                    "-c",
                    CORTEX_M / "startup.c",
                    "-o",
                    output,
                ]
            )

        path = harness.folder("cortex_m") / f"startup-{self.name}.o"
        return harness.cached(path, build, *CORTEX_M.iterdir(), Path(__file__))


def _start_wine() -> None:
    """Wine's services would hold open the output of the program that starts them, so they are started first."""
    os.environ.update(
        WINEPREFIX=str(harness.folder("wine")),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
    )
    for command in (["wineserver", "-p60"], ["wineboot", "--init"]):
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=900, check=False)


def _x86(name: str, cpu: str, *host_features: str) -> Target:
    return Target(
        name,
        ["--target=x86_64-linux-gnu", f"-march={cpu}", "-fPIE"],
        ["gcc", "-pie"],
        ["gcc", "libc6-dev"],
        host_features=host_features,
    )


def _cortex_m(cpu: str, triple: str, float_abi: str, board: Board) -> Target:
    flags = [f"-mcpu={cpu}", "-mthumb", f"-mfloat-abi={float_abi}"]
    return Target(
        cpu,
        [f"--target={triple}", *flags, "-isystem", "/usr/include/newlib", "-isystem", str(CORTEX_M)],
        ["arm-none-eabi-gcc", *flags],
        ["gcc-arm-none-eabi", "libnewlib-arm-none-eabi", "qemu-system-arm"],
        board=board,
    )


X86_64 = _x86("x86_64", "x86-64")
WINDOWS = Target(
    "windows",
    ["--target=x86_64-pc-windows-gnu"],
    ["x86_64-w64-mingw32-g++-win32", "-static"],
    ["g++-mingw-w64-x86-64-win32", "wine", "wine64"],
    ("wine",),
)
_V3 = ("avx2", "bmi2", "fma", "f16c", "movbe")
TARGETS = {
    target.name: target
    for target in (
        X86_64,
        WINDOWS,
        _x86("x86_64-v3", "x86-64-v3", *_V3),
        _x86("x86_64-v4", "x86-64-v4", *_V3, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"),
        Target(
            "armv7",
            ["--target=thumbv7a-linux-gnueabihf", "-mthumb", "-mfpu=vfpv3-d16", "-fPIE"],
            ["arm-linux-gnueabihf-gcc", "-pie"],
            ["gcc-arm-linux-gnueabihf", "libc6-dev-armhf-cross", "qemu-user"],
            ("qemu-arm", "-cpu", "cortex-a9", "-L", "/usr/arm-linux-gnueabihf"),
        ),
        Target(
            "aarch64",
            ["--target=aarch64-linux-gnu", "-fPIE"],
            ["aarch64-linux-gnu-gcc", "-pie"],
            ["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross", "qemu-user"],
            ("qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"),
        ),
        _cortex_m("cortex-m3", "thumbv7m-none-eabi", "soft", Board("mps2-an385", 0x21000000, 16 << 20, 0x40028018, 25)),
        _cortex_m(
            "cortex-m4", "thumbv7em-none-eabihf", "hard", Board("mps2-an386", 0x21000000, 16 << 20, 0x40028018, 25)
        ),
        _cortex_m(
            "cortex-m55",
            "thumbv8.1m.main-none-eabihf",
            "hard",
            Board("mps3-an547", 0x60000000, 64 << 20, 0x59302018, 20),
        ),
    )
}

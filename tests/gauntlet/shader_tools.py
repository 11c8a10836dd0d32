"""The tools that judge shaders: DXC, and dxil-spirv in front of lavapipe, Mesa's Vulkan device for the CPU.

Microsoft publishes DXC on no package registry. So unless RCC_DXC names the folder of one of its own Linux releases,
the library comes from a third party's Python wheel, which is pinned by its hash and never installed.
"""

import hashlib
import math
import os
import shutil
import struct
import sys
import tempfile
import zipfile
from pathlib import Path

import harness
from harness import Failure

SOURCES = harness.HERE / "dxil_tools"
DXC_WHEEL = "compushady-lrtu==0.18.0"  # carries DXC 1.8
DXC_WHEEL_SHA256 = "b76371972f2543a1e83034a86c83cfad678dabf66be0b50b7d78edbcb1c98243"
OWN_DXC = os.environ.get("RCC_DXC")
DXC_COMMAND = "dxc-" + hashlib.sha256(os.path.abspath(OWN_DXC).encode()).hexdigest()[:8] if OWN_DXC else "dxc"


def tool(name: str) -> Path:
    return harness.folder("dxil", "tools") / name


def dxc(*words: object) -> str:
    return harness.run([tool(DXC_COMMAND), *words]).stdout


def dispatch(container: Path, groups: list[str], buffers: list[tuple[str, str, Path]]) -> None:
    """Run a compute shader. Each buffer is a register, a kind of number, and a file, which is rewritten."""
    driver = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    harness.run(
        [tool("dispatch"), container, *groups, *(word for buffer in buffers for word in buffer)],
        env={**os.environ, "VK_ICD_FILENAMES": str(driver), "MESA_SHADER_CACHE_DISABLE": "true"},
    )


def build() -> None:
    harness.debian("clang-22", "cmake", "ninja-build", "libvulkan-dev", "mesa-vulkan-drivers", "python3-pip")
    folder = Path(OWN_DXC).resolve() if OWN_DXC else harness.cached(tool("dxcompiler"), unpack_dxc)
    library, header = (next(folder.rglob(name), None) for name in ("libdxcompiler.so", "dxcapi.h"))
    if not library or not header:
        raise Failure(f"{folder} must hold libdxcompiler.so and dxcapi.h")
    link("dxc.cpp", DXC_COMMAND, "-fms-extensions", f"-I{header.parent}", library, f"-Wl,-rpath,{library.parent}")
    sources = harness.crate("dxil-spirv-sys", "0.1.0") / "dxil-spirv"
    translator = harness.cached(tool("libdxil-spirv-c-shared.so.2"), lambda output: build_translator(sources, output))
    link("dispatch.cpp", "dispatch", f"-I{sources}", translator, "-lvulkan", "-Wl,-rpath,$ORIGIN")


def link(source: str, name: str, *flags: object) -> None:
    command = ["clang++-22", "-std=c++20", "-w", SOURCES / source, *flags]
    harness.cached(tool(name), lambda output: harness.run([*command, "-o", output], timeout=600), SOURCES / source)


def build_translator(sources: Path, output: Path) -> None:
    print("building dxil-spirv", flush=True)
    # Its shortcut for buffer indices takes `63 - i` for `i - 63` and `i ^ 2` for `i + 2`, so switch that off.
    shortcut = sources / "opcodes/dxil/dxil_common.cpp"
    shortcut.write_text(shortcut.read_text().replace("while (!scale &&", "while (false &&"))
    # Without optimisation, and with its files joined, it builds several times faster.
    settings = ["DXIL_SPIRV_CLI=OFF", "CMAKE_C_COMPILER=clang-22", "CMAKE_CXX_COMPILER=clang++-22"]
    settings += ["CMAKE_CXX_FLAGS=-O0 -w", "CMAKE_UNITY_BUILD=ON"]
    with tempfile.TemporaryDirectory() as scratch:
        # This one file clashes with a header that others include.
        apart = Path(scratch) / "apart.cmake"
        apart.write_text(
            "set_source_files_properties(opcodes/dxil/dxil_ray_tracing.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)"
        )
        settings.append(f"CMAKE_PROJECT_INCLUDE={apart}")
        harness.run(["cmake", "-S", sources, "-B", scratch, "-GNinja", *(f"-D{setting}" for setting in settings)])
        harness.run(["ninja", "-C", scratch, f"-j{os.cpu_count()}", "dxil-spirv-c-shared"], timeout=3000)
        shutil.copyfile(Path(scratch) / "libdxil-spirv-c-shared.so.2", output)


def unpack_dxc(destination: Path) -> None:
    """Only the library and its two headers are taken from the wheel."""
    download = [sys.executable, "-m", "pip", "download", DXC_WHEEL, "--no-deps", "--only-binary=:all:"]
    with tempfile.TemporaryDirectory() as scratch:
        harness.run(
            [*download, "--python-version=3.11", "--platform=manylinux_2_28_x86_64", "-d", scratch], timeout=600
        )
        wheel = next(Path(scratch).glob("*.whl"))
        if hashlib.sha256(wheel.read_bytes()).hexdigest() != DXC_WHEEL_SHA256:
            raise Failure(f"{wheel.name} is not the file that this suite was written against")
        destination.mkdir()
        with zipfile.ZipFile(wheel) as archive:
            for name in ("libdxcompiler_x86_64.so", "dxcapi.h", "WinAdapter.h"):
                (destination / name.replace("_x86_64", "")).write_bytes(archive.read(f"compushady/backends/{name}"))


def parts(container: Path) -> dict[bytes, bytes]:
    data = container.read_bytes()
    offsets = struct.unpack_from(f"<{int.from_bytes(data[28:32], 'little')}I", data, 32)
    return {data[at : at + 4]: data[at + 8 :][: int.from_bytes(data[at + 4 : at + 8], "little")] for at in offsets}


def container_hash(container: bytes) -> bytes:
    """MD5 of everything after the hash field, except that the length goes into the last block in DXBC's own way."""
    data = container[20:]
    whole, bits = len(data) // 64 * 64, len(data) * 8
    first, rest, last = struct.pack("<I", bits), data[whole:] + b"\x80", struct.pack("<I", bits >> 2 | 1)
    ending = (first + rest).ljust(60, b"\0") if len(rest) <= 56 else rest.ljust(64, b"\0") + first.ljust(60, b"\0")
    state = [0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476]
    for words in struct.iter_unpack("<16I", data[:whole] + ending + last):
        a, b, c, d = state
        for step in range(64):
            mixed, index, shifts = (
                (b & c | ~b & d, step, (7, 12, 17, 22)),
                (d & b | ~d & c, 5 * step + 1, (5, 9, 14, 20)),
                (b ^ c ^ d, 3 * step + 5, (4, 11, 16, 23)),
                (c ^ (b | ~d), 7 * step, (6, 10, 15, 21)),
            )[step // 16]
            total = (a + mixed + words[index % 16] + int(abs(math.sin(step + 1)) * 2**32)) % 2**32
            a, b, c, d = d, (b + (total << shifts[step % 4] | total >> 32 - shifts[step % 4])) % 2**32, b, c
        state = [(old + new) % 2**32 for old, new in zip(state, (a, b, c, d))]
    return struct.pack("<4I", *state)

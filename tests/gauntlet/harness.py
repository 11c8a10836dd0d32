"""What every suite shares: running commands, the backend under test, downloads and reports."""

import argparse
import concurrent.futures
import itertools
import math
import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = HERE / "cases"
CACHE = Path(os.environ.get("GAUNTLET_CACHE", Path.home() / ".cache" / "rcc-gauntlet"))
_LOCKS: dict[Path, threading.Lock] = {}


class Failure(Exception):
    """A case or a set-up step went wrong; the message says which command and how."""


class Refusal(Failure):
    """The backend declined a module, cleanly."""


class Skip(Exception):
    """This case cannot be judged here, so it does not count; the message says why."""


def run(
    command: Iterable[object],
    *,
    timeout: float = 120,
    check: bool = True,
    cwd: Path | None = None,
    env: dict[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run a command with captured text output. A time-out ends its whole process group."""
    words = [str(word) for word in command]
    try:
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
            cwd=cwd,
            env=env,
        )
    except OSError as error:
        raise Failure(f"cannot start {words[0]}: {error.strerror}") from None
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        raise Failure(f"no answer in {timeout} s: {' '.join(words)}") from None
    if check and process.returncode:
        raise Failure(f"exit {process.returncode}: {' '.join(words)}\n{(stderr or stdout).strip()[-600:]}")
    return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)


class Backend:
    """The compiler being judged. Triple, CPU, features and PIC level always come from the module itself."""

    def __init__(self, name: str) -> None:
        self.is_reference = name == "llvm"
        self.path = HERE / "reference_backend.py" if self.is_reference else Path(name).resolve()
        if not self.path.is_file():
            raise Failure(f"{name} is not built: run `cargo build --release` in the project's root")

    def compile(self, module: Path, output: Path, *flags: str, timeout: float = 600) -> Path:
        output.unlink(missing_ok=True)
        result = run([self.path, module, "-o", output, *flags], timeout=timeout, check=False)
        if result.returncode:
            clean = result.returncode == 1 and not re.search("panicked|internal error", result.stderr)
            raise (Refusal if clean else Failure)(
                f"exit {result.returncode}: {' '.join(result.args)}\n{result.stderr.strip()[-600:]}"
            )
        if not output.is_file():
            raise Failure(f"exit 0 but no output for {module}")
        return output


REFERENCE = Backend("llvm")


def folder(*parts: str) -> Path:
    """A folder in the cache, made on first use."""
    path = CACHE.joinpath(*parts)
    path.mkdir(parents=True, exist_ok=True)
    return path


def cached(path: Path, make: Callable[[Path], object], *sources: Path) -> Path:
    """Make a file once, and again when one of its sources is newer. An interrupted run leaves nothing behind."""
    with _LOCKS.setdefault(path, threading.Lock()):  # several cases may want it at the same time
        if not path.exists() or any(source.stat().st_mtime > path.stat().st_mtime for source in sources):
            partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
            make(partial)
            partial.rename(path)
    return path


def debian(*packages: str) -> None:
    """Install the Debian packages that are missing."""
    missing = [
        name
        for name in packages
        if "ok installed" not in run(["dpkg-query", "-W", "-f=${Status}", name], check=False).stdout
    ]
    if missing:
        print("installing", *missing, flush=True)
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        sudo = ["sudo", "-E"] if os.geteuid() else []
        run([*sudo, "apt-get", "update"], timeout=600)
        run([*sudo, "apt-get", "install", "-y", "--no-install-recommends", *missing], timeout=3000, env=environment)


def crate(name: str, version: str) -> Path:
    """The unpacked source of one published crate."""

    def unpack(destination: Path) -> None:
        run(["cargo", "info", f"{name}@{version}"], cwd=folder("sources"), timeout=600)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        archive = next(home.glob(f"registry/cache/*/{name}-{version}*.crate"))
        shutil.rmtree(destination, ignore_errors=True)
        destination.mkdir()
        run(["tar", "xzf", archive, "--strip-components=1", "-C", destination])

    return cached(folder("sources") / f"{name}-{version}", unpack)


def host_has(features: Iterable[str]) -> bool:
    """Whether this CPU has them all, as Linux names them."""
    return set(features) <= set(Path("/proc/cpuinfo").read_text().split())


def compare(what: object, got: str, expected: str) -> None:
    for line, wanted in itertools.zip_longest(got.splitlines(), expected.splitlines(), fillvalue="(the end)"):
        if line != wanted:
            raise Failure(f"{what} gave\n  {line[:300]}\ninstead of\n  {wanted[:300]}")


def seeds(text: str) -> range:
    """The argument FIRST:END."""
    return range(*map(int, text.split(":")))


def selected(args: argparse.Namespace, name: str) -> bool:
    return not args.only or re.search(args.only, name) is not None


def judge(
    args: argparse.Namespace, title: str, cases: Mapping[str, Callable[[], object]], *, allowed: int = 0, jobs: int = 0
) -> bool:
    """Run the cases, print each failure and skip, and close with the counts. Up to `allowed` refusals may occur."""
    skips: dict[str, list[str]] = {}

    def attempt(name: str) -> str:
        try:
            cases[name]()
        except Skip as reason:
            skips.setdefault(str(reason), []).append(name)
            return "skipped"
        except Failure as failure:
            print(f"FAIL {name}: {failure}", flush=True)
            return "refused" if isinstance(failure, Refusal) else "failed"
        return "passed"

    with concurrent.futures.ThreadPoolExecutor(jobs or os.cpu_count()) as pool:
        results = list(pool.map(attempt, [name for name in cases if selected(args, name)]))
    for why, names in sorted(skips.items()):
        print(f"SKIP, as {why}:", *sorted(names))
    passed, failed, refused, skipped = map(results.count, ("passed", "failed", "refused", "skipped"))
    print(f"{title}: {passed} passed, {failed} failed, {refused} refused, {skipped} skipped")
    return passed > 0 and failed == 0 and refused <= allowed


def geomean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    if not logs:
        raise Failure("nothing was measured")
    return math.exp(sum(logs) / len(logs))

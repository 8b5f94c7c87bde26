"""Compiles firmware for the harness, under build/emulators, rebuilding only what changed."""

import fcntl
import hashlib
import subprocess
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CORE = ROOT / "modules/sigtel"
CACHE = ROOT / "build/emulators"

PROFILES = {
    "speed": ["-O2", "-DSIGTEL_ASM"],
    "size": ["-Os", "-DSIGTEL_ASM", "-DSIGTEL_SMALL"],
    "portable": ["-O2"],
}
COMPILERS = {
    "host": ["gcc", "-fPIC", "-g"],
    "avr": ["avr-gcc", "-mmcu=atmega2560", "-mrelax"],
    **{
        cpu: ["arm-none-eabi-gcc", f"-mcpu=cortex-{cpu}", "-mthumb", "--specs=nano.specs"]
        for cpu in ("m0", "m3", "m4")
    },
}
CORTEX_M_LINK = ["-nostartfiles", "--specs=nosys.specs", f"-T{HERE / 'cortex-m.ld'}", "-Wl,-e,0"]
LINK_FLAGS = {
    "host": ["-shared", "-Wl,-Bsymbolic"],
    "avr": ["-nostartfiles"],
}
COMMON = ["-ffunction-sections", "-fdata-sections", f"-I{CORE}", f"-I{CORE / 'include'}"]
WARNINGS = ["-std=c99", "-Wall", "-Wextra", "-Wshadow", "-Wstrict-prototypes", "-Werror"]


def _name(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _run(command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, command))}\n{done.stderr}")


@contextmanager
def _locked(output):
    CACHE.mkdir(parents=True, exist_ok=True)
    with output.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _is_fresh(output, inputs):
    return output.exists() and all(
        path.exists() and path.stat().st_mtime_ns <= output.stat().st_mtime_ns for path in inputs
    )


def _make(output, command):
    partial = output.with_suffix(".partial")
    _run([*command, "-o", partial])
    partial.replace(output)


def _compile(command, source):
    output = CACHE / f"{source.stem}-{_name(command, source)}.o"
    rule = output.with_suffix(".d")
    with _locked(output):
        words = rule.read_text().replace("\\\n", " ").split()[1:] if rule.exists() else []
        if not _is_fresh(output, [source, *(ROOT / word for word in words)]):
            _make(output, [*command, "-MD", "-MF", rule, "-MT", "object", "-c", source])
    return output


def _link(command, objects, libraries=()):
    output = CACHE / f"image-{_name(command, objects, libraries)}.elf"
    with _locked(output):
        if not _is_fresh(output, [*objects, HERE / "cortex-m.ld"]):
            _make(output, [*command, *objects, *libraries])
    return output


def _expand(sources):
    for source in sources:
        path = ROOT / source
        yield from sorted(path.glob("*.[cS]")) if path.is_dir() else [path]


def image(target, profile, roots, sources=(), flags=(), third_party=()):
    """Links the primitives and `sources`, keeping what the symbols in `roots` reach.

    A source is a file or a folder, relative to the repository. `flags` follow the profile's.
    `third_party` sources are compiled without the project's warnings.
    """
    compiler = COMPILERS[target]
    command = [*compiler, *PROFILES[profile], *COMMON]
    primitives = [CORE / "crypto"]
    if target != "host" and profile != "portable":
        primitives += sorted(
            CORE.glob("crypto/arch/avr/" if target == "avr" else "crypto/arch/arm*/")
        )
    own = dict.fromkeys(_expand([*primitives, *sources]))
    objects = [_compile([*command, *WARNINGS, *flags], source) for source in own]
    objects += [_compile([*command, "-w", *flags], source) for source in _expand(third_party)]
    keep = [f"-Wl,-u,{symbol}" for symbol in roots]
    libraries = [flag for flag in flags if flag.startswith(("-l", "-L", "-Wl,"))]
    return _link(
        [*compiler, *LINK_FLAGS.get(target, CORTEX_M_LINK), "-Wl,--gc-sections", *keep],
        objects,
        libraries,
    )


def emulator(target):
    """The shared library that implements emulator.h for `target`."""
    if target == "avr":
        source, includes, libraries = "simavr.c", [], ["-lsimavr"]
    else:
        wheel = Path(find_spec("unicorn").origin).parent
        source, includes = "unicorn.c", [f"-isystem{wheel / 'include'}"]
        libraries = [wheel / "lib/libunicorn.so.2", f"-Wl,-rpath,{wheel / 'lib'}"]
    command = ["gcc", "-O2", "-fPIC", *WARNINGS, "-std=gnu11", *includes]
    return _link(["gcc", "-shared"], [_compile(command, HERE / source)], libraries)

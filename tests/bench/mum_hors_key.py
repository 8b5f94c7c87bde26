"""The memory and time that the commands take with an 800 MB key."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench import ROOT, Figure

TITLE = "MUM-HORS's 800 MB key"
METHOD = """
The command line provisions a key of 2^20 signatures, enrols it in SQLite, and signs and verifies
50,000 records, which use 40 MB of its rows. Memory is each process's peak resident size.
"""
FIGURES = [
    Figure("host.mum-hors.key.size_mb", "MiB of public key, with 128 spare rows", paper=800),
    Figure("host.mum-hors.key.*_mb", "MiB of memory", at_most=190),
    Figure("host.mum-hors.key.*_s", "seconds of CPU time"),
]

RECORDS = 50_000


def measure(command, *arguments):
    call = [sys.executable, "-m", "sigtel", command, *map(str, arguments)]
    # GNU time is a small parent. A child of this process would inherit its peak size.
    done = subprocess.run(
        ["time", "--format", "%M %U %S", *call], capture_output=True, text=True, check=True
    )
    kilobytes, user, system = map(float, done.stderr.splitlines()[-1].split())
    return {
        f"host.mum-hors.key.{command}_mb": round(kilobytes / 1024),
        f"host.mum-hors.key.{command}_s": round(user + system, 1),
    }


def figures():
    with TemporaryDirectory(dir=ROOT / "build") as name:
        folder = Path(name)
        db, csv, frames = folder / "sigtel.db", folder / "readings.csv", folder / "frames.cbor"
        csv.write_text("temp\n" + "".join(f"{row % 40}.5\n" for row in range(RECORDS)))
        return (
            measure("provision", "big", "--scheme", "mum-hors", "--count", 2**20, "--out", folder)
            | measure("enroll", folder / "big.pub", "--db", db)
            | measure("simulate", folder / "big.secret", "--csv", csv, "--out", frames)
            | measure("verify", frames, "--db", db)
            | {"host.mum-hors.key.size_mb": round((folder / "big.pub").stat().st_size / 2**20)}
        )

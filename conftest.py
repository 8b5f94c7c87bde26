"""Fixtures for every test."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest

from sigtel.cli import main
from sigtel.keys import DeviceKey
from sigtel.publickey import KeyHeader, PublicKey
from sigtel.schemes import scheme_named


@dataclass
class Run:
    status: int
    output: bytes
    stderr: str

    @property
    def stdout(self):
        return self.output.decode()

    @property
    def json(self):
        return [json.loads(line) for line in self.output.splitlines()]


@pytest.fixture(scope="session")
def sigtel():
    """Runs the command line in this process, and checks its exit status unless that is None."""

    def run(*arguments, status=0):
        stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True)
        stderr = io.StringIO()
        with redirect_stdout(stdout), redirect_stderr(stderr), pytest.raises(SystemExit) as end:
            main([str(argument) for argument in arguments])
        result = Run(end.value.code, stdout.buffer.getvalue(), stderr.getvalue())
        assert status in (None, result.status), result.stderr + result.stdout[-2000:]
        return result

    return run


@pytest.fixture(scope="session")
def make_key():
    """Makes a device key and its public key, in memory."""

    def make(name, count=None, **options):
        scheme = scheme_named(name)
        defaults = {option.name: option.default for option in scheme.provision_options}
        key = DeviceKey.generate(scheme.number, *scheme.configure(count, defaults | options))
        material = scheme.generate(key)
        slots = b"".join(material.slots)
        header = KeyHeader.describe(
            key, material.slot_size, material.slot_count, "test", material.public
        )
        scheme.check_key(header)
        return key, PublicKey(header, b"", lambda offset, size: slots[offset : offset + size])

    return make

"""The other end of a device's network link, on this machine."""

import os
import re
import shutil
from contextlib import ExitStack, contextmanager

from tests.zephyr.suites.host import SIGTEL, eventually, running

HOST = "127.0.0.1"


@contextmanager
def started(command, log, ready):
    """Runs a program, from when its output matches `ready`. Gives that match."""
    with log.open("w") as output, running(command, stdout=output, stderr=output) as process:

        def found():
            assert process.poll() is None, log.read_text()
            return re.search(ready, log.read_text())

        yield eventually(found, command[0])


def broker(bench, port):
    configuration = bench.folder / "mosquitto.conf"
    configuration.write_text(f"listener {port} {HOST}\nallow_anonymous true\n")
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "install Mosquitto"
    return started([program, "-c", configuration], bench.folder / "broker.log", "running")


def server(bench, *link):
    command = [*SIGTEL, "serve", "--db", bench.db, "--listen", f"{HOST}:0", *link]
    return started(command, bench.folder / "server.log", rf"listening.*(http://{HOST}:\d+)")


@contextmanager
def online(bench, port):
    """All that the firmware's link needs, unencrypted, on this port."""
    with ExitStack() as stack:
        link = "--coap", f"{HOST}:{port}"
        if bench.config("SIGTEL_LINK_MQTT"):
            stack.enter_context(broker(bench, port))
            link = "--mqtt", f"mqtt://{HOST}:{port}"
        stack.enter_context(server(bench, *link))
        yield

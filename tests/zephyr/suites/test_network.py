"""samples/telemetry on native_sim against `sigtel serve` and Mosquitto, with outages."""

import os
import shutil
from contextlib import ExitStack, contextmanager

from tests.zephyr.suites.host import SIGTEL, eventually, running
from tests.zephyr.suites.test_telemetry import assert_unbroken

HOST = "127.0.0.1"


@contextmanager
def started(command, log, ready):
    with log.open("w") as output, running(command, stdout=output, stderr=output) as process:
        eventually(lambda: ready in log.read_text() or process.poll() is not None, command[0])
        assert process.poll() is None, log.read_text()
        yield


def broker(bench):
    configuration = bench.folder / "mosquitto.conf"
    port = bench.config("SIGTEL_SERVER_PORT")
    configuration.write_text(f"listener {port} {HOST}\nallow_anonymous true\n")
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "install Mosquitto"
    return started([program, "-c", configuration], bench.folder / "broker.log", "running")


def server(bench):
    address = f"{HOST}:{bench.config('SIGTEL_SERVER_PORT')}"
    mqtt = bench.config("SIGTEL_LINK_MQTT")
    link = ("--mqtt", f"mqtt://{address}") if mqtt else ("--coap", address)
    command = [*SIGTEL, "serve", "--db", bench.db, "--listen", f"{HOST}:0", *link]
    return started(command, bench.folder / "server.log", "listening")


@contextmanager
def online(bench):
    with ExitStack() as stack:
        if bench.config("SIGTEL_LINK_MQTT"):
            stack.enter_context(broker(bench))
        stack.enter_context(server(bench))
        yield


def test_nothing_is_lost_in_an_outage(bench):
    with online(bench):
        bench.provision(count=512)
        bench.await_readings(5)

    before = len(bench.readings())
    eventually(lambda: bench.status()["queued"] >= 10, "records to queue", period=1)
    with online(bench):
        readings = bench.await_readings(before + 15)
        bench.await_empty_outbox()
    assert_unbroken(bench, readings)
    assert bench.wire.frames == [], "a frame took the serial line"

"""samples/telemetry on native_sim against `sigtel serve` and Mosquitto, with outages."""

from tests.zephyr.suites.host import eventually
from tests.zephyr.suites.servers import online
from tests.zephyr.suites.test_telemetry import assert_unbroken


def test_nothing_is_lost_in_an_outage(bench):
    port = bench.config("SIGTEL_SERVER_PORT")
    with online(bench, port):
        bench.provision(count=512)
        bench.await_readings(5)

    before = len(bench.readings())
    eventually(lambda: bench.status()["queued"] >= 10, "records to queue", period=1)
    with online(bench, port):
        readings = bench.await_readings(before + 15)
        bench.await_empty_outbox()
    assert_unbroken(bench, readings)
    assert bench.wire.frames == [], "a frame took the serial line"

"""tests/zephyr/links over TLS or DTLS, which socat ends in front of the broker or the server."""

import ssl
import subprocess
from contextlib import contextmanager

from tests.zephyr.suites.host import eventually
from tests.zephyr.suites.servers import HOST, online, started
from tests.zephyr.suites.test_telemetry import assert_unbroken


@contextmanager
def encrypted(bench, certificate, key):
    port = int(bench.config("SIGTEL_SERVER_PORT"))
    outer, inner = "OPENSSL-DTLS-SERVER", "UDP"
    if bench.config("SIGTEL_LINK_MQTT"):
        outer, inner = "OPENSSL-LISTEN", "TCP"
    options = f"bind={HOST},reuseaddr,verify=0,cert={certificate},key={key}"
    command = ["socat", "-d", "-d", f"{outer}:{port},{options}", f"{inner}:{HOST}:{port + 1}"]
    log = bench.folder / "socat.log"
    with online(bench, port + 1), started(command, log, "listening"):
        yield log


def test_only_the_trusted_server_gets_frames(bench):
    key = bench.build / "server.key"
    trusted, impostor = bench.folder / "trusted.pem", bench.folder / "impostor.pem"
    trusted.write_text(ssl.DER_cert_to_PEM_cert((bench.build / "server.der").read_bytes()))
    impostor_key = impostor.with_suffix(".key")
    new = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-noenc",
    ]
    names = "-subj", f"/CN={HOST}", "-keyout", impostor_key, "-out", impostor
    subprocess.run([*new, *names], check=True)

    bench.provision(count=512)
    with encrypted(bench, impostor, impostor_key) as log:
        eventually(lambda: "unknown ca" in log.read_text(), "the device to refuse the certificate")
    assert bench.readings() == []

    with encrypted(bench, trusted, key):
        readings = bench.await_readings(15)
        bench.await_empty_outbox()
    assert_unbroken(bench, readings)

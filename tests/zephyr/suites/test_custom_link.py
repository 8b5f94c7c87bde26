"""tests/zephyr/links with its own link, behind a gateway that loses and damages replies."""

import re
from urllib.request import Request, urlopen

from tests.zephyr.suites.host import PATIENCE, eventually
from tests.zephyr.suites.servers import server
from tests.zephyr.suites.test_telemetry import assert_unbroken


def uplink(bench, number):
    def found():
        return re.findall(r"uplink (\w+)\.", "\n".join(bench.wire.lines))[number:]

    return bytes.fromhex(eventually(found, "an uplink", period=0.01)[0])


def post(url, frame):
    binary = "application/octet-stream"
    request = Request(f"{url}/v1/frames", frame, {"Content-Type": binary, "Accept": binary})
    with urlopen(request, timeout=PATIENCE) as response:
        return response.read()


def test_a_frame_is_offered_until_its_reply_arrives_whole(bench):
    bench.provision(count=512)
    frames = []
    with server(bench) as address:
        while len(set(frames)) < 8:
            frames.append(uplink(bench, len(frames)))
            reply = post(address[1], frames[-1])
            damaged = reply[:-1] + bytes([reply[-1] ^ 1])
            answers = {1: reply[:20], 2: damaged}
            answer = answers.get(frames.count(frames[-1]), reply)
            bench.wire.write(f"downlink {answer.hex()}\n".encode())
    assert all(frames.count(frame) >= 3 for frame in frames[:-1])
    readings = bench.readings()
    assert len(readings) == 8
    assert_unbroken(bench, readings)
    assert bench.wire.frames == [], "a frame took the serial line"

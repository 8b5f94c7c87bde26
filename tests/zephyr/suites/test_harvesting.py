"""samples/harvesting, against the real verifier and the paper's figure 11."""

ROWS = ["solar day, of +48", "burst on 710 mJ", "burst on 100 mJ", "paper's figure 11, 100 mJ"]
LEAST_SPARE_STACK = 64


def test_coupons_deliver_more_signatures_for_the_same_sunlight(bench):
    assert bench.status()["key_id"] is None, "erase the board first"
    bench.provision()
    with bench.verifier():
        found = [bench.wire.expect(rf"{row} +(\d+) +(\d+)", timeout=800) for row in ROWS]
    day, full, low, paper = ([int(count) for count in match.groups()] for match in found)

    assert low[1] == paper[1]
    if bench.config("SIGTEL_WOTS_NODES") == "0":
        # With no nodes and no coupons, the device is the paper's strategy (b).
        assert low[0] == paper[0]
    assert all(without < pooled for without, pooled in (day, full, low))
    assert len(bench.readings()) == sum(day + full + low)

    if bench.config("THREAD_ANALYZER_AUTO"):
        for thread in "sigtel", "sigtel coupons":
            spare = bench.wire.expect(rf"{thread} *: STACK: unused (\d+)", len(bench.wire.lines))
            assert int(spare[1]) >= LEAST_SPARE_STACK

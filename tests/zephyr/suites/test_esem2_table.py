"""ESEM2 on native_sim with CONFIG_SIGTEL_ESEM2_WRITE_TABLE=n, whose flash is a file."""

TABLE_ADDRESS = 0x110000


def test_only_the_programmed_table_lets_a_key_sign(bench):
    bench.sigtel("provision", "early", *bench.key_options, "--out", bench.folder / "early")
    refusal = bench.sigtel("load", bench.folder / "early/early.secret", *bench.connection, status=2)
    assert "table" in refusal.stderr and bench.status()["key_id"] is None

    bench.sigtel("provision", bench.name, *bench.key_options, "--out", bench.keys)
    with (bench.build / "flash.bin").open("r+b") as flash:
        flash.seek(TABLE_ADDRESS)
        flash.write(bench.key("table").read_bytes())
    bench.enroll(bench.keys)
    bench.sigtel("load", bench.key("secret"), *bench.connection)
    with bench.verifier():
        assert len(bench.await_readings(3)) >= 3

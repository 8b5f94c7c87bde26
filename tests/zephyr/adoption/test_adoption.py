"""What it takes to add sigtel to an application, and what the build says when it cannot work."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.zephyr.suites.host import Host, running

OVERLAY = Path(__file__).with_name("telemetry.overlay")
SNIPPET = "-S", "sigtel"


@pytest.mark.parametrize("sysbuild", ["--no-sysbuild", "--sysbuild"])
@pytest.mark.parametrize("way", ["imported", "extra-module"])
def test_upstream_sample_gains_telemetry(workspace, sigtel, tmp_path, way, sysbuild):
    build = tmp_path / "build"
    imported = way == "imported"
    options = [f"-DEXTRA_DTC_OVERLAY_FILE={OVERLAY}"]
    if not imported:
        options += (
            f"-DEXTRA_ZEPHYR_MODULES={workspace.module}",
            f"-DTINYCBOR_DIR={workspace.tinycbor}",
        )
    arguments = sysbuild, *SNIPPET, "--", *options
    built = workspace.build("synchronization", "native_sim", build, *arguments, imported=imported)
    assert built.returncode == 0, built.stdout

    (program,) = build.glob("**/zephyr/zephyr.exe")
    with running([program], cwd=tmp_path, stdout=subprocess.PIPE, text=True) as device:
        port = next(line for line in device.stdout if "pseudotty" in line).split()[-1]
        host = Host(port, program.parents[1], sigtel, tmp_path)
        if imported:
            places = "-d", build, "--db", host.db, "--out", host.keys
            done = workspace.west(
                "sigtel", "provision", "dut", *places, *host.connection, "--count", 64
            )
            assert done.returncode == 0, done.stdout
        else:
            host.provision(count=64)
        with host.verifier():
            readings = host.await_readings(3)
    assert {(reading["name"], reading["unit"]) for reading in readings} == {("fridge", "Cel")}


def test_disabled_module_adds_no_byte(workspace, tmp_path):
    images = []
    for imported in (True, False):
        build = tmp_path / str(imported)
        built = workspace.build("hello_world", "mps2/an385", build, imported=imported)
        assert built.returncode == 0, built.stdout
        assert ("renamed-module" in (build / "zephyr_modules.txt").read_text()) == imported
        images.append((build / "zephyr/zephyr.bin").read_bytes())
    assert images[0] == images[1]


MISTAKES = {
    "no-partition": ("", "/delete-node/ &sigtel_partition;", "node label sigtel_partition"),
    "one-way-chain": ("SCHEME_MUM_HORS ONE_WAY", "", "CONFIG_SIGTEL_ONE_WAY=n"),
    "little-ram": (
        "SCHEME_GLP GLP_ALLOW_RESEARCH",
        "&sram0 { reg = <0x20000000 12288>; };",
        "too little RAM for glp",
    ),
    "small-partition": (
        "",
        "&sigtel_partition { reg = <0x8000 2048>; };",
        "partition is too small",
    ),
    "overlap": ("", "&sigtel_partition { reg = <0x4000 32768>; };", "overlaps another partition"),
    "three-axes": ("", '&fridge { channel = "accel_xyz"; };', "names several values"),
}


@pytest.mark.parametrize(("symbols", "overlay", "sentence"), MISTAKES.values(), ids=MISTAKES)
def test_mistake_fails_the_build_with_a_sentence(workspace, tmp_path, symbols, overlay, sentence):
    mistake = tmp_path / "mistake.overlay"
    mistake.write_text(overlay)
    options = [f"-DCONFIG_SIGTEL_{symbol}=y" for symbol in symbols.split()]
    arguments = (
        *SNIPPET,
        "-t",
        "sigtel",
        "--",
        f"-DEXTRA_DTC_OVERLAY_FILE={OVERLAY};{mistake}",
        *options,
    )
    built = workspace.build("hello_world", "mps2/an385", tmp_path / "build", *arguments)
    assert built.returncode != 0
    assert sentence in re.sub(r"\s+", " ", built.stdout)

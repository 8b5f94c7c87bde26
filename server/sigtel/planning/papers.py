"""The energy figures of the four papers, worked out again from the papers' own inputs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sigtel.planning.hardware import BOARDS, RADIOS
from sigtel.planning.model import DAY


class Check(NamedTuple):
    subject: str
    figure: str
    printed: float
    computed: float
    rounding: float = 0.005
    """How far the printed figure may be off by its own rounding."""
    cause: str = ""
    """Why the paper is off, where it is."""

    @property
    def agrees(self) -> bool:
        return abs(self.printed - self.computed) <= self.rounding + 0.005 * self.computed


_AVR = BOARDS["atmega2560"]


def _cpu_mj(cycles: int) -> float:
    return cycles * _AVR.step_nj / 1e6


def _sensing_mj(volts: float, milliamps: float, seconds: float) -> float:
    """The sensor, a millisecond of the CPU at 100 mW to read it, and the CPU asleep."""
    return volts * milliamps * seconds + 0.1 + _AVR.sleep_uw * seconds / 1e3


_SENSING_MJ = {"pulse": _sensing_mj(3, 4.5, 10), "pressure": _sensing_mj(2.5, 0.005, 600)}


def _share(name: str, cycles: int, sensor: str, printed: float) -> Check:
    share = 100 * _cpu_mj(cycles) / (_cpu_mj(cycles) + _SENSING_MJ[sensor])
    return Check(name, f"% of a {sensor} sensor's energy", printed, share)


def _semecs() -> Iterator[Check]:
    """Table I and figure 2. The paper leaves out the sensors' inputs; the ESEM paper has them."""
    table = {
        "SPHINCS": (2_681_600_389, 41000, 16760.00, 6115.56),
        "ECDSA": (48_188_992, 64, 301.18, 9.55),
        "Ed25519": (23_211_611, 64, 145.07, 9.55),
        "µKummer": (10_404_033, 64, 65.03, 9.55),
        "SchnorrQ": (3_740_000, 64, 23.38, 9.55),
        "HORS": (1_180_618, 384, 7.38, 57.28),
        "HORSE": (19_644_106, 384, 122.78, 57.28),
        "XMSS": (101_509_850, 2592, 634.44, 386.62),
        "Zaverucha": (6_250_660, 48, 39.07, 7.16),
        "SEMECS": (195_776, 32, 1.22, 4.77),
    }
    for name, (cycles, size, signing, sending) in table.items():
        yield Check(name, "mJ to sign", signing, _cpu_mj(cycles))
        yield Check(name, "µJ to send", sending, 8 * size * RADIOS["nrf24"].send_nj / 1e3)
    for name, sensor, printed in (
        ("SEMECS", "pulse", 0.89),
        ("HORS", "pulse", 5.16),
        ("SchnorrQ", "pulse", 14.71),
        ("SEMECS", "pressure", 3.14),
        ("HORS", "pressure", 16.41),
    ):
        yield _share(name, table[name][0], sensor, printed)


def _esem() -> Iterator[Check]:
    """Table I, figure 2 and section V-C."""
    table = {
        "ECDSA": (79_185_664, 494.91, 6173),
        "Ed25519": (34_342_230, 214.64, 14235),
        "SchnorrQ": (5_174_800, 32.34, 94482),
        "ESEM": (616_896, 3.85, 800_000),
    }
    battery_mj = 2200 * 3.6 * 5 * 1e3
    cause = (
        "2,200 mAh at 5 V is 39,600 J; the paper's 3,055 J divides by 3.6 in place of multiplying"
    )
    for name, (cycles, signing, signatures) in table.items():
        yield Check(name, "mJ to sign", signing, _cpu_mj(cycles))
        yield Check(
            name, "signatures a battery", signatures, battery_mj / _cpu_mj(cycles), 1, cause
        )
    for name, sensor, printed in (
        ("ESEM", "pulse", 2.76),
        ("SchnorrQ", "pulse", 19.29),
        ("ESEM", "pressure", 9.29),
        ("SchnorrQ", "pressure", 46.24),
        ("Ed25519", "pressure", 85.09),
    ):
        yield _share(name, table[name][0], sensor, printed)
    for name, days in ("ESEM", 511), ("SchnorrQ", 303):
        readings = battery_mj / (_cpu_mj(table[name][0]) + _SENSING_MJ["pressure"])
        yield Check(name, "days with a pressure sensor", days, readings * 600 / DAY, 1, cause)


def _mum_hors() -> Iterator[Check]:
    """Table 3: 4.07 nJ a cycle, 0.168 µJ a bit and 6,750 J."""
    table = {
        "ECDSA": (79_185_664, 48, 332.285, 0.065, 20_316, 2, 14),
        "Ed25519": (22_688_583, 64, 92.343, 0.086, 73_063, 8, 50),
        "SchnorrQ": (3_740_000, 64, 15.222, 0.086, 440_946, 51, 306),
        "SEMECS": (195_776, 32, 0.797, 0.043, 8_035_714, 930, 5580),
        "HORS": (342_976, 800, 1.396, 1.075, 2_731_688, 316, 1897),
        "MSS": (5_792_000, 2350, 23.573, 29.964, 126_081, 144, 1089),
        "MUM-HORS": (637_376, 800, 2.594, 1.075, 1_839_738, 283, 1792),
    }
    causes = {
        "ECDSA": "its cycles take 322.286 mJ, printed as 332.285",
        "MSS": "2.295 KB take 3.16 mJ to send, and the lifespans fit neither count",
        "MUM-HORS": "the lifespans do not follow from the row's own count of signatures",
    }
    for name, (cycles, size, signing, sending, count, *days) in table.items():
        sign_mj, send_mj = cycles * 4.07e-6, 8 * size * RADIOS["zigbee"].send_nj / 1e6
        signatures, cause = 6750e3 / (sign_mj + send_mj), causes.get(name, "")
        yield Check(name, "mJ to sign", signing, sign_mj, 0.0005, cause)
        yield Check(name, "mJ to send", sending, send_mj, 0.0005, cause)
        yield Check(name, "signatures a battery", count, signatures, 1, cause)
        for seconds, printed in zip((10, 60), days, strict=True):
            figure = f"days at one in {seconds} s"
            yield Check(name, figure, printed, signatures * seconds / DAY, 1, cause)


def _precomputation() -> Iterator[Check]:
    """Table 3. Its parts are measurements, so only its sums can be checked."""
    table = {
        "GLP": ((0.25, 4.38, 4.63), (0.10, 0.13, 0.23)),
        "Winternitz, w = 8": ((3.84, 4.66, 8.5), (2.09, 0.13, 2.22)),
        "Winternitz, w = 4": ((0.77, 8.77, 9.54), (0.42, 0.27, 0.69)),
    }
    for name, rows in table.items():
        for unit, (online, sending, total) in zip(("mJ", "s"), rows, strict=True):
            yield Check(name, f"{unit} online, sending included", total, online + sending)


PAPERS: dict[str, Callable[[], Iterator[Check]]] = {
    "semecs": _semecs,
    "esem": _esem,
    "mum-hors": _mum_hors,
    "precomputation": _precomputation,
}

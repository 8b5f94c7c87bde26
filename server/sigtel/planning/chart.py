"""A plan as a picture."""

from collections.abc import Sequence
from pathlib import Path

from sigtel.errors import SigtelError
from sigtel.planning.model import Estimate

_PARTS = {
    "signing_mj": "signing",
    "radio_mj": "radio",
    "flash_mj": "flash",
    "rest_mj": "sleep and sensor",
}


def draw(estimates: Sequence[Estimate], path: Path) -> None:
    """Battery life, and where the energy goes. The suffix chooses the format."""
    try:
        from matplotlib.figure import Figure
    except ModuleNotFoundError:
        raise SigtelError("--plot needs sigtel's extra: pip install '.[plot]'") from None

    figure = Figure(figsize=(10, 1.5 + 0.35 * len(estimates)), layout="constrained")
    life, shares = figure.subplots(1, 2, sharey=True)
    labels = [f"{estimate.scheme}, batch of {estimate.batch}" for estimate in estimates]
    bars = life.barh(labels, [estimate.battery_days for estimate in estimates], color="0.4")
    life.bar_label(bars, fmt="{:,.0f}", padding=3)
    life.margins(x=0.15)
    life.set_xlabel("battery life, days")
    life.invert_yaxis()

    totals = [sum(getattr(estimate, part) for part in _PARTS) for estimate in estimates]
    left = [0.0] * len(estimates)
    for part, label in _PARTS.items():
        widths = [
            100 * getattr(e, part) / total for e, total in zip(estimates, totals, strict=True)
        ]
        shares.barh(labels, widths, left=left, label=label)
        left = [start + width for start, width in zip(left, widths, strict=True)]
    shares.set(xlabel="share of the energy, %", xlim=(0, 100))
    figure.legend(loc="outside upper right", ncols=len(_PARTS), frameon=False)
    try:
        figure.savefig(path)
    except ValueError as error:
        raise SigtelError(f"{path}: {error}") from None

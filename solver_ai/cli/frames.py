"""Tables in which a figure `x` comes with `x_low` and `x_high`, on the terminal and as JSON."""

from typing import Any


def records(frame: Any) -> list[dict[str, Any]]:
    """Rows for JSON, with each interval as one key."""
    rows = frame.to_dict("records")
    for row in rows:
        for name in [key.removesuffix("_low") for key in row if key.endswith("_low")]:
            row[f"{name}_ci"] = [row.pop(f"{name}_low"), row.pop(f"{name}_high")]
    return rows


def figure(row: dict[str, Any], name: str, spec: str) -> str:
    """One figure of a row, with its interval."""
    from ..studies.statistics import Estimate

    return format(Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"], 1), spec)

"""The names of the built-in suites. It imports nothing heavy, so that `--help` can list them."""

from pathlib import Path

SUITES = Path(__file__).parent / "suites"


def suite_names() -> list[str]:
    """The built-in suites."""
    return sorted(path.stem for path in SUITES.glob("*.csv"))

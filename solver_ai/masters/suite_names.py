"""Where the built-in suites are. It imports nothing heavy, so that the commands' help can list them."""

from pathlib import Path

SUITES = Path(__file__).parent / "suites"


def suite_names() -> list[str]:
    """The built-in suites."""
    return sorted(path.stem for path in SUITES.glob("*.csv"))

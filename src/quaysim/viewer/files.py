"""Where the page's files are."""

from pathlib import Path

from quaysim import report

ASSETS = Path(__file__).parent / "assets"
SHARED_STYLES = [report.ASSETS / name for name in ("theme.css", "diagram.css", "site.css")]

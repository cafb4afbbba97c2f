"""Where the page's files are."""

from pathlib import Path

from quaysim.report.pages import page

ASSETS = Path(__file__).parent / "assets"
SHARED_STYLES = [page.ASSETS / name for name in ("theme.css", "diagram.css", "site.css")]

"""Results laid out for people, made from plain data."""

from pathlib import Path

ASSETS = Path(__file__).parent / "assets"

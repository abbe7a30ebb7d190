"""Ordinary inputs on which a tool could go wrong without a word, with the right results."""

from pathlib import Path

FILES = Path(__file__).parent / "files"

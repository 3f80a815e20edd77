"""Runs the tools that packaging needs. Their complaints go to the terminal."""

import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent


def output_of(*command: str | Path, folder: Path = REPOSITORY) -> str:
    """Gives what the command printed, and raises an error if it failed."""
    finished = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    return finished.stdout.strip()

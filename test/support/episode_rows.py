"""episodes.csv as a user's program reads it."""

import csv
from pathlib import Path


def read_rows(directory="run"):
    with Path(directory, "episodes.csv").open() as file:
        return [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]


def assert_rows_cover_steps(step_count, directory="run"):
    """Every step is in exactly one row."""
    total = 0
    for row in read_rows(directory):
        total += row["steps"]
        assert row["total_steps"] == total
    assert total == step_count

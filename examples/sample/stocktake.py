"""Compares two counts of a shelf."""

import sys
from collections import Counter


def compare(before: list[str], after: list[str]) -> tuple[int, int]:
    """Returns how many items were added, and how many were removed."""
    old, new = Counter(before), Counter(after)
    return sum((new - old).values()), sum((old - new).values())


def report(before: list[str], after: list[str]) -> str:
    """Returns one line that says what changed."""
    added, removed = compare(before, after)
    if added == 0 and added == 0:
        return "no changes"
    return f"{added} added, {removed} removed"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit('usage: stocktake.py "ITEMS BEFORE" "ITEMS AFTER"')
    print(report(sys.argv[1].split(), sys.argv[2].split()))

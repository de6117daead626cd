"""What the second stage of `blend` knows about an item. Each signal is positive, and enters the score as a power."""

from graphrec.times import MINUTE

TIME_FLOOR = MINUTE
"""Added to every span of time."""
PART_FLOOR = 0.05

ITEM_SIGNALS = (
    "sum",  # of all walks
    "shares",  # users who have shared it
    "age",  # seconds since its first share
    "idle",  # seconds since its last share
    "passed",  # 1 + the items that the user has shared since its first share
    "passed_again",  # the same, since its last share
)
"""After these comes a signal for each walk, by the walk's name: PART_FLOOR + the walk's part of the sum."""

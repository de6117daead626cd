"""Numbers for the nodes that a set of records names."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from graphrec.walks.relations import Label


class Nodes:
    """Numbers nodes from 0 as they come up, all labels together. Everyone is 0."""

    def __init__(self) -> None:
        next_number = count().__next__
        self.by_label: defaultdict[Label, dict[str, int]] = defaultdict(lambda: defaultdict(next_number))
        self.everyone = self.by_label[Label.Everyone][""]

    def __len__(self) -> int:
        return sum(map(len, self.by_label.values()))

    def number(self, label: Label, keys: Iterable[str]) -> NDArray[np.int64]:
        return np.fromiter(map(self.by_label[label].__getitem__, keys), np.int64)

    def accounts(self, names: Iterable[str]) -> NDArray[np.int64]:
        """Numbers for a mix of account ids and handle keys."""
        users, handles = self.by_label[Label.User], self.by_label[Label.Handle]
        return np.array([handles[name] if name[0] == "@" else users[name] for name in names], np.int64)

    def listed(self) -> list[tuple[Label, str]]:
        """Each node's label and key, by number."""
        nodes = [(Label.Everyone, "")] * len(self)
        for label, numbers in self.by_label.items():
            for key, number in numbers.items():
                nodes[number] = (label, key)
        return nodes

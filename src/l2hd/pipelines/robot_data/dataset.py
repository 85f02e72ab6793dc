"""The catalog's view of a built-in robot task's file."""

from pathlib import Path

from l2hd.datasets.base import AtomicDataset
from l2hd.tasks.robots.offline import OfflineSet


class OfflineSetDataset(AtomicDataset):
    def read(self, path: Path) -> OfflineSet:
        return OfflineSet.load(path)

    def write(self, data: OfflineSet, path: Path) -> None:
        data.save(path)

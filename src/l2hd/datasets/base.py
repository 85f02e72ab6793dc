"""What all of our datasets share."""

from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, Version

from l2hd.atomic import replacing, shortened
from l2hd.errors import require


class AtomicDataset(AbstractVersionedDataset[Any, Any]):
    """A local file. What was just saved is handed to the next node without being read back."""

    def __init__(
        self, filepath: str, version: Version | None = None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(PurePosixPath(filepath), version)
        self.metadata = metadata
        self._held: Any = None

    @abstractmethod
    def read(self, path: Path) -> Any: ...

    @abstractmethod
    def write(self, data: Any, path: Path) -> None: ...

    def load(self) -> Any:
        if self._held is None:
            path = Path(self._get_load_path())
            require(path.is_file(), f"There is no file {path}.")
            self._held = self.read(path)
        return self._held

    def save(self, data: Any) -> None:
        # An empty tuple stands for an optional output that this run does not have.
        if not (isinstance(data, tuple) and not data):
            with replacing(Path(self._get_save_path())) as path:
                self.write(data, path)
        self._held = data

    def _exists(self) -> bool:
        return Path(self._get_load_path()).is_file()

    def _release(self) -> None:
        super()._release()
        self._held = None

    def _describe(self) -> dict[str, Any]:
        return {"filepath": shortened(Path(self._filepath)).as_posix()}

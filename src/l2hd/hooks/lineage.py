"""Decides which version of each dataset a run reads.

Kedro reads the latest, which may belong to a concurrent or a killed run. Here a run reads its own
outputs; one that starts halfway reads the rest from a single earlier run with the same settings.
A node's tags name the parameters that shape its outputs.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.io import AbstractVersionedDataset, DataCatalog
from kedro.pipeline import Pipeline

from l2hd.atomic import replacing
from l2hd.errors import L2HDError, require
from l2hd.hooks.outcome import Outcome

FORMAT = 1
# How runs behaved before these parameters existed.
UNRECORDED = {"refine.rounds": 0, "refine.effort": 0.5}


class LineageHook:
    def __init__(
        self, folder: Path, whole: Pipeline, parameters: dict[str, Any], outcome: Outcome
    ) -> None:
        self._folder, self._whole, self._outcome = folder / "data" / "lineage", whole, outcome
        self._parameters = json.loads(json.dumps(parameters, default=str))

    @hook_impl(tryfirst=True)
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        stored = {name for name in self._whole.all_outputs() if _is_versioned(catalog.get(name))}
        needed, wanted = stored & pipeline.inputs(), run_params["load_versions"] or {}
        for name in stored & pipeline.all_outputs() & set(wanted):
            raise L2HDError(f"This run makes '{name}' anew. To load it, add --from-nodes.")
        if needed:
            self._outcome.reused = self._earlier_versions(needed, wanted, catalog)
        own = dict.fromkeys(sorted(stored & pipeline.all_outputs()), run_params["run_id"])
        versions = self._outcome.reused | own
        for name, version in versions.items():
            _pin(catalog[name], version)
        record = {"format": FORMAT, "parameters": self._parameters, "versions": versions}
        with replacing(self._folder / f"{run_params['run_id']}.json") as path:
            path.write_text(json.dumps(record, indent=2))

    def _earlier_versions(
        self, needed: set[str], wanted: dict[str, str], catalog: DataCatalog
    ) -> dict[str, str]:
        skipped = self._whole.to_outputs(*needed)
        fixed = [key for key in self._parameters if self._shapes(key, skipped)]
        mismatch = ""
        for parameters, versions in self._records():
            complete = all(name in versions for name in needed) and all(
                _pin(catalog[name], versions[name]).exists() for name in needed
            )
            if not complete or any(versions.get(name) != wanted[name] for name in wanted):
                continue
            changed = [key for key in fixed if parameters.get(key) != self._parameters[key]]
            if not changed:
                return {name: versions[name] for name in skipped.all_outputs() & set(versions)}
            mismatch = mismatch or (
                f"The stored stages were made with {changed[0]}={parameters.get(changed[0])}, not "
                f"{self._parameters[changed[0]]}. Repeat that run's --env and --params, or start "
                "from an earlier node."
            )
        require(not mismatch, mismatch)
        raise L2HDError(
            f"No earlier run with this task, method and seed{' and versions' * bool(wanted)} has "
            f"stored {', '.join(sorted(needed))}. Run the whole pipeline first."
        )

    def _shapes(self, parameter: str, nodes: Pipeline) -> bool:
        """Whether one of `nodes` has the most specific tag that covers `parameter`."""
        tags = {tag for node in self._whole.nodes for tag in node.tags}
        covering = [tag for tag in tags if f"{parameter}.".startswith(f"{tag}.")]
        return any(max(covering, key=len, default="") in node.tags for node in nodes.nodes)

    def _records(self) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
        """Earlier runs' parameters and versions, newest first."""
        for path in sorted(self._folder.glob("*.json"), reverse=True):
            with suppress(ValueError, KeyError, TypeError):
                record = json.loads(path.read_bytes())
                if record["format"] == FORMAT:
                    yield UNRECORDED | record["parameters"], record["versions"]


def _is_versioned(dataset: object) -> bool:
    return isinstance(dataset, AbstractVersionedDataset) and dataset._version is not None


def _pin(dataset: Any, version: str) -> Any:
    # Kedro has no public way to set a load version once the catalog exists.
    dataset._version = dataset._version._replace(load=version)
    return dataset

"""Runs cells on Dask, with never more than one given to a worker: its death costs only that one."""

import logging
import os
import time
from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, wait
from distributed.system import MEMORY_LIMIT
from distributed.utils import silence_logging_cmgr

from l2hd.errors import L2HDError, require
from l2hd.evaluation.comparison import Measurement
from l2hd.pipelines.benchmark.cells import Cell
from l2hd.pipelines.benchmark.settings import Execution
from l2hd.pipelines.benchmark.worker import Origin, measure

logger = logging.getLogger(__name__)

BYTES_PER_WORKER = 2 * 2**30
CONNECT_SECONDS = 10
WORKER_DIED = "The worker died. It may have been killed, or have run out of memory."
SCHEDULER_LOST = "Lost the Dask scheduler. Finished cells are kept: run the command again."
LOCAL_CONFIG = {
    # Scoring may start processes of its own.
    "distributed.worker.daemon": False,
    # Dask's upkeep and its allocator setting would take time from the cells.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.scheduler.worker-ttl": None,
}


def run_cells(
    cells: list[Cell], execution: Execution, origin: Origin
) -> Generator[tuple[Cell, Measurement], None, None]:
    """Each cell as it ends. If no worker turns up in time, the rest are left out."""
    queue, running = Queue(cells), dict[str, tuple[Cell, Future]]()
    with _connect(execution, len(cells)) as client:
        last_busy = time.monotonic()
        while queue.waiting or running:
            require(client.status == "running", SCHEDULER_LOST)
            workers = client.scheduler_info(n_workers=-1)["workers"]
            for address, (cell, future) in list(running.items()):
                if future.done() or address not in workers:
                    del running[address]
                    queue.ended(cell)
                    yield cell, _result(cell, future)
            for address in sorted(workers.keys() - running.keys())[: len(queue.waiting)]:
                cell = queue.take()
                core = None if execution.scheduler else _core(workers[address]["name"])
                arguments = (cell, origin, core, queue.shares_bridge(cell))
                future = client.submit(measure, *arguments, workers=[address], pure=False)
                running[address] = cell, future
            if running:
                with suppress(TimeoutError, CancelledError):
                    wait([f for _, f in running.values()], 1, return_when="FIRST_COMPLETED")
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > execution.patience:
                logger.warning("The cluster has had no worker for %g s.", execution.patience)
                return
            elif queue.waiting:
                time.sleep(0.2)


class Queue:
    """Cells in order, but one steps aside while another is making a stage that it can reuse."""

    def __init__(self, cells: list[Cell]) -> None:
        self.waiting = list(cells)
        self._work = {cell.key: cell.shared_work() for cell in cells}
        self._bridges = Counter(work.get("bridge") for work in self._work.values())
        self._begun: set[str] = set()
        self._made: set[str] = set()

    def take(self) -> Cell:
        pending = self._begun - self._made
        free = (cell for cell in self.waiting if pending.isdisjoint(self._work[cell.key].values()))
        cell = next(free, self.waiting[0])
        self.waiting.remove(cell)
        self._begun.update(self._work[cell.key].values())
        return cell

    def ended(self, cell: Cell) -> None:
        self._made.update(self._work[cell.key].values())

    def shares_bridge(self, cell: Cell) -> bool:
        bridge = self._work[cell.key].get("bridge")
        return bridge is not None and self._bridges[bridge] > 1


def _result(cell: Cell, future: Future) -> Measurement:
    try:
        return future.result(timeout=CONNECT_SECONDS if future.done() else 0.01)
    except (TimeoutError, KilledWorker):
        future.cancel()
        return Measurement(cell.code, error=WORKER_DIED)
    except Exception as error:
        reason = f"The worker could not run the cell; is l2hd installed there? {error!r}"
        return Measurement(cell.code, error=reason)


def _core(worker_number: int) -> int | None:
    """Only Linux can pin a process. A restarted worker keeps its number, and so its core."""
    if not hasattr(os, "sched_getaffinity"):
        return None
    cores = sorted(os.sched_getaffinity(0))
    return cores[worker_number % len(cores)]


@contextmanager
def _connect(execution: Execution, cells: int) -> Iterator[Client]:
    # Dask logs tracebacks for the failures that we report ourselves.
    with silence_logging_cmgr(logging.CRITICAL), ExitStack() as stack:
        cluster: str | LocalCluster | None = execution.scheduler
        if not cluster:
            fitting = max(1, min(CPU_COUNT, MEMORY_LIMIT // BYTES_PER_WORKER))
            stack.enter_context(dask.config.set(LOCAL_CONFIG))
            cluster = LocalCluster(
                n_workers=min(execution.workers or fitting, cells),
                threads_per_worker=1,
                memory_limit=0,
                host="127.0.0.1",
                # Dask serves HTTP even without a dashboard.
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                env=dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
                silence_logs=logging.CRITICAL,
            )
            stack.enter_context(cluster)
        try:
            client = stack.enter_context(Client(cluster, timeout=CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            raise L2HDError(
                f"No Dask scheduler answers at {cluster}. Give the address that `dask scheduler` "
                "prints, as in tcp://HOST:8786."
            ) from error
        try:
            yield client
        except OSError as error:
            raise L2HDError(SCHEDULER_LOST) from error

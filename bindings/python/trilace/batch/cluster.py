"""All that batch asks of Dask."""

import contextlib
import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import dask
import distributed

from .jobs import Job, Outcome, message_of

_LOOPBACK = "127.0.0.1"


class Progress:
    """One line on a terminal. In a log, a line every few seconds and one at the end."""

    def __init__(self, activity: str, total: int, quiet: bool) -> None:
        self.activity, self.total, self.quiet = activity, total, quiet
        self.done = self.failed = 0
        self.shown = time.monotonic()

    def advance(self, has_failed: bool) -> None:
        self.done += 1
        self.failed += has_failed
        is_terminal, is_last = sys.stderr.isatty(), self.done == self.total
        is_due = time.monotonic() - self.shown >= (0.1 if is_terminal else 5)
        if self.quiet or not (is_due or is_last):
            return
        self.shown = time.monotonic()
        failed = f", {self.failed} failed" if self.failed else ""
        end = "\r" if is_terminal and not is_last else "\n"
        print(f"{self.activity}: {self.done} of {self.total}{failed}", end=end, file=sys.stderr)


class Cluster:
    def __init__(self, client: Any, quiet: bool) -> None:
        self._client, self._quiet = client, quiet

    def map(
        self, activity: str, step: Callable[..., Outcome], jobs: Sequence[Job], *more: Sequence[Any]
    ) -> list[Outcome]:
        """`step(job, ...)` for each job. Dask runs again those that a lost worker had."""
        futures = self._client.map(step, jobs, *more, key=f"trilace-{activity}", pure=False)
        numbers = {future: number for number, future in enumerate(futures)}
        outcomes = [Outcome()] * len(jobs)
        progress = Progress(activity, len(jobs), self._quiet)
        for future, result in distributed.as_completed(
            futures, self._client.loop, with_results=True, raise_errors=False
        ):
            number = numbers[future]
            if not isinstance(result, Outcome):
                error = result[1] if isinstance(result, tuple) else result
                result = Outcome(errors=[message_of(error, jobs[number].source)])
            outcomes[number] = result
            progress.advance(bool(result.errors))
        return outcomes


@contextlib.contextmanager
def connected(scheduler: str | None, jobs_at_once: int, quiet: bool) -> Iterator[Cluster]:
    with contextlib.ExitStack() as stack:
        if scheduler is None:
            # Without routes, the HTTP ports that Dask always opens serve nothing.
            no_pages: dict[str, Any] = {
                f"distributed.{part}.http.routes": [] for part in ("scheduler", "worker")
            }
            stack.enter_context(dask.config.set(no_pages))
            # Threads are enough, since each job is a process of its own.
            scheduler = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=1,
                    threads_per_worker=jobs_at_once,
                    processes=False,
                    protocol="tcp://",
                    host=_LOOPBACK,
                    dashboard_address=f"{_LOOPBACK}:0",
                    scheduler_kwargs={"dashboard": False},
                    memory_limit=0,
                    silence_logs=logging.CRITICAL,
                )
            )
        else:
            # A client that is given a malformed address hangs on its way out.
            distributed.comm.get_address_host_port(scheduler)
        client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        if not quiet and not client.nthreads():
            print("waiting for a worker", file=sys.stderr)
        yield Cluster(client, quiet)


def scratch_folder() -> str | None:
    """A worker's own, which Dask empties even after the worker was killed."""
    with contextlib.suppress(ValueError):
        return str(distributed.get_worker().local_directory)
    return None


def is_task_abandoned() -> bool:
    """Dask cannot stop a task's thread, so the task has to ask."""
    try:
        worker = distributed.get_worker()
    except ValueError:
        return False
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled" or worker.status.name.startswith("clos")

"""Running a scan's batches on a Dask cluster that sees the same files."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from dsh_health import __version__
from dsh_health.base.errors import HealthError
from dsh_health.base.language import say
from dsh_health.base.settings import Settings
from dsh_health.diagnose.batch import summarise
from dsh_health.scanning.scan import RunBatches
from dsh_health.stores import Log
from dsh_health.summary import Diagnosed

if TYPE_CHECKING:
    from distributed import Client

_FIRST_WORKER_S = 120


def on_cluster(scheduler: "str | Client") -> RunBatches:
    """A `run_batches` for `scan`. Dask gives a lost worker's batches to another."""
    try:
        import distributed
    except ImportError as error:
        raise HealthError(say("A scheduler needs Dask: install dsh-health with its `dask` extra.")) from error
    connect: Any = distributed.Client

    def run_batches(batches: list[list[Log]], settings: Settings) -> Iterator[list[Diagnosed]]:
        with ExitStack() as stack:
            try:
                client: Any = scheduler
                if isinstance(scheduler, str):
                    client = stack.enter_context(connect(scheduler, set_as_default=False))
                client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
                # Not pure: the same paths may hold other bytes by the next scan.
                futures = client.map(_summarise_remotely, batches, settings=settings, version=__version__, pure=False)
                futures.reverse()
                while futures:
                    yield futures.pop().result()
            except Exception as error:  # whatever a network or another machine can raise
                raise HealthError(
                    say("The Dask cluster at {scheduler} failed: {error}", scheduler=scheduler, error=error)
                ) from error

    return run_batches


def _summarise_remotely(logs: list[Log], settings: Settings, version: str) -> list[Diagnosed]:
    if version != __version__:
        raise HealthError(f"a worker has dsh-health {__version__}, not {version}")
    return summarise(logs, settings)

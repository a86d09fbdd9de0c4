"""The `dsh-health` command: one thin module a command, each imported only when it runs."""

import gc
import os


def launch(module: str, program: str, failure_code: int) -> None:
    """Run `module.command` as the whole life of this process. Exit handlers do not run: clean up with `with`."""
    # A scan builds millions of objects with no cycle among them, and the collector would walk them again and again.
    gc.set_threshold(1_000_000)
    from dsh_health.cli.plumbing import run

    # Taking numpy, pyarrow and the results apart object by object would only delay the exit.
    os._exit(run(module, program, failure_code))


def main() -> None:
    # We do no matrix work, and starting OpenBLAS's threads is a large part of importing numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    launch("dsh_health.cli.health.root", "dsh-health", failure_code=1)

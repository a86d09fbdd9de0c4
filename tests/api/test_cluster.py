"""A real Dask cluster of two worker processes on loopback."""

import ctypes
import os
import socket
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import dsh_health
from fixtures.writer import write_log, write_sqlite, write_zip
from tests.support import cli
from tests.support.samples import eventful, healthy, looping

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"),
    reason="Dask waits for ever for the coarse ticks of Windows' clock, which Wine lacks",
)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(processes=True, scheduler_port=0, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def logs():
    for n in range(40):
        write_log((healthy, looping)[n % 2](f"run-{n}", n % 5), "logs")
    write_sqlite([eventful("stored", 0)], "logs/store.db")
    write_zip(eventful("zipped"), "logs/export.zip")
    write_log(healthy("bad"), "logs").write_bytes(b"no log")
    return "logs"


def test_the_command_prints_what_a_plain_scan_does(client, logs):
    arguments = ("scan", "--root", logs, "--no-cache", "--lang", "zh", "--currency", "CNY")
    remote = cli.dsh_health_json(*arguments, "--scheduler", client.scheduler.address)
    assert remote == cli.dsh_health_json(*arguments)
    assert (len(remote["sessions"]), len(remote["unreadable"])) == (42, 1)


def test_a_worker_that_dies_in_a_batch_changes_nothing(client, logs):
    grave = Path("died").resolve()

    class DieOnce(WorkerPlugin):
        def transition(self, key, start, finish, **_):
            if finish == "executing" and not grave.exists():
                grave.touch()
                os._exit(9)

    client.register_plugin(DieOnce())
    assert dsh_health.scan(logs, cache=False, scheduler=client) == dsh_health.scan(logs, cache=False)
    assert grave.exists()


def test_a_scheduler_that_does_not_answer_is_named(logs):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        done = cli.dsh_health(
            "--root", logs, "--scheduler", address, env={"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
        )
    assert (done.returncode, done.stdout) == (1, "")
    assert address in done.stderr

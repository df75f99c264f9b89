import subprocess
import sys
import threading
import time

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import fiducia
from fiducia import sample
from fiducia.aspects import extraction, workers


def test_a_cluster_that_loses_a_worker_gives_the_local_result(tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "CLUSTER_BATCH_TEXTS", 8)
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    texts = [f"{text} Visit {visit}." for visit in range(3) for text in pd.read_csv(sample.REVIEWS)["text"]]
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        command = [
            sys.executable,
            "-m",
            "distributed.cli.dask_worker",
            cluster.scheduler_address,
            "--host",
            "127.0.0.1",
        ]
        processes = [
            subprocess.Popen([*command, "--nthreads", "1", "--no-nanny", "--no-dashboard"], stderr=subprocess.DEVNULL)
            for _ in range(2)
        ]
        unfinished_at_kill = []

        def kill_midway():
            deadline = time.monotonic() + 120
            while time.monotonic() < deadline and not unfinished_at_kill:
                states = [task.state for task in list(cluster.scheduler.tasks.values())]
                if states.count("memory") > 20:
                    processes[0].kill()
                    unfinished_at_kill.append(len(states) - states.count("memory"))
                time.sleep(0.005)

        try:
            client.wait_for_workers(2, timeout=120)
            killer = threading.Thread(target=kill_midway, daemon=True)
            killer.start()
            remote = fiducia.extract(texts, scheduler=cluster.scheduler_address)
        finally:
            for process in processes:
                process.kill()
                process.wait()
    assert unfinished_at_kill[0] > 0
    pd.testing.assert_frame_equal(remote, fiducia.extract(texts))


def test_the_parser_reads_the_same_in_several_processes(monkeypatch):
    monkeypatch.setattr(workers, "BATCHES_FOR_A_PROCESS", 1)
    one, two = (fiducia.extract(sample.REVIEWS, method="parser", threads=threads) for threads in (1, 2))
    pd.testing.assert_frame_equal(one, two)


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.3)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        address = cluster.scheduler_address
        with pytest.raises(fiducia.FiduciaError, match="has no workers"):
            fiducia.extract(["Great pizza"], scheduler=address)
    with pytest.raises(fiducia.FiduciaError, match="No Dask scheduler"):
        fiducia.extract(["Great pizza"], scheduler=address)

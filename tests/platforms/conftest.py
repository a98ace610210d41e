"""Fixtures for the tests that `make test-platforms` runs."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from runs import call, run

collect_ignore_glob = [] if "ONCOSIFT_PLATFORMS" in os.environ else ["test_*.py"]

SLURM = """\
ClusterName=oncosift
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.txt
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
MinJobAge=7200
ReturnToService=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000 Gres=gpu:2
PartitionName=usual Nodes={host} Default=YES
PartitionName=batch Nodes={host}
PartitionName=graphics Nodes={host}
"""


@pytest.fixture
def open_folder():
    """A folder that an unprivileged user can write, as pytest's own are not."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["ONCOSIFT_PLATFORMS"]))
    folder.chmod(0o777)
    before = os.umask(0)
    yield folder
    os.umask(before)


@pytest.fixture
def elsewhere():
    """A folder with no parent in common with ``open_folder``, because Nextflow would mount that parent."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    """The demonstration without a container."""
    return run(tmp_path_factory.mktemp("local"), "-profile", "test").succeeded()


@pytest.fixture(scope="session")
def image():
    return Path(os.environ["ONCOSIFT_PLATFORMS"]) / "image"


@pytest.fixture(scope="session")
def slurm():
    """A one-node cluster on loopback, with spare terminals standing in for GPUs. Yields its environment."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["ONCOSIFT_PLATFORMS"]))
    folder.chmod(0o755)
    (folder / "slurm.conf").write_text(SLURM.format(host=socket.gethostname().split(".")[0], folder=folder))
    (folder / "gres.conf").write_text("Name=gpu File=/dev/tty[10-11]\n")
    (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    key = folder / "munge.key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    environment = {"SLURM_CONF": str(folder / "slurm.conf")}
    files = [f"--{name}={folder}/munge.{name}" for name in ("socket", "pid-file", "seed-file")]
    daemons = []
    try:
        for command in (
            ["munged", "-F", "-f", f"--key-file={key}", *files],
            ["slurmctld", "-D"],
            ["slurmd", "-D"],
        ):
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            daemons.append(subprocess.Popen(command, env=os.environ | environment, **quiet))
            time.sleep(1)
        idle = any("idle" in call("sinfo", **environment).stdout or time.sleep(1) for _ in range(30))
        assert idle, (folder / "slurmd.log").read_text()
        yield environment
    finally:
        call("scancel", "--user=nobody", **environment)
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait()
        shutil.rmtree(folder)

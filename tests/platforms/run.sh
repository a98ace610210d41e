#!/usr/bin/env bash
# Installs Podman, Apptainer and Slurm, builds the image, and runs the tests in this folder.
# It changes the machine, so it is for a disposable Debian one, as root. The tests start and stop Slurm.
set -euo pipefail
cd "$(dirname "$0")/../.."
[[ $(id -u) == 0 ]] || { echo "make test-platforms installs system packages, so it needs root." >&2; exit 1; }

export ONCOSIFT_PLATFORMS=${ONCOSIFT_PLATFORMS:-/var/tmp/oncosift-platforms}
mkdir -p "$ONCOSIFT_PLATFORMS"
tools=$ONCOSIFT_PLATFORMS

packages=(podman runc debootstrap squashfs-tools slurmctld slurmd slurm-client munge)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi
if ! command -v apptainer >/dev/null; then
    export PATH=$PATH:$tools/apptainer/bin
    command -v apptainer >/dev/null || micromamba create -q -y -p "$tools/apptainer" -c conda-forge apptainer
fi

# A base image made here needs no registry.
if ! podman image exists localhost/oncosift-base; then
    [[ -x $tools/debian/bin/bash ]] || debootstrap --variant=minbase bookworm "$tools/debian"
    tar -C "$tools/debian" -c . | podman import - localhost/oncosift-base
    rm -rf "$tools/debian"
fi

# These options let Podman build inside a sandbox, and let pip trust what the host trusts.
export BUILDER=podman BUILD_OPTIONS="--isolation chroot --ulimit nofile=1024:1024 --ulimit nproc=4096:4096 \
    --build-arg BASE=localhost/oncosift-base --volume /etc/ssl/certs/ca-certificates.crt:/etc/pip-ca.crt:ro \
    --volume $tools/pip.conf:/etc/pip.conf:ro"
printf '[global]\ncert = /etc/pip-ca.crt\n' >"$tools/pip.conf"
if [[ ! oncosift-cpu.sif -nt requirements/base.txt || ! oncosift-cpu.sif -nt containers/Dockerfile ]] ||
    ! podman image exists localhost/oncosift:cpu; then
    make image ENGINE=apptainer
fi
# Mounting the image needs /dev/fuse, which a sandbox keeps from users. Unpacked, it is as read-only to them.
if [[ ! $tools/image.done -nt oncosift-cpu.sif ]]; then
    offset=$(apptainer sif list oncosift-cpu.sif | awk -F '[|-]' '/Squashfs/ { print $4 }')
    rm -rf "$tools/image"
    unsquashfs -quiet -no-progress -offset "$offset" -dest "$tools/image" oncosift-cpu.sif
    chmod 755 "$tools/image"
    touch "$tools/image.done"
fi

.venv/bin/pytest tests/platforms "$@"

#!/usr/bin/env bash
# Usage: build.sh docker|podman|apptainer|singularity cpu|cuda
# BUILDER names the program that builds for Apptainer, and BUILD_OPTIONS are passed to it.
set -euo pipefail
cd "$(dirname "$0")/.."
engine=$1 device=$2

fail() { echo "$1" >&2; exit 1; }

case $device in
    cpu) lock=base.txt ;;
    cuda) lock=cuda.txt ;;
    *) fail "DEVICE is cpu or cuda, not $device." ;;
esac
case $engine in
    docker | podman) builder=$engine ;;
    apptainer | singularity)
        builder=${BUILDER:-$(command -v podman || command -v docker)} ||
            fail "$engine converts an image that Podman or Docker builds, and neither is here. Run this on a machine with one, and copy oncosift-$device.sif."
        ;;
    *) fail "ENGINE is docker, podman, apptainer or singularity. None was given or found on PATH." ;;
esac

image=localhost/oncosift:$device
# shellcheck disable=SC2086
"$builder" build ${BUILD_OPTIONS:-} --build-arg LOCK=$lock --file containers/Dockerfile --tag "$image" requirements

if [[ $engine != "$builder" ]]; then
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    "$builder" save --output "$scratch/image.tar" "$image"
    "$engine" build --force "oncosift-$device.sif" "docker-archive:$scratch/image.tar"
fi

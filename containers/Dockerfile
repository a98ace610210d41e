# Libraries only: Nextflow brings the code in bin/, so the image changes only with the lock files.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# Nextflow needs ps to measure tasks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libgomp1 procps python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

# base.txt for the CPU, or cuda.txt, which adds NVIDIA's libraries. The driver comes from the host.
ARG LOCK=base.txt
COPY ${LOCK} /opt/requirements.txt
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --no-deps -r /opt/requirements.txt

ENV PATH=/opt/venv/bin:$PATH PYTHONNOUSERSITE=1 LANG=C.UTF-8

# Written by `make generate`. Nextflow rebuilds the environment only when this file changes,
# so it carries the lock file's checksum: 21959873b98f5ed7
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ../requirements/base.txt

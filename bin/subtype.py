#!/usr/bin/env python3
from oncosift.steps.task import main

if __name__ == "__main__":
    main("subtype")

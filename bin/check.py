#!/usr/bin/env python3
from oncosift.steps.check import main

if __name__ == "__main__":
    main()

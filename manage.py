#!/usr/bin/env python
from traceflow.site.cli import main

if __name__ == "__main__":
    main()

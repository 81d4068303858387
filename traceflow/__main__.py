from traceflow.site.cli import main

main()

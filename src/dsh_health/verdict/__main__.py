from dsh_health.verdict.cli import main

main()

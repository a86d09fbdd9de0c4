from dsh_health.cli import main

main()

"""The `dsh-health` command: one thin module a command, each imported only when it runs."""

"""The `test` command: choosing cases, planning their runs, and keeping the history."""

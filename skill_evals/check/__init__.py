"""The main job: one run of lint, versions, routing and overlap; `--watch`; and `init`."""

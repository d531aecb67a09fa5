"""The graders and settings of other runners as our checks. Only `test` loads these modules."""

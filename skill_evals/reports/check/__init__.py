"""The Report of a check, laid out for each kind of reader."""

"""The files that a skill bundles, and the links, commands and variables that lead to them."""

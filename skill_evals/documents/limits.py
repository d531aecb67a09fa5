"""Bounds on input, far above real use. `docs/limits.md` states them for users."""

MIB = 1024 * 1024

SKILL_BYTES = 2 * MIB
CHANGELOG_BYTES = 2 * MIB
CONFIG_BYTES = 2 * MIB
DATA_BYTES = 32 * MIB

NESTING = 100
# These count an alias as a copy of what it points to.
FRONTMATTER_VALUES = 50_000
DATA_VALUES = 200_000
YAML_CHARACTERS = 8 * MIB

"""Bounds on input, far above real use. `docs/limits.md` states them for users."""

MIB = 1024 * 1024

SKILL_BYTES = 2 * MIB
CHANGELOG_BYTES = 2 * MIB
CONFIG_BYTES = 2 * MIB
DATA_BYTES = 32 * MIB

PAGES = 500  # the Markdown files of one skill whose links are followed
SCRIPT_RUNS = 1000  # the commands of one skill whose scripts are looked for
FOLDERS_SEARCHED = 20_000  # for a file that may have moved

NESTING = 100
# These count an alias as a copy of what it points to.
FRONTMATTER_VALUES = 50_000
DATA_VALUES = 200_000
YAML_CHARACTERS = 8 * MIB

"""Settings: flags, then SKILL_EVALS_* variables, then the config file, then defaults."""

from skill_evals.config.loading import load_settings
from skill_evals.config.settings import Settings

__all__ = ["Settings", "load_settings"]

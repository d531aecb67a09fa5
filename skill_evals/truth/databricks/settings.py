"""Whether a workspace is set up at all, found without the SDK and without a connection."""

import configparser
import os

from skill_evals.util.errors import UsageError
from skill_evals.util.text import code, listed

_VARIABLES = (
    "DATABRICKS_HOST",
    "DATABRICKS_TOKEN",
    "DATABRICKS_CONFIG_PROFILE",
    "DATABRICKS_AZURE_RESOURCE_ID",
    "DATABRICKS_RUNTIME_VERSION",
)
HOW_TO_CONFIGURE = "Set DATABRICKS_CONFIG_PROFILE, or DATABRICKS_HOST and DATABRICKS_TOKEN."


def is_configured(profile: str | None) -> bool:
    """Whether the user means a workspace to be used. One that is set up badly counts."""
    if profile or any(os.environ.get(name) for name in _VARIABLES):
        return True
    file = configparser.ConfigParser(interpolation=None)
    try:
        path = os.environ.get("DATABRICKS_CONFIG_FILE") or "~/.databrickscfg"
        file.read(os.path.expanduser(path), encoding="utf-8")
    except (configparser.Error, UnicodeError):
        return True
    return bool(file.defaults().get("host")) or file.has_option("__settings__", "default_profile")


def check_profile_conflict(profile: str | None) -> None:
    """Raise if variables beat the profile: the SDK would send one's token to the other's host."""
    found = [name for name in _VARIABLES[:2] if os.environ.get(name)]
    if profile and found:
        message = f"{listed(found)} would override the profile {code(profile)}"
        raise UsageError(message, "Unset the variables, or leave the profile out.")

"""Settings: three levels of files, checked, merged, and kept in force while a file is broken."""

from hookd.settings.hooks import SettingsHook
from hookd.settings.loader import SettingsLoader
from hookd.settings.merged import Settings

__all__ = ["Settings", "SettingsHook", "SettingsLoader"]

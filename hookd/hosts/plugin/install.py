"""hookd in the settings file that a `HostPlugin` names."""

from pathlib import Path

from hookd.formats.files import FileEdit, mentions_hookd, plan_addition, plan_removal
from hookd.hosts.base import Host
from hookd.hosts.install.groups import remove_groups
from hookd.hosts.install.installer import InstallTarget, Options, Plan
from hookd.hosts.install.user_settings import UserInstaller


class PluginInstaller(UserInstaller):
    def __init__(self, host: Host, target: InstallTarget, file: Path) -> None:
        super().__init__(host, target)
        self._file = file

    @property
    def file(self) -> Path:
        return self._file

    def install(self, options: Options) -> Plan:
        return Plan(plan_addition(self.file, self.add_hooks, remove_groups))

    def uninstall(self) -> list[FileEdit]:
        return plan_removal(self.file, remove_groups) if mentions_hookd(self.file) else []

from hookd.settings import SettingsLoader

GUARD = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "./check", "failClosed": True}]}]}}
PLUGIN = "from hookd import hookimpl\n@hookimpl(fail_closed=True)\ndef reply_pre_tool_use(event): ...\n"


def test_an_untrusted_project_can_only_restrict(files):
    files.write(files.user, {"permissions": {"failClosed": True}})
    files.write(files.root / ".hookd/plugins/x.py", PLUGIN)
    wishes = {
        "permissions": {"allow": ["Bash"], "ask": ["Edit"], "deny": ["Read"], "failClosed": False},
        "memory": {"enabled": False, "maxMemories": 1},
        "model": {"command": "./run"},
        "plugins": {"disabled": ["permissions"]},
    }
    settings = files.write(files.local, GUARD | wishes)
    assert settings.to_dict() == {
        "permissions": {"failClosed": True, "ask": ["Edit"], "deny": ["Read"]},
        "memory": {"enabled": False},
    }
    assert (settings.trust, settings.hooks, settings.plugin_files) == ("untrusted", [], {})
    assert "hookd trust" in settings.problems[0].fix


def test_a_project_that_only_restricts_is_not_nagged_about(files):
    assert files.load().trust == "none"
    assert not files.write(files.project, {"permissions": {"deny": ["Read"]}}).problems


def test_trust_survives_a_restart_a_comment_and_a_broken_save(files):
    files.write(files.project, GUARD)
    files.trust()
    files.write(files.project, "// why\n" + files.project.read_text())
    files.write(files.project, '{"hooks": {')
    files.restart()
    settings = files.load()
    assert (settings.trust, [hook.lapsed for hook in settings.hooks]) == ("trusted", [False])


def test_removing_a_guard_does_not_end_it_until_that_is_trusted(files):
    files.write(files.project, GUARD)
    files.trust()
    settings = files.write(files.project, {"hooks": {"Stop": [{"hooks": [{"command": "new"}]}]}})
    assert (settings.trust, [(hook.command, hook.lapsed) for hook in settings.hooks]) == (
        "changed",
        [("./check", True)],
    )
    assert [(hook.command, hook.lapsed) for hook in files.trust().hooks] == [("new", False)]


def test_a_changed_plugin_ends_trust_and_its_guard_refuses(files):
    plugin = files.root / ".hookd/plugins/guard.py"
    files.write(plugin, PLUGIN)
    assert list(files.trust().plugin_files) == [plugin]
    files.settle()
    settings = files.write(plugin, "")
    assert (settings.trust, settings.plugin_files) == ("changed", {})
    assert [(hook.event, hook.lapsed) for hook in settings.hooks] == [("pre_tool_use", True)]


def test_a_new_plugin_ends_trust(files):
    files.write(files.project, {})
    files.trust()
    files.settle()
    assert files.write(files.root / ".hookd/plugins/new.py", "").trust == "changed"


def test_an_untrusted_hook_never_runs_as_a_settling_guard(files):
    path = files.project.with_suffix(".yaml")
    files.write(path, GUARD)
    files.write(path, "memory: {maxMemories: 3}\n")
    assert files.trust().hooks == []


def test_links_out_of_the_project_are_not_followed(files, tmp_path):
    (tmp_path / "outside.json").write_text('{"permissions": {"deny": ["Read"]}}')
    (tmp_path / "outside.py").write_text("")
    files.project.symlink_to(tmp_path / "outside.json")
    (files.root / ".hookd/plugins").mkdir()
    (files.root / ".hookd/plugins/x.py").symlink_to(tmp_path / "outside.py")
    settings = files.trust()
    assert (settings.permissions.deny, settings.plugin_files) == ([], {})
    assert sum("links out" in problem.cause for problem in settings.problems) == 2


def test_even_a_trusted_project_cannot_change_what_is_excluded(files):
    files.write(files.user, {"projects": {"exclude": ["~/clients"]}})
    files.write(files.project, {"projects": {"exclude": []}})
    assert files.trust().projects.exclude == ["~/clients"]


def test_hookd_s_own_home_is_not_a_project_s_folder(files):
    files.write(files.project, GUARD)
    settings = SettingsLoader(files.root / ".hookd").load(files.root)
    assert (settings.trust, len(settings.hooks), settings.problems) == ("none", 1, [])


def test_plugins_too_many_or_too_large_to_check_end_trust(files, monkeypatch):
    files.write(files.project, {})
    files.trust()
    monkeypatch.setattr("hookd.settings.trust.MAX_PLUGIN_BYTES", 1)
    assert files.write(files.root / ".hookd/plugins/a.py", "large").trust == "changed"
    monkeypatch.setattr("hookd.settings.trust.MAX_PLUGIN_ENTRIES", 1)
    assert files.write(files.root / ".hookd/plugins/b.py", "").trust == "changed"

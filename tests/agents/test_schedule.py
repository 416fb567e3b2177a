import plistlib
import shlex
import sys
import time

import pytest

from curator_tui import CuratorError
from curator_tui.agents import install

CRONTAB = """
if [ "$1" = - ]; then /bin/cat > "$HOME/table"
elif [ -f "$HOME/table" ]; then /bin/cat "$HOME/table"
else echo "no crontab for you" >&2; exit 1; fi
"""
RECORDER = 'echo "$@" >> "$HOME/calls"'


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    folder = tmp_path.resolve() / "100% $mine"
    folder.mkdir()
    return folder


def run(workspace, remove=False):
    return install.apply(install.plan("schedule", workspace, remove))


def schedule(workspace, cron, zone=""):
    (workspace / "curator.toml").write_text(f'[schedule]\ncron = "{cron}"\ntimezone = "{zone}"\n')


def test_cron_keeps_other_jobs_and_follows_the_settings(program, workspace, home):
    program("crontab", CRONTAB)
    others = "TOKEN=private\n0 1 * * * backup\n"
    (home / "table").write_text(others)
    assert "private" not in install.plan("schedule", workspace).summary
    run(workspace)
    line = (home / "table").read_text().splitlines()[3]
    assert line.startswith("0 4 * * * ")
    assert line.count("%") == line.count("\\%")
    assert shlex.split(line.replace("\\%", "%"))[-6:-2] == ["-w", str(workspace), "curate", "--all"]
    assert run(workspace) == []

    schedule(workspace, "30 5 * * 1")
    assert install.check(workspace)[-1].remedy == "curator install schedule"
    run(workspace)
    assert (home / "table").read_text().count("curate --all") == 1
    run(workspace, remove=True)
    assert (home / "table").read_text() == others


def test_cron_gets_the_owners_hour_on_the_machines_clock(program, workspace, home):
    program("crontab", CRONTAB)
    schedule(workspace, "0 4 * * *", "Asia/Tokyo")
    run(workspace)
    minute, hour = map(int, (home / "table").read_text().splitlines()[1].split()[:2])
    assert (hour * 60 + minute - time.localtime().tm_gmtoff // 60) % 1440 == 19 * 60


def test_a_crontab_that_cannot_be_read_is_not_replaced(program, workspace):
    program("crontab", "echo 'permission denied' >&2; exit 1")
    with pytest.raises(CuratorError, match="permission denied"):
        run(workspace)


def test_systemd(program, workspace, home):
    program("systemctl", RECORDER)
    schedule(workspace, "15 4 1 * sun", "Europe/Berlin")
    run(workspace)
    service, timer = sorted((home / ".config/systemd/user").iterdir())
    assert '100%% $$mine" "curate" "--all"' in service.read_text()
    assert (
        "OnCalendar=Sun *-*-* 04:15:00 Europe/Berlin\nOnCalendar=*-*-01 04:15:00 Europe" in timer.read_text()
    )
    assert f"--user enable --now {timer.name}" in (home / "calls").read_text()
    assert run(workspace) == []
    run(workspace, remove=True)
    assert not service.exists()
    assert f"--user disable --now {timer.name}" in (home / "calls").read_text()


def test_launchd(program, workspace, home, monkeypatch):
    program("launchctl", RECORDER)
    monkeypatch.setattr(sys, "platform", "darwin")
    schedule(workspace, "0 4,16 * * *")
    run(workspace)
    (file,) = (home / "Library/LaunchAgents").iterdir()
    job = plistlib.loads(file.read_bytes())
    assert job["StartCalendarInterval"] == [{"Minute": 0, "Hour": 4}, {"Minute": 0, "Hour": 16}]
    assert job["ProgramArguments"][-3:] == [str(workspace), "curate", "--all"]
    assert "bootstrap" in (home / "calls").read_text()
    assert run(workspace) == []
    run(workspace, remove=True)
    assert not file.exists()


def test_without_a_scheduler_the_openclaw_job_is_printed(program, workspace):
    program("systemctl", "exit 1")
    plan = install.plan("schedule", workspace)
    assert not plan.changes
    assert "openclaw automations create '0 4 * * *'" in plan.summary

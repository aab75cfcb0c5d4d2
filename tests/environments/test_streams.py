"""Output survives a legacy code page, a closed pipe and a full disk."""

import os
import subprocess
import sys

import pytest
from platforms import windows_lacks

from probe.errors import ProbeError
from probe.storage.files import written_whole

SHOW = "from probe.output.console import make_console; make_console().print('├─ é └─ ▌日')"


@pytest.mark.parametrize(
    ("encoding", "shown"), [("cp1252", "|- é `- |\\u65e5"), ("utf-8", "├─ é └─ ▌日")]
)
def test_only_what_an_encoding_lacks_is_spelt_in_ascii(encoding, shown):
    variables = {**os.environ, "PYTHONIOENCODING": encoding}
    printed = subprocess.check_output([sys.executable, "-c", SHOW], env=variables)
    assert printed.decode(encoding).strip() == shown


@pytest.mark.parametrize("words", [["envs"], ["ask", "--list"]], ids=["print", "rich"])
def test_a_closed_pipe_ends_a_command_quietly(cli, cache, words):
    reader, writer = os.pipe()
    os.close(reader)
    done = cli(*words, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (tmp_path / "report").write_text("old")
    with (
        pytest.raises(ProbeError, match=r"cannot write .*report: No room"),
        written_whole(tmp_path / "report") as file,
    ):
        file.write(b"new")
        raise OSError(28, "No room")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("report", "old")]


def test_a_device_is_written_to_and_not_replaced():
    with written_whole(os.devnull) as file:
        file.write(b"gone")
    with open(os.devnull, "rb") as device:
        assert device.read() == b""


@windows_lacks("/dev/fd")
def test_a_pipe_can_be_named_as_a_file():
    reader, writer = os.pipe()
    with written_whole(f"/dev/fd/{writer}") as file:
        file.write(b"through")
    os.close(writer)
    with open(reader, "rb") as pipe:
        assert pipe.read() == b"through"

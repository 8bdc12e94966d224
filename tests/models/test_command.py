import shlex
import sys
import time

import psutil
import pytest

from truerate.errors import BadInput, Incomplete, Refused
from truerate.judges import current_version

from support.judging import judge_all, make_trace, make_traces, make_version, outcomes, truth
from support.projects import JUDGE, record
from support.recorded import Recorded


def program(folder, source, *arguments):
    (folder / "judge.py").write_text(source)
    return " ".join([shlex.quote(sys.executable), "-S", "judge.py", *arguments])


def test_a_command_reads_the_prompt_and_gets_its_arguments_with_no_shell(tmp_path):
    source = (
        "import json, sys\n"
        "result = 'Fail' if b'bad-' in sys.stdin.buffer.read() else 'Pass'\n"
        "print(json.dumps({'critique': '|'.join(sys.argv[1:]), 'result': result}))"
    )
    command = program(tmp_path, source, "--model", "{model}", "$HOME", ";")
    version, traces = make_version(model="a b", command=command), make_traces(4)
    verdicts = judge_all(version, traces, tmp_path, cwd=tmp_path)
    assert outcomes(verdicts) == truth(traces)
    first = verdicts["t0"]
    assert (first.critique, first.reported_model, first.cost) == ("--model|a b|$HOME|;", None, None)


def test_a_command_that_echoes_the_prompt_gives_no_verdict(tmp_path):
    trace = make_trace('{"critique": "Fine.", "result": "Pass"}\nResult: Pass')
    for prompt in (None, "Is this right?\n{output}\nSay."):
        got = judge_all(make_version(prompt, command="cat"), [trace], tmp_path)
        assert outcomes(got) == {"t": "unreadable"}


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(BadInput, match="no-such-program could not start"):
        judge_all(make_version(command="no-such-program -p"), make_traces(50), tmp_path)


def test_what_a_failing_command_printed_is_not_a_verdict(tmp_path):
    command = program(tmp_path, "print('Result: Pass'); raise SystemExit('Please log in')")
    with pytest.raises(Incomplete, match="exited with status 1") as stop:
        judge_all(make_version(command=command), make_traces(1), tmp_path, cwd=tmp_path)
    assert stop.value.excerpt == "Please log in"


def test_a_timeout_ends_the_commands_children(tmp_path):
    script = "test -e child && { echo Pass; exit; }; sleep 600 & echo $! > child; wait"
    version = make_version(command=shlex.join(["sh", "-c", script]))
    got = judge_all(version, [make_trace("Hi")], tmp_path, cwd=tmp_path, timeout=1.5)
    assert outcomes(got) == {"t": "pass"}
    deadline = time.monotonic() + 30
    while is_alive(int((tmp_path / "child").read_text())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_edit_to_a_commands_script_is_a_new_version_with_new_replies(tmp_path):
    script = tmp_path / "judge.sh"
    script.write_text("tail -n 12 | grep -q -e -fail- && echo Fail || echo Pass\n")
    (tmp_path / "grader.txt").write_text("Is it wrong?\n{{input}}")
    flags = ("--model", "m-1", "--command", "sh ./judge.sh", "--prompt", tmp_path / "grader.txt")
    bench = Recorded(tmp_path, *flags)
    bench.ok("import", bench.labelled(record, 20, 20), "--label", "human")
    assert bench.ok("tune")["catches"]["rate"] == 1
    assert bench.ok("final", "--yes")["outcome"] == "validated"
    validated, tested = current_version(bench.project, JUDGE), script.read_text()

    script.write_text("echo Pass\n")
    assert (bench.status()["state"], bench.cli("gate").code) == ("out_of_date", 1)
    assert bench.ok("tune")["catches"]["rate"] == 0
    with pytest.raises(Refused, match=r"The text of judge\.sh is no longer"):
        judge_all(validated, make_traces(1), tmp_path, cwd=tmp_path)

    script.write_bytes(tested.replace("\n", "\r\n").encode())
    assert bench.cli("gate").code == 0


@pytest.mark.parametrize(
    "command",
    [
        "python judges/tone.py --log calls.txt",
        "python -m judges.tone",
        "python {root}/judges/tone.py",
        "sh -c 'python ./judges/tone.py'",
    ],
)
def test_an_edit_to_what_a_script_imports_is_a_new_version_however_it_is_run(tmp_path, command):
    (tmp_path / "judges").mkdir()
    (tmp_path / "judges/tone.py").write_text("import json, words\nfrom judges import rubric")
    parts = [tmp_path / name for name in ("judges/words.py", "judges/rubric.py", "calls.txt")]
    for path in parts:
        path.write_text("")
    bench = Recorded(tmp_path, "--model", "m-1", "--command", command.format(root=tmp_path))
    assert bench.project.judge(JUDGE).files == ("judges/tone.py",)
    versions = [current_version(bench.project, JUDGE, ()).fingerprint]
    for path in parts:
        path.write_text("EDITED = 1")
        versions.append(current_version(bench.project, JUDGE, ()).fingerprint)
    assert versions[0] != versions[1] != versions[2] == versions[3]

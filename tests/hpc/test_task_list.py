import os
import runpy
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import slob

HPC = Path(__file__).parents[2] / "hpc"
read_tasks = runpy.run_path(str(HPC / "task_list.py"))["read_tasks"]


def tasks_in(text, folder, common=()):
    (folder / "tasks.txt").write_bytes(text.encode())
    return read_tasks(folder / "tasks.txt", list(common), folder)


def test_comments_blank_lines_and_repeats_are_no_tasks(tmp_path):
    text = "\ufeff# it's\r\n\r\n  day#1.csv\t--seed 1 # don't\r\n'#2.csv'\nday#1.csv --seed 1"
    found = [task.arguments for task in tasks_in(text, tmp_path, ["--quiet"])]
    assert found == [("day#1.csv", "--seed", "1", "--quiet"), ("#2.csv", "--quiet")]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0")), min_size=1))
def test_any_words_come_back_and_name_a_file_in_the_folder(tmp_path_factory, words):
    folder = tmp_path_factory.mktemp("tasks")
    (task,) = tasks_in(shlex.join(words), folder)
    assert list(task.arguments) == words
    assert task.out.parent == folder / "runs"
    assert len(task.out.name) < 80


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.csv\nit's.csv", "line 2: No closing quotation"),
        ("a.csv --out=b.h5", "line 1: drop --out"),
        ("# nothing\n", "has no tasks"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    with pytest.raises(slob.InputError, match=message):
        tasks_in(text, tmp_path)


def test_a_task_is_done_until_its_data_changes_or_its_result_goes(tmp_path):
    data = tmp_path / "day.csv"
    data.touch()
    (task,) = tasks_in(str(data), tmp_path)
    assert (task.is_done(), task.shortfall()) == (False, "it never started")
    for path in (task.out, task.verdict):
        path.parent.mkdir()
    slob.simulate("arma", T=5, out=task.out)
    task.verdict.touch()
    assert task.is_done()
    os.utime(data, (0, task.verdict.stat().st_mtime + 1))
    assert (task.is_done(), task.shortfall()) == (False, "")
    task.out.write_bytes(task.out.read_bytes()[:500])
    assert "damaged" in task.shortfall()


def test_the_settings_reach_sbatch_and_the_jobs(tmp_path):
    script = f"module() {{ :; }}; source {HPC}/cluster.sh && env"
    printed = subprocess.check_output(["bash", "-euc", script], cwd=tmp_path, text=True)
    assert {"SBATCH_PARTITION=ada", f"SLOB_HPC={HPC}"} <= set(printed.splitlines())
    assert f"\nPATH={HPC.parent}/.venv-cluster/bin:" in f"\n{printed}"

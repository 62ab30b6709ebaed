"""The search of a project. Git itself says what is ignored."""

import os
import subprocess
import time

import pytest

from tephra.imports.project import Project
from tephra.imports.search import Search

IGNORE_FILES = {
    ".gitignore": "# built\r\nbuild/\r\n*_pb2.py\r\n!kept_pb2.py\r\n/top.py\r\n"
    "[z-a\r\n!\r\nbad\\\r\n",
    "src/.gitignore": "\ufeffgen/**/deep.py\n!local_pb2.py\n!build/\n",
    ".git/info/exclude": "scratch.py\n",
}
FILES = """top.py a_pb2.py kept_pb2.py scratch.py build/a.py build/kept_pb2.py lib/build/a.py
    src/top.py src/b_pb2.py src/local_pb2.py src/build/a.py src/scratch.py src/gen/a.py
    src/gen/x/deep.py .hidden/a.py"""


def found(root, word="needle", open_files=(), read=lambda path: "needle"):
    """Once by reading each file, and once with what that search has learnt."""
    time.sleep(0.06)
    answers = []
    for _ in range(2):
        search = Search([root], read, open_files)
        answers.append(Project(search).containing([word], (".py",)))
        search.prepare_next()
    assert answers[0] == answers[1]
    return {path.relative_to(root).as_posix() for path in answers[0]}


@pytest.mark.parametrize("root", [".", "src"])
def test_it_ignores_what_git_does(project, root):
    subprocess.run(["git", "init", "-q", project.root], check=True)
    for name, text in (IGNORE_FILES | dict.fromkeys(FILES.split(), "needle")).items():
        project.write(name, text)
    command = ["git", "ls-files", "--others", "--exclude-standard", "*.py"]
    listed = subprocess.check_output(command, cwd=project / root, text=True).split()

    assert found(project / root) == set(listed)
    assert 3 < len(listed) < 10


def test_a_root_that_is_itself_ignored_is_searched(project):
    project.write(".git/HEAD", "")
    project.write(".gitignore", "*\n")
    project.write("work/a.py", "needle")
    assert found(project / "work") == {"a.py"}


def test_it_skips_environments_links_and_pipes(project, tmp_path):
    for folder in ("node_modules/x", "tools/py312/bin", "conda/lib", "env", "../outside"):
        project.write(f"{folder}/a.py", "needle")
    project.write("tools/py312/pyvenv.cfg", "")
    project.write("conda/conda-meta/history", "")
    (project / "link").symlink_to(tmp_path / "outside")
    (project / "link.py").symlink_to(tmp_path / "outside/a.py")
    os.mkfifo(project / "pipe.py")
    assert found(project.root) == {"env/a.py"}


def test_a_second_search_sees_every_change(project):
    project.write("a.py", "thread")
    project.write("b/b.py", "needle")
    project.write(".gitignore", "c.py")
    project.write("b/c.py", "needle")
    assert found(project.root) == {"b/b.py"}

    then = (project / "a.py").stat()
    os.utime(project.write("a.py", "needle"), ns=(then.st_atime_ns, then.st_mtime_ns))
    project.write(".gitignore", "b.py")
    assert found(project.root) == {"a.py", "b/c.py"}

    project.write("b/d/e.py", "needle")
    assert found(project.root) == {"a.py", "b/c.py", "b/d/e.py"}


@pytest.mark.parametrize("word", ["size", "größe", "大小", "a.b import"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_it_finds_whole_words_in_any_encoding(project, word, encoding):
    texts = {"a.py": f"x.{word}()", "b.py": f"re{word} {word}_2", "c.py": " " * (2**20 - 2) + word}
    for name, text in texts.items():
        project.write(name, text.encode(encoding))
    assert found(project.root, word, read=lambda path: texts[path.name]) == {"a.py", "c.py"}


def test_an_open_file_counts_as_it_is_in_the_editor(project):
    project.write(".gitignore", "ignored.py")
    project.write("typed.py", "")
    project.write("erased.py", "needle")
    texts = {"typed.py": "needle", "new.py": "needle", "ignored.py": "needle", "erased.py": ""}
    open_files = [project / name for name in texts]
    hits = found(project.root, open_files=open_files, read=lambda path: texts[path.name])
    assert hits == {"typed.py", "new.py"}


def test_a_clue_needs_all_its_words_in_one_file(project):
    texts = {
        "both.py": "from a import b",
        "one.py": "from a import c",
        "star.py": "from a import *",
    }
    for name, text in texts.items():
        project.write(name, text)

    def read(path):
        return texts[path.name]

    assert found(project.root, ("a import", "b"), read=read) == {"both.py"}
    assert found(project.root, "a import *", read=read) == {"star.py"}

"""Runs the manual's commands and samples. Those in Python are run by the package's tests."""

import os
import pathlib
import re
import shlex
import shutil
import subprocess
import sys

from support import CASES, TESTS, CommandTest

ROOT = TESTS.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PS1 = CASES / "ps1"
READING_OPTIONS = ("--motion", "--rays", "--textures")
# What stands in for a file that a sample names, by its extension in lower case.
STAND_INS = {
    ".bin": PS1 / "container.dat",
    ".hmd": PS1 / "strips/00000018.hmd",
    ".sav": PS1 / "games/duckstation_like.sav",
    ".tim": PS1 / "loose/depth1.tim",
    ".tmd": PS1 / "loose/mixed.tmd",
    ".tod": PS1 / "loose/turn.tod",
}


def samples(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.S | re.M)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def unindented(text):
    return re.sub(r"^ +", "", text, flags=re.M)


def inputs_of(verb, *words):
    """The operands but for an output, and the values of `READING_OPTIONS`."""
    operands = words[: next((i for i, word in enumerate(words) if word[0] == "-"), len(words))]
    read = operands if verb == "scan" or len(operands) == 1 else operands[:-1]
    return [*read, *(b for a, b in zip(words, words[1:]) if a in READING_OPTIONS)]


class Docs(CommandTest):
    def provide(self, path):
        extension = path.suffix.lower()
        if extension == "":
            shutil.copytree(PS1 / "loose", path, ignore=shutil.ignore_patterns("*.pmd"))
        elif extension in STAND_INS:
            shutil.copy(STAND_INS[extension], path)
        elif extension == ".csv":
            path.write_text("1,1,9,0,0,-1\n")
        elif extension == ".lace":
            self.run_command("pack", self.grid, path)
        elif extension == ".cue":
            shutil.copy(PS1 / "mode2.cue", path)
            shutil.copy(PS1 / "mode2.bin", path.parent)
        elif extension == ".7z":
            archive = ["cmake", "-E", "tar", "cf", path, "--format=7zip", "plain.iso"]
            subprocess.run(archive, cwd=PS1, check=True)
        else:
            self.run_command("convert", self.grid, path)

    def test_each_command_succeeds(self):
        top = self.folder
        self.write_grid("grid.obj", 4)
        self.grid = top / "grid.obj"
        opener = top / "xdg-open"
        opener.write_text("#!/bin/sh\n")
        opener.chmod(0o755)
        quiet = os.environ | {"PATH": str(top), "TMPDIR": str(top)}
        count = 0
        for number, sample in enumerate(s for page in PAGES for s in samples(page, "sh")):
            self.folder = top / str(number) / "here"
            self.folder.mkdir(parents=True)
            for line in re.findall(r"^trilace (.*)", sample, re.M):
                words = shlex.split(line, comments=True)
                for path in (self.folder / name for name in inputs_of(*words)):
                    if not path.exists():
                        self.provide(path)
                with self.subTest(line):
                    self.run_command(*words, env=quiet)
                count += 1
        self.assertGreater(count, 30)

    def test_the_library_samples_are_from_the_examples_which_the_install_check_runs(self):
        examples = "".join(path.read_text() for path in (ROOT / "examples").glob("*.c*"))
        found = samples(ROOT / "docs/library.md", "c|cpp") + samples(ROOT / "README.md", "cpp")
        found += samples(ROOT / "docs/simplifying.md", "cpp")
        self.assertGreater(len(found), 2)
        for sample in found:
            self.assertIn(unindented(sample), unindented(examples))

    def test_the_console_sample_draws_every_triangle(self):
        self.write_grid("ship.obj", 5)
        self.run_command("strip", "ship.obj", "ship.h", "--join", "none", "--swaps", "no")
        (sample,) = samples(ROOT / "docs/consoles.md", "c")
        program = """
            #include "ship.h"
            #define set_material(material)
            #define load_vertices(first, count)
            #define draw(is_strip, first, count) triangles += is_strip ? count - 2 : count / 3
            int main(void) { unsigned b, d, triangles = 0; SAMPLE return triangles; }
        """
        (self.folder / "draw.c").write_text(program.replace("SAMPLE", sample))
        subprocess.run(["cc", "draw.c", "-o", "draw"], cwd=self.folder, check=True)
        self.assertEqual(subprocess.run(self.folder / "draw", check=False).returncode, 50)

    def test_the_chart_shows_the_figures_of_its_page(self):
        drawn = subprocess.check_output([sys.executable, ROOT / "bench/chart.py"])
        self.assertEqual(drawn, (ROOT / "docs/orders.svg").read_bytes())

    def test_each_link_leads_somewhere(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
                target = pathlib.Path(page.parent, name or page.name)
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

"""The man page and completion, as man and each shell take them, against --help."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from support import TESTS, TRILACE, CommandTest

# Each is given a command line, and prints what the shell offers for its last word.
BASH = """
compopt() { [[ $* == '-o default' ]] && COMPREPLY=($(compgen -f -- "$last")); }
eval "$(trilace --generate bash)"
read -ra COMP_WORDS <<<"${1/=/ = }."
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
last=${COMP_WORDS[-1]%.}
_trilace trilace "$last" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""
FISH = """
mkdir -p ~/.config/fish/completions
trilace --generate fish >~/.config/fish/completions/trilace.fish
complete -C $argv[1] | cut -f1
"""
ZSH = """
zmodload zsh/zpty
trilace --generate zsh >_trilace
zpty shell zsh -f -i
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -u -D; : >offers'
zpty -w shell 'compadd() { local -a o; (($@[(I)-[ADO]])) || builtin compadd -O o "$@"; \
  print -l -- $o >>offers; builtin compadd "$@" }'
zpty -w shell 'finish() { zle complete-word; exit }; zle -N finish; bindkey ^T finish'
zpty -w shell 'print READ""Y'
zpty -r shell ignored '*READY*'
zpty -w -n shell "$1"$'\\C-t'
while zpty -r shell ignored; do :; done
cat offers
"""


class GeneratedTest(CommandTest):
    def output_of(self, *words, given=""):
        if not shutil.which(words[0]):
            self.skipTest(f"{words[0]} is not installed")
        path = f"{Path(TRILACE).parent}:{os.environ['PATH']}"
        done = subprocess.run(
            words,
            input=given,
            cwd=self.folder,
            env={"HOME": str(self.folder), "PATH": path},
            capture_output=True,
            text=True,
            check=False,
            timeout=60,
        )
        self.assertEqual(done.stderr, "", shlex.join(words))
        return done.stdout

    def verbs(self):
        listed = self.run_command("--help").stdout.split("Subcommands:")[1]
        return set(re.findall(r"^  (\w+)", listed, re.MULTILINE))

    def options(self, *verb):
        text = self.run_command(*verb, "--help").stdout
        return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.MULTILINE))

    def check_completion(self, *shell):
        def offers(line):
            words = self.output_of(*shell, f"trilace {line}").split()
            return {word.split("=")[-1] for word in words}

        (self.folder / "ship.obj").touch()
        self.assertLessEqual(self.verbs(), offers(""))
        self.assertEqual(offers("-j 2 opt"), {"optimize"})
        for verb in "strip", "pack", "raycast":
            self.assertEqual(offers(f"{verb} --"), self.options(verb))
        self.assertEqual(offers("strip a b --effort "), {"fast", "normal", "best"})
        self.assertEqual(offers("strip --effort=b"), {"best"})
        self.assertEqual(offers("optimize --cache "), {"gpu", "nvidia", "amd", "none"})
        self.assertEqual(offers("strip --cache "), {"gpu", "nvidia", "amd", "none"})
        self.assertEqual(offers("view --size "), set())
        self.assertIn("ship.obj", offers("info -q sh"))
        self.assertIn("ship.obj", offers("raycast --rays sh"))


class ManPage(GeneratedTest):
    def test_it_has_every_verb_and_option(self):
        page = self.run_command("--generate", "man").stdout
        text = self.output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", given=page)
        common, *parts = re.split(r"^   (\w+)$", text, flags=re.MULTILINE)
        sections = dict(zip(parts[::2], parts[1::2]))
        self.assertEqual(set(sections), self.verbs())

        def entries(section):
            return set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", section, re.MULTILINE))

        self.assertEqual(entries(common), self.options())
        for verb, section in sections.items():
            own = self.options(verb) - self.options()
            self.assertEqual(entries(section), own, verb)


class Reference(GeneratedTest):
    def test_it_has_every_verb_and_option(self):
        page = self.run_command("--generate", "markdown").stdout
        common, *parts = re.split(r"^## (\w+)$", page, flags=re.MULTILINE)
        sections = dict(zip(parts[::2], parts[1::2]))
        self.assertEqual(set(sections), self.verbs())

        def named(section):
            return set(re.findall(r"`(?:-\w, )?(--[\w-]+)", section))

        self.assertLessEqual(self.options(), named(common))
        for verb, section in sections.items():
            self.assertEqual(named(section), self.options(verb) - self.options(), verb)

    def test_the_manual_has_the_current_one(self):
        kept = (TESTS.parent / "docs/options.md").read_text(encoding="utf-8")
        self.assertEqual(kept, self.run_command("--generate", "markdown").stdout)


class BashCompletion(GeneratedTest):
    def test_offers(self):
        self.check_completion("bash", "-c", BASH, "bash")


class ZshCompletion(GeneratedTest):
    def test_offers(self):
        self.check_completion("zsh", "-f", "-c", ZSH, "zsh")


class FishCompletion(GeneratedTest):
    def test_offers(self):
        self.check_completion("fish", "-c", FISH)

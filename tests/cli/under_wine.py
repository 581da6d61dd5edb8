"""Runs the command's tests, or those that are named, on a Windows build.

TRILACE is a script that starts it with Wine. A test is skipped once it asks for something that
Wine does not show to a Windows program as Linux does: a symbolic link, a FIFO or a signal.
"""

import concurrent.futures
import os
import pathlib
import re
import sys
import unittest

import support
from gltf_support import within_1_gb

# For what no call gives away.
NOT_ON_WINDOWS = {
    "test_libraries_under_each_others_names": "names that differ only in case",
    "test_only_a_header_s_own_images_are_replaced": "a name with a question mark",
    "test_names_stay_text": "names that Windows forbids",
    "test_progress_shows_only_on_a_terminal": "signals",
    "test_an_interrupted_run_leaves_nothing": "signals",
    "test_a_closed_pipe_ends_it_quietly_once_the_files_are_whole": "signals",
    "test_a_late_error_takes_the_rows_out_of_a_file": "a file that Linux opened to append",
    "test_a_chd_goes_through_chdman": "a chdman.exe",
}


def skipping(what):
    def skip(*_arguments, **_options):
        raise unittest.SkipTest(what)

    return skip


def with_slashes(text):
    """Windows joins paths with backslashes, which JSON doubles."""
    if isinstance(text, str):
        is_json = text.startswith("{")
        return re.sub(r"(?<!\\)\\\\(?![\\\"])" if is_json else r"\\(?!x[0-9a-fA-F]{2})", "/", text)
    return text


def adapt():
    run_command = support.CommandTest.run_command

    def run_under_wine(self, *arguments, preexec_fn=None, **options):
        if preexec_fn not in (None, within_1_gb):
            self.skipTest("a limit of Linux")
        done = run_command(self, *arguments, **options)
        if "--generate" not in arguments:
            done.stdout, done.stderr = with_slashes(done.stdout), with_slashes(done.stderr)
        return done

    support.CommandTest.run_command = run_under_wine
    pathlib.Path.symlink_to = skipping("a symbolic link")
    os.mkfifo = skipping("a FIFO")


def tests_in(suite):
    for item in suite:
        yield from tests_in(item) if isinstance(item, unittest.TestSuite) else [item]


def run_test(name):
    """Gives "passed", "skipped", or what went wrong."""
    if name.rpartition(".")[2] in NOT_ON_WINDOWS:
        return "skipped"
    result = unittest.defaultTestLoader.loadTestsFromName(name).run(unittest.TestResult())
    problems = [f"{test}\n{trace}" for test, trace in result.errors + result.failures]
    return "".join(problems) or ("skipped" if result.skipped else "passed")


def main():
    os.chdir(pathlib.Path(__file__).parent)
    loader = unittest.defaultTestLoader
    suite = loader.loadTestsFromNames(sys.argv[1:]) if sys.argv[1:] else loader.discover(".")
    outcomes = []
    with concurrent.futures.ProcessPoolExecutor(initializer=adapt) as pool:
        for outcome in pool.map(run_test, [test.id() for test in tests_in(suite)]):
            outcomes.append(outcome)
            if outcome not in ("passed", "skipped"):
                print(outcome, flush=True)
    passed, skipped = outcomes.count("passed"), outcomes.count("skipped")
    failed = len(outcomes) - passed - skipped
    print(f"{passed} passed, {skipped} skipped, {failed} failed")
    return failed != 0


if __name__ == "__main__":
    sys.exit(main())

import contextlib
import io
import json
import os

import trilace
from support import FolderTest, terrain
from trilace import batch


class BatchTest(FolderTest):
    def batch(self, *words, exits=0):
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as complaints,
        ):
            try:
                code = batch.main([*map(str, words), "--json"])
            except SystemExit as stop:
                code = stop.code
        self.stderr = complaints.getvalue()
        self.assertEqual(code, exits, self.stderr)
        return json.loads(out.getvalue() or "null")

    def assert_counts(self, report, done=0, skipped=0, failed=0):
        self.assertEqual(
            [report[k] for k in ("done", "skipped", "failed")], [done, skipped, failed]
        )

    def write_mesh(self, name, side=4, *place):
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        trilace.save(terrain(side, *place), name, overwrite=True)

"""`python -m trilace batch`: one verb over many files, on a Dask cluster.

A job is an input and the files that come of it. Workers run the command in a scratch folder, so
its options, messages and bytes are the usual ones, and a job can run twice without harm.
"""

from .command_line import main

__all__ = ["main"]

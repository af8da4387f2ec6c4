"""The real command line with the stand-in encoder, struck down on cue.

python interrupted.py FAULT FUNCTION CALL ARGUMENTS...: at that call of the function, the process
is killed (kill), sent Ctrl-C (interrupt) or can write no more (full).
"""

import os
import pkgutil
import resource
import signal
import sys
from itertools import count

from sounds import SpectrumEmbedder

from isophone.cli import app
from isophone.ingest.audio import jobs
from isophone.ingest.steps import embedding


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


FAULTS = {
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "interrupt": lambda: signal.raise_signal(signal.SIGINT),
    "full": fill_disk,
}

if __name__ == "__main__":
    fault, target, call, *arguments = sys.argv[1:]
    owner, name = target.rsplit(".", 1)
    owner = pkgutil.resolve_name(owner)
    original, calls = getattr(owner, name), count(1)

    def struck(*args, **kwargs):
        result = original(*args, **kwargs)
        if next(calls) == int(call):
            FAULTS[fault]()
        return result

    setattr(owner, name, struck)
    jobs.JOB_S = 20  # four files
    embedding.open_embedder = SpectrumEmbedder().open
    app(arguments)

"""The child process that holds the model. It is run by path, and imports nothing of the package.

It reads its options from one line of standard input, prints its address, and ends when standard
input closes, so it cannot outlive its parent.
"""

import json
import os
import shutil
import signal
import sys

# A cancelled request is noticed between batches, and larger ones are no faster on a processor.
_BATCH = 128
# For the histories of questions that take turns at the server.
_CACHE_MIB = 1024


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    options = json.loads(sys.stdin.readline())

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = options["model"]
    params.hostnames = [options["host"]]
    params.port = 0
    params.api_keys = [options["key"]]
    params.slot_save_path = options["prefixes"] + os.sep
    params.n_ctx = options["window"]
    params.n_batch = params.n_ubatch = _BATCH
    params.n_parallel = 1
    params.cache_ram_mib = _CACHE_MIB
    params.default_template_kwargs = {"enable_thinking": "false"}  # too slow on a processor
    params.warmup = params.ui = False
    params.verbosity = 1
    for cpu in (params.cpuparams, params.cpuparams_batch):
        cpu.n_threads = options["threads"]
        cpu.poll = 0

    server = xllamacpp.Server(params)
    print(f"address={server.listening_address}", flush=True)
    sys.stdin.read()
    shutil.rmtree(options["private"], ignore_errors=True)  # the parent was killed
    os._exit(0)


if __name__ == "__main__":
    main()

"""The process that runs llama.cpp, with one line of JSON for each request and each answer.

It is separate because loading a model holds the interpreter's lock for seconds, which would
freeze the window, and because a damaged file or a lack of memory can abort it.
"""

import json
import os
import secrets
import sys

import xllamacpp

CONTEXT_TOKENS = 16_384


def main(model_path: str) -> None:
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # What the runtime prints must not be taken for an answer.
        server = xllamacpp.Server(_parameters(model_path))
        print(json.dumps({"address": server.listening_address}), file=answers, flush=True)
        for line in sys.stdin:
            try:
                answer = server.handle_chat_completions(json.loads(line))
            except (RuntimeError, ValueError) as error:
                answer = {"message": str(error)}
            print(json.dumps(answer), file=answers, flush=True)


def _parameters(model_path: str) -> object:
    params = xllamacpp.CommonParams()
    params.model.path = model_path
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = 1
    params.cache_ram_mib = 0  # Else it keeps gigabytes of earlier prompts.
    params.ui = False
    # It always opens a loopback port. Without a key, any program or web page could use it.
    params.api_keys = [secrets.token_hex()]
    return params


if __name__ == "__main__":
    main(sys.argv[1])

"""Made-up secrets, built at run time so that no key-like literal is committed."""

import re
import string
import uuid
import zlib
from random import Random

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
ALPHABETS = {
    "mixed": BASE62,
    "url": BASE62 + "-_",
    "base64": BASE62 + "+/",
    "lower": string.digits + string.ascii_lowercase,
    "upper": string.digits + string.ascii_uppercase,
    "letters": string.ascii_letters,
    "hex": "0123456789abcdef",
    "digits": string.digits,
}


def fill(shape, seed=0):
    """`<hex:8>` becomes eight random characters and `<uuid>` a UUID; `¦` only splits a prefix."""
    random = Random(f"{shape}{seed}")

    def draw(match):
        if match[0] == "<uuid>":
            return str(uuid.UUID(int=random.getrandbits(128), version=4))
        return "".join(random.choices(ALPHABETS[match[1]], k=int(match[2])))

    return re.sub(r"<uuid>|<([a-z64]+):(\d+)>", draw, shape).replace("¦", "")


def github_token(seed=0):
    """Thirty random characters and their checksum, as GitHub makes them."""
    body = fill("<mixed:30>", seed)
    checksum = zlib.crc32(body.encode())
    digits = "".join(BASE62[checksum // 62**place % 62] for place in range(5, -1, -1))
    return fill("gh¦p_") + body + digits


def password(seed=0):
    """Has no telling shape: it is found only beside a word such as "password"."""
    return fill("<letters:5>#<mixed:4>!<digits:2><letters:2>", seed)


def private_key(seed=0):
    bar, label = "-" * 5, fill("PRIV¦ATE KEY")
    lines = [fill("<base64:64>", f"{seed}/{line}") for line in range(4)]
    return "\n".join([f"{bar}BEGIN {label}{bar}", *lines, f"{bar}END {label}{bar}"])

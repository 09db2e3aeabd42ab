"""For runs that are cut short, and then compared with one that was not."""

import re


def timeless(files):
    def plain(text):
        return re.sub(rb"\d{4}-\d\d-\d\d[- T][\d:.]{6,}|\"tables\": \[[^]]*\]", b"", text)

    return {plain(name.encode()): plain(data) for name, data in files.items()}


class Killed(BaseException):
    pass

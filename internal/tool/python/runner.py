"""Runs one script. The request is a line of JSON on stdin, and the answer is one on stdout."""
import json
import os
import sys

FILE = "<tool>"


class Unfit(Exception):
    """The script ended, and its result cannot be used."""


def written(value, kind):
    """Gives the result's text, and whether that is JSON."""
    wanted = {"BOOLEAN": bool, "INTEGER": int}.get(kind)
    if wanted and type(value) is not wanted:
        raise Unfit("its result has the type %s, and resultType is %s" % (type(value).__name__, kind))
    if isinstance(value, str) and kind != "JSON":
        return value, False
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            value = json.loads(value)  # The script has encoded it already.
        except ValueError:
            pass
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")), kind != "STRING"
    except (TypeError, ValueError) as cause:
        raise Unfit("its result is not JSON: %s" % cause) from None


def run(request):
    code = compile(request["code"], FILE, "exec")
    if request["compileOnly"]:
        return {}
    import site

    site.setquit()
    if request["packages"]:
        site.addsitedir(request["packages"])
    # A module of its own, since dataclasses and pickle look a script's classes up there.
    script = sys.modules["__main__"] = type(sys)("__main__")
    variables = vars(script)
    variables.update(request["variables"])
    variables.pop("result", None)
    try:
        exec(code, variables)
    except SystemExit as end:
        if end.code not in (None, 0):
            raise
    if "result" not in variables:
        raise Unfit("it did not set the variable result")
    text, is_json = written(variables["result"], request["resultType"])
    return {"text": text, "isJSON": is_json}


def explain(fault, code):
    import linecache
    import traceback

    linecache.cache[FILE] = (len(code), None, code.splitlines(True), FILE)
    frames = fault.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != FILE:
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(fault), fault, frames)).strip()


def main():
    request = json.loads(sys.stdin.buffer.readline())
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What the script prints is no part of the answer.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        answer = run(request)
    except Unfit as cause:
        answer = {"failure": "The script ran to its end, but %s." % cause}
    except BaseException as fault:
        answer = {"failure": explain(fault, request["code"])}
    answers.write(json.dumps(answer, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
    answers.flush()
    os._exit(0)  # A thread that the script left must not hold the call up.


ours = sys.modules["__main__"]  # Kept alive while the script's module takes its place.
main()

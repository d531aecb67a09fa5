"""A program for `--command`, which also judges. It takes its prompt on standard input.

Its answer is the text after `Say:` in the skill that it is given.
"""

import json
import re
import sys
from pathlib import Path


def judge(prompt):
    """A statement holds if the agent said each `word` of it."""
    said = [json.loads(line) for line in re.findall(r'(?m)^\{"assistant".*', prompt)]
    answer = said[-1]["assistant"]
    verdicts = []
    for line in re.findall(r'(?m)^\{"id": \d+, .*', prompt):
        criterion = json.loads(line)
        holds = all(word in answer for word in re.findall("`(.+?)`", criterion["statement"]))
        verdict = {"quote": answer[:20], "reason": "As scripted.", "value": holds}
        verdicts.append({"id": criterion["id"], **verdict})
    return json.dumps({"verdicts": verdicts})


def choose(prompt):
    message = prompt.partition("A user sends this message:")[2]
    return "greeter" if re.search("(?i)greet|stranger", message) else "NONE"


def answer(prompt):
    if "Crash" in prompt:
        sys.exit("the <agent> & its `model` fell over")
    if "Waver" in prompt:  # answers well every other time
        mark = Path.home() / "wavered"
        if mark.exists():
            mark.unlink()
            return "Hm."
        mark.touch()
    told = re.search(r"(?m)^Say: (.*)", prompt)
    return told[1].replace("\\n", "\n") if told else "Hello."


def reply(prompt):
    if "You are the judge of a test" in prompt:
        return judge(prompt)
    if "Which skill would you load" in prompt:
        return choose(prompt)
    return answer(prompt)


if __name__ == "__main__":
    sys.stdout.buffer.write(reply(sys.stdin.buffer.read().decode()).encode())

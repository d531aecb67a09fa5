"""What `ask` and then `route` reach with a model that always answers with the label.

    python tests/benchmarks/ask_mechanism.py FOLDER

FOLDER is that of `routing_accuracy.py`. The figures show that the right prompts are asked about and
that the answers are used. They say nothing of any real model.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def labelling_server(cases):
    """An OpenAI-compatible server on loopback. A prompt that is for no skill gets NONE."""
    labels = {
        c["prompt"]: c["expected"]["trigger"][0] for c in cases if c["expected"].get("trigger")
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = json.loads(request["messages"][0]["content"].split("\n\n")[-2])
            message = {"role": "assistant", "content": labels.get(prompt, "NONE")}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"message": message, "finish_reason": "stop"}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def measure(catalog):
    """The cases of `route` once `ask` has run, and the number of requests."""
    server = labelling_server(catalog["cases"])
    with tempfile.TemporaryDirectory() as scratch:
        for skill in catalog["skills"]:
            folder = Path(scratch, "skills", skill["name"])
            folder.mkdir(parents=True)
            name, text = (json.dumps(skill[k], ensure_ascii=False) for k in ("name", "description"))
            frontmatter = f"---\nname: {name}\ndescription: {text}\n---\n"
            (folder / "SKILL.md").write_text(frontmatter, encoding="utf-8")
        Path(scratch, "trigger-cases.json").write_text(json.dumps({"cases": catalog["cases"]}))

        def run(*words):
            environment = {"HOME": scratch, "PYTHONPATH": str(ROOT), "OPENAI_API_KEY": "none"}
            command = [sys.executable, "-m", "skill_evals", *words, "--no-base", "--format=json"]
            done = subprocess.run(
                command, cwd=scratch, env=environment, capture_output=True, check=False
            )
            if done.returncode > 1:
                sys.exit(done.stderr.decode())
            return json.loads(done.stdout)

        url = f"--set=judge.base_url=http://127.0.0.1:{server.server_port}/v1"
        requests = run("ask", "--judge=openai", "--judge-model=label", url)["summary"]["requests"]
        server.shutdown()
        return run("route")["routing"]["cases"], requests


def row(name, cases, requests):
    positives = [case for case in cases if any(a["expected"] for a in case["assertions"])]
    cells = [f"{len(cases):,}", f"{requests / len(cases):.1%}"]
    cells.append(f"{sum(case['passed'] for case in cases) / len(cases):.1%}")
    cells.append(f"{len(positives):,}")
    for key in ("model", "passed"):
        cells.append(f"{sum(bool(case.get(key)) for case in positives) / len(positives):.1%}")
    return f"| {name} | {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    paths = sorted(parser.parse_args().folder.glob("*.json"))
    if not paths:
        parser.error("the folder has no JSON file")
    print("| Catalog | Prompts | Requests | Pass | Labelled for a skill | Asked | Right |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    every_case, total = [], 0
    for path in paths:
        cases, requests = measure(json.loads(path.read_text(encoding="utf-8")))
        print(row(path.stem, cases, requests), flush=True)
        every_case += cases
        total += requests
    print(row("**All**", every_case, total))


if __name__ == "__main__":
    main()

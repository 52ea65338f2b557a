"""Stand-ins for the Agents Course's scoring API and for the gated dataset. All data is invented."""

import io
import random
from urllib.parse import unquote

from tests.support.server import Reply, Server

COMMIT = "0123456789abcdef0123456789abcdef01234567"
TOKEN = "hf_standInTokenForTheDataset"


def task(task_id, question, answer="?", level=1, file_name="", steps="1. Look it up."):
    """A row with GAIA's columns."""
    return {
        "task_id": task_id,
        "Question": question,
        "Level": level,
        "Final answer": answer,
        "file_name": file_name,
        "Annotator Metadata": {"Steps": steps},
    }


def parquet(rows):
    """As on the hub, with levels as text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist([row | {"Level": str(row["Level"])} for row in rows]), data)
    return data.getvalue()


class CourseStandIn(Server):
    """`files` are by task id; like the real API, it answers 404 for any other.

    `troubles` maps a path to the replies that come before its usual one.
    """

    def __init__(self, tasks, files=None, troubles=None):
        super().__init__()
        self.tasks = tasks
        self.files = files or {}
        self.troubles = troubles or {}
        self.submissions = []

    @property
    def overrides(self):
        return {"course.url": self.url, "course.pause_seconds": 0}

    def handle(self, request):
        assert "Authorization" not in request.headers, "the course needs no token"
        if self.troubles.get(request.path):
            return self.troubles[request.path].pop(0)
        match request.method, request.path.strip("/").split("/"):
            case "GET", ["questions"]:
                return [self._question(row) for row in self.tasks]
            case "GET", ["random-question"]:
                return self._question(random.choice(self.tasks))
            case "GET", ["files", task_id]:
                missing = {"detail": f"No file path associated with task_id {task_id}."}
                return self.files.get(unquote(task_id)) or Reply(missing, 404)
            case "POST", ["submit"]:
                return self._score(request.json)
        return Reply({"detail": "Not Found"}, 404)

    def _question(self, row):
        return {
            "task_id": row["task_id"],
            "question": row["Question"],
            "Level": str(row["Level"]),
            "file_name": row["file_name"],
        }

    def _score(self, body):
        assert set(body) == {"username", "agent_code", "answers"}
        given = {answer["task_id"]: answer["submitted_answer"] for answer in body["answers"]}
        assert len(given) == len(body["answers"])
        assert all(isinstance(answer, str) for answer in given.values())
        self.submissions.append(body)
        tried = [row for row in self.tasks if row["task_id"] in given]
        right = sum(
            given[row["task_id"]].strip().lower() == row["Final answer"].strip().lower()
            for row in tried
        )
        return {
            "username": body["username"],
            "score": round(100 * right / len(self.tasks), 2),
            "correct_count": right,
            "total_attempted": len(tried),
            "message": f"Score calculated successfully: {right}/{len(self.tasks)}",
            "timestamp": "2026-12-01T10:00:00.123456+00:00",
        }


class DatasetStandIn(Server):
    """`splits` maps a name to its rows, and `files` are by file name."""

    def __init__(self, splits=None, files=None, token=TOKEN):
        super().__init__()
        self.token = token
        self.content = {}
        for split, rows in (splits or {}).items():
            paths = [row["file_name"] and f"2023/{split}/{row['file_name']}" for row in rows]
            rows = [row | {"file_path": path} for row, path in zip(rows, paths, strict=True)]
            self.content[f"2023/{split}/metadata.parquet"] = parquet(rows)
            for row in rows:
                if row["file_name"] in (files or {}):
                    self.content[row["file_path"]] = files[row["file_name"]]

    @property
    def overrides(self):
        """Without the token, which a test gives as `dataset.token` or leaves out."""
        return {"dataset.url": self.url, "dataset.pause_seconds": 0}

    def handle(self, request):
        path = unquote(request.path)
        if path.startswith("/storage/"):
            return self.content[path.removeprefix("/storage/")]
        given = request.headers.get("Authorization")
        if given != f"Bearer {self.token}":
            refusal = {"error": "Access to dataset gaia-benchmark/GAIA is restricted."}
            return Reply(refusal, 403 if given else 401, {"X-Error-Code": "GatedRepo"})
        path = path.removeprefix("/datasets/gaia-benchmark/GAIA/resolve/main/")
        if path not in self.content:
            return Reply({"error": "Entry not found"}, 404, {"X-Error-Code": "EntryNotFound"})
        return Reply(b"", 302, {"Location": f"/storage/{path}", "X-Repo-Commit": COMMIT})

"""Finding and hiding keys."""

from skill_evals.util.secrets import Redactor, secrets_in


def test_secrets_are_found_by_name_and_hidden_anywhere():
    env = {
        "MY_API_KEY": "a-long-secret+1",
        "apiKey": "b-long-secret",
        "SHORT_TOKEN": "true",
        "KEYBOARD": "international",
        "MAX_TOKENS": "100000000",
        "X_HEADERS": "Auth: Bearer c-long-secret",
    }
    hidden = Redactor(secrets_in(env)).data(
        {"k": [" ".join(env.values()), "sk-ant-" + "x" * 30], "n": 1}
    )
    assert hidden == {
        "k": ["[hidden] [hidden] true international 100000000 Auth: Bearer [hidden]", "[hidden]"],
        "n": 1,
    }
    assert Redactor(["a-long-secret"]).content(b"\xff\0a-long-secret") == b"\xff\0[hidden]"

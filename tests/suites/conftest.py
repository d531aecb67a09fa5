import pytest


@pytest.fixture
def catalog(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    project.catalog()
    project.commit()
    return project

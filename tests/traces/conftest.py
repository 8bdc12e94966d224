import pytest

from truerate.traces import ReadOptions, read_source, staged_traces


@pytest.fixture
def read(tmp_path):
    def read(source, **options):
        staged = read_source(str(source), ReadOptions(**options), scratch=tmp_path / ".scratch")
        return staged, list(staged_traces(staged.path))

    return read

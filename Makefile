# uv from the PATH, or else a copy of our own in .tools.
UV := $(or $(shell command -v uv 2>/dev/null),.tools/uv/bin/uv)
BIN := $(or $(UV_PROJECT_ENVIRONMENT),.venv)/bin
# With it set, every process that a test starts would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo check quick extras test lint docs bench

install: | $(UV)
	$(UV) sync --frozen --inexact

.tools/uv/bin/uv:
	python3 -m pip install --quiet --target .tools/uv uv 2>/dev/null \
		|| (python3 -m venv .tools/uv && .tools/uv/bin/pip install --quiet uv) \
		|| curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL=.tools/uv/bin sh

demo: | $(UV)
	$(UV) sync --frozen --inexact --no-dev --extra all
	$(BIN)/gaia ask "How many crates of Bramley were picked in total?" -f samples/orchard.csv

check: lint quick

quick: install
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

# One slow test of each extra, in the order of pyproject.toml; the media extra has three parts.
extras: install
	$(BIN)/pytest -n 2 --dist loadfile \
		tests/tools/test_python.py::test_tables_show_every_column_and_digit \
		tests/web/test_browser.py::test_a_scripted_form_is_filled_in_paged_through_and_exported \
		tests/chessboard/test_moves.py::test_a_board_on_a_page_of_a_pdf \
		tests/test_mcp.py::test_the_sdks_client_lists_and_calls_the_tools \
		tests/test_installed.py::test_with_the_media_extra_it_answers_about_an_mp3 \
		tests/media/audio/test_hosted_speech.py::test_local_whisper_is_the_last_fallback \
		tests/media/video/test_watch.py::test_with_no_vision_model_the_text_on_screen_is_read \
		tests/retrieval/test_examples.py::test_postgres_keeps_its_table_private_and_other_tables_untouched \
		tests/retrieval/test_examples.py::test_real_models_find_a_question_in_other_words \
		tests/ui/ask/test_page.py::test_asking_about_an_uploaded_file

test: install
	$(BIN)/pytest -n 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python -m docs.generate

bench: | $(UV)
	$(UV) sync --frozen --inexact --group bench
	$(BIN)/python -m benchmarks

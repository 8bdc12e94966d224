# A gate for pull requests. Copy this to .github/workflows/truerate.yml, and commit truerate.toml,
# truerate.lock and the prompts folder. It assumes that requirements.txt installs truerate.
name: truerate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r requirements.txt

      # No key and no data: this fails if the judge has changed since its final test.
      - run: truerate gate

      # Optional. Replace the first line with whatever makes your product answer its test cases.
      # A prompt with {{examples}} needs their text here: set examples_in_git = true under
      # [project], run `truerate examples --rewrite` and commit. That puts those traces in git.
      - run: |
          python run_product.py > candidate.jsonl
          truerate gate --traces candidate.jsonl --limit 10% --max-calls 2000
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

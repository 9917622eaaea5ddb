name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    env:
      PROCTOR_REFERENCE_DATA: /tmp/reference-data
      # The default build of torch for Linux brings 3 GB of CUDA.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch the reference data, which docs/architecture.md describes
        env:
          ADDRESS: ${{ vars.PROCTOR_REFERENCE_DATA_URL }}
        shell: bash
        run: |
          if [ -z "$ADDRESS" ]; then
            echo "::warning::Tests of the reference data are skipped. Set the repository variable PROCTOR_REFERENCE_DATA_URL."
            echo "PROCTOR_TEST_WITHOUT=reference-data" >> "$GITHUB_ENV"
          else
            mkdir "$PROCTOR_REFERENCE_DATA"
            curl --fail --silent --show-error --location "$ADDRESS" | tar -xz -C "$PROCTOR_REFERENCE_DATA"
          fi
      - run: bash .ci/run

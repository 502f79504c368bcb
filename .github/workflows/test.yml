name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    # The tests of images, packages and Slurm make namespaces.
    container:
      image: debian:12
      options: --privileged --init
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD" && .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/dist
  windows:
    needs: test
    runs-on: windows-2025
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: The zip's program finds no AMD GPU on the runner
        run: |
          Expand-Archive (Get-Item rocmcheck-*-windows-x64.zip) unpacked
          unpacked/rocmcheck.exe --level runtime -o report.json
          if ($LASTEXITCODE -ne 1) { throw "exit status $LASTEXITCODE" }
          $failed = (Get-Content report.json -Raw | ConvertFrom-Json).findings | Where-Object status -eq fail
          if ($failed.id -ne 'gpu.present') { throw "it failed $($failed.id)" }
          exit 0
      - name: The wheel's program trains on the CPU
        run: |
          python -m pip install torch (Get-Item rocmcheck-*-win_amd64.whl).Name
          rocmcheck --cpu-only --require 'torch.import'
  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - id: gate
        uses: ./
        with:
          image: docker://docker.io/library/debian:12-slim
          target: gfx942
          fail-on: never
      - name: An image without ROCm fails
        run: jq --exit-status '.verdict == "fail"' "$REPORTS/report.json"
        env:
          REPORTS: ${{ steps.gate.outputs.reports }}

# A long campaign every night, split over a matrix. docs/clusters.md explains it.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: Seed (by default, the number of this run)
      runs:
        description: Runs, over all shards

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  SEED: ${{ inputs.seed || github.run_number }}
  RUNS: ${{ inputs.runs || 4000000 }}

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: |
          ci/setup build package
          cmake -S . -B build -G Ninja -DTIDEMARK_TESTS=OFF
          cmake --build build --target package
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: build/*.deb
          if-no-files-found: error

  check:
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3, 4, 5, 6, 7]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      OUT: campaign/shard-${{ matrix.shard }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install --yes --no-install-recommends ./tidemark_*.deb
      - run: |
          mkdir -p "$OUT"
          tidemark check --seed "$SEED" --runs "$RUNS" --shard "$SHARD" --jobs "$(nproc)" \
            --keep-going --json --out "$OUT" >"$OUT/result.json"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ env.OUT }}

  merge:
    needs: [build, check]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: package
      - run: apt-get update && apt-get install --yes --no-install-recommends ./tidemark_*.deb
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: campaign
      - run: tidemark merge campaign/shard-*/result.json --json | tee campaign/result.json
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: campaign
          path: campaign

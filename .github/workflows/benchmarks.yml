name: Benchmarks

on:
  workflow_dispatch:
    inputs:
      parts:
        description: The parts to run, as benches/save.sh names them
        default: cache memory batches overheads blocked counting data combining threads

permissions:
  contents: read

jobs:
  save:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      # Only what this run measures goes into the artifact.
      - run: rm -r benches/results
      - run: bash benches/save.sh
        env:
          PARTS: ${{ inputs.parts }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: benchmarks-${{ matrix.os }}
          path: benches/results
          if-no-files-found: error
